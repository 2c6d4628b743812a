//! The Point Cloud Library's format: text, binary or compressed, organised or not.

use std::collections::HashMap;

use glam::DVec3;

use super::Format;
use crate::attributes::COLOURS;
use crate::error::{Result, bail, quoted};
use crate::number::{count, numbers, words};
use crate::records::{Layout, Named, Order, check_field_count};
use crate::rows::{Rows, is_not_comment, lines};
use crate::source::Source;
use crate::{Attributes, Keep, Scalar, Scan};

pub(crate) const FORMAT: Format = Format { name: "PCD", extensions: &["pcd"], recognises, read };

/// LZF spends at least three bytes on a match of at most 264.
const LZF_BEST_RATIO: u64 = 88;
/// A header is about a dozen short lines, so this leaves room for many fields and comments.
const LONGEST_HEADER: usize = 1 << 16;

fn recognises(head: &[u8], _: u64) -> bool {
    let starts = |keyword: &[u8]| lines(head).any(|(line, _)| line.starts_with(keyword));
    starts(b"FIELDS ") && starts(b"DATA ")
}

/// The header's lines by their upper-case keywords.
struct Header<'a>(HashMap<Vec<u8>, &'a [u8]>);

impl<'a> Header<'a> {
    /// The header, and the offset of the data.
    fn parse(head: &'a [u8]) -> Result<(Self, u64)> {
        let mut entries = HashMap::new();
        for (line, end) in lines(head).filter(|(line, _)| is_not_comment(line)) {
            let keyword = words(line).next().unwrap_or_default().to_ascii_uppercase();
            let is_last = keyword == b"DATA";
            let value = line.trim_ascii()[keyword.len()..].trim_ascii();
            entries.insert(keyword, value);
            if is_last {
                return Ok((Self(entries), end as u64 + 1 + u64::from(head[end..].starts_with(b"\r\n"))));
            }
        }
        bail!("truncated, or not a PCD file: there is no `DATA` line up to byte {}", head.len())
    }

    fn get(&self, keyword: &str) -> Option<&'a [u8]> {
        self.0.get(keyword.as_bytes()).copied()
    }

    fn count(&self, keyword: &str) -> Result<Option<u64>> {
        Ok(self.get(keyword).map(count).transpose().map_err(|message| format!("{keyword}: {message}"))?)
    }

    /// Every number of a record, and how many of them each declared field has.
    fn fields(&self) -> Result<(Named, Vec<usize>)> {
        let names: Vec<_> =
            words(self.get("FIELDS").or(self.get("COLUMNS")).ok_or("the header has no FIELDS")?).collect();
        let list = |keyword: &str, default: &'static [u8]| -> Result<Vec<&[u8]>> {
            let values = self.get(keyword).map_or(vec![default; names.len()], |line| words(line).collect());
            if values.len() != names.len() {
                bail!("the header has {} FIELDS, but {} values of {keyword}", names.len(), values.len());
            }
            Ok(values)
        };
        let (sizes, kinds, counts) = (list("SIZE", b"4")?, list("TYPE", b"F")?, list("COUNT", b"1")?);
        let (mut fields, mut widths) = (Vec::new(), Vec::new());
        for (index, name) in names.iter().map(|name| String::from_utf8_lossy(name)).enumerate() {
            let Some(scalar) = Scalar::from_kind(kinds[index][0], count(sizes[index])? as usize) else {
                bail!(
                    "{} has the unknown type {} of size {}",
                    quoted(&*name),
                    quoted(kinds[index]),
                    quoted(sizes[index])
                );
            };
            let width = count(counts[index])? as usize;
            check_field_count(fields.len().saturating_add(width))?;
            fields.extend((0..width).map(|part| match &*name {
                "_" => (String::new(), scalar),
                _ if width == 1 => (name.to_string(), scalar),
                _ => (format!("{name}_{part}"), scalar),
            }));
            widths.push(width);
        }
        Ok((fields, widths))
    }
}

fn read(source: &Source, keep: Keep) -> Result<Scan> {
    let head = source.head(LONGEST_HEADER)?;
    let (header, start) = Header::parse(&head)?;
    let start = start.min(source.len());
    let (mut fields, widths) = header.fields()?;
    let (width, height) = (header.count("WIDTH")?, header.count("HEIGHT")?.unwrap_or(1));
    let grid = width.map(|width| width.saturating_mul(height));
    let points = header.count("POINTS")?.max(grid).ok_or("the header has neither POINTS nor WIDTH")?;
    let encoding = String::from_utf8_lossy(header.get("DATA").unwrap_or_default()).to_ascii_lowercase();
    let colour = fields.iter().position(|(name, scalar)| is_packed_colour(name) && scalar.size() == 4);
    if let Some(colour) = colour {
        // Text gives the packed bits as a whole number, or as the float that has them, whatever type is declared.
        fields[colour].1 = if encoding == "ascii" { Scalar::F64 } else { Scalar::U32 };
    }
    let layout = Layout::new(&fields, keep)?;
    let mut scan = match encoding.as_str() {
        "ascii" => {
            let rows = Rows::index(source, start, &is_not_comment)?;
            rows.require(0, points, "points")?;
            rows.table(0..rows.len(), &layout)?
        }
        "binary" => layout.read(source, start, points, Order::Little)?,
        "binary_compressed" => {
            let columns = decompress(source, start, points.saturating_mul(layout.stride() as u64))?;
            layout.read_columns(&columns, 0, points, &widths, Order::Little)?
        }
        other => bail!("byte {start}: truncated, or the unknown DATA encoding {}", quoted(other)),
    };
    if let Some(colour) = colour {
        unpack_colour(&mut scan.attributes, &fields[colour].0);
    }
    // Writers that know no viewpoint put the identity, which is only believed of a camera's grid of pixels.
    const IDENTITY: [f64; 7] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0];
    let viewpoint = header.get("VIEWPOINT").map_or(Ok(IDENTITY), numbers).map_err(|why| format!("VIEWPOINT: {why}"))?;
    if viewpoint != IDENTITY || (width > Some(1) && height > 1) {
        scan.measured_from(DVec3::from_slice(&viewpoint));
    }
    scan.format = format!("PCD, {}", encoding.replace('_', " ").replace("ascii", "text"));
    Ok(scan)
}

fn decompress(source: &Source, start: u64, expected: u64) -> Result<Source> {
    if expected == 0 {
        return Ok(Source::memory(Vec::new()));
    }
    let sizes = source.bytes(start, 8)?;
    let [packed, unpacked] = [0, 4].map(|at| Scalar::U32.get(&sizes[at..]) as u64);
    source.require(start + 8, packed, 1, "compressed bytes")?;
    if unpacked != expected || unpacked > packed * LZF_BEST_RATIO {
        bail!("byte {start}: the header promises {expected} bytes of points, which the compressed data does not hold");
    }
    match lzf::decompress(&source.bytes(start + 8, packed)?, unpacked as usize) {
        Ok(bytes) if bytes.len() as u64 == expected => Ok(Source::memory(bytes)),
        _ => bail!("byte {start}: the compressed data is damaged"),
    }
}

fn is_packed_colour(name: &str) -> bool {
    name.eq_ignore_ascii_case("rgb") || name.eq_ignore_ascii_case("rgba")
}

/// Replaces the field `name`, which holds 0xAARRGGBB, by one field for each colour.
fn unpack_colour(attributes: &mut Attributes, name: &str) {
    if let Some(index) = attributes.unread.iter().position(|unread| unread == name) {
        attributes.unread.remove(index);
        attributes.unread.splice(..0, COLOURS.map(String::from));
    }
    let Some(packed) = attributes.field(name) else { return };
    let others: Vec<_> = attributes.fields().iter().filter(|field| *field != packed).collect();
    let mut table = Attributes::new(COLOURS.map(|channel| (channel, Scalar::U8)));
    let copies: Vec<_> = others.into_iter().map(|field| (field, table.add_field(&field.name, field.scalar))).collect();
    let (records, stride) = (attributes.bytes.chunks(attributes.stride()), table.stride());
    table.bytes = vec![0; records.len() * stride];
    for (record, out) in records.zip(table.bytes.chunks_mut(stride)) {
        let value = packed.get(record);
        let whole = value.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(&value);
        let bits = if whole { value as u32 } else { (value as f32).to_bits() };
        out[..3].copy_from_slice(&bits.to_be_bytes()[1..]);
        copies.iter().for_each(|(from, to)| from.copy(record, to, out));
    }
    *attributes = table;
}
