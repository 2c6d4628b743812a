//! The Polygon File Format: text or binary in either byte order. Only the vertices are kept.

mod header;
mod write;

use std::io::{self, Read};

use glam::DVec3;

use self::header::{Element, Header};
pub use self::write::{write, write_batches};
use super::Format;
use crate::error::{Result, bail, quoted};
use crate::number::{next_number, words};
use crate::records::{Layout, Order};
use crate::rows::{Rows, is_not_comment};
use crate::source::Source;
use crate::{Keep, Scan};

pub(crate) const FORMAT: Format = Format { name: "PLY", extensions: &["ply"], recognises, read };

fn recognises(head: &[u8], _: u64) -> bool {
    let mut words = words(head);
    words.next().is_some_and(|word| word.eq_ignore_ascii_case(b"ply"))
        && words.any(|word| word.eq_ignore_ascii_case(b"format"))
}

fn read(source: &Source, keep: Keep) -> Result<Scan> {
    let header = Header::read(source)?;
    let Some(vertex) = header.elements.iter().position(|element| element.name == "vertex") else {
        bail!("the header declares no `vertex` element");
    };
    let scalars = header.elements[vertex].properties.iter().filter(|property| property.length.is_none());
    let layout = Layout::new(&scalars.map(|property| (&property.name, property.scalar)).collect::<Vec<_>>(), keep)?;
    let mut scan = match header.order {
        None => read_text(source, &header, vertex, &layout)?,
        Some(order) => read_binary(source, &header, vertex, &layout, order)?,
    };
    scan.format = format!("PLY, {}", if header.order.is_some() { "binary" } else { "text" });
    header.annotate(&mut scan);
    Ok(scan)
}

fn read_text(source: &Source, header: &Header, vertex: usize, layout: &Layout) -> Result<Scan> {
    let rows = Rows::index(source, header.len, &is_not_comment)?;
    let (mut vertices, mut end) = (0..0, 0);
    for (index, element) in header.elements.iter().enumerate().filter(|(_, element)| !element.properties.is_empty()) {
        let range = rows.require(end, element.count, &element.items())?;
        end = range.end;
        if index == vertex {
            vertices = range;
        }
    }
    let element = &header.elements[vertex];
    let mut scan = match element.stride() {
        Some(_) => rows.table(vertices, layout)?,
        None => {
            rows.scan(vertices, &layout.attributes, |line, record| parse_with_lists(line, element, layout, record))?
        }
    };
    if rows.len() > end {
        scan.warnings.push(format!("{} rows after those that the header declares were not read", rows.len() - end));
    }
    Ok(scan)
}

fn parse_with_lists(line: &[u8], element: &Element, layout: &Layout, record: &mut [u8]) -> Result<DVec3, String> {
    let (mut point, mut rest, mut fields) = (DVec3::ZERO, line, layout.fields.iter());
    let mut next = || next_number(&mut rest)?.ok_or_else(|| format!("the row {} ends too soon", quoted(line)));
    for property in &element.properties {
        let value = next()?;
        if property.length.is_some() {
            (0..value as u64).try_for_each(|_| next().map(drop))?;
        } else if let Some((_, role)) = fields.next() {
            role.assign(value, &mut point, record);
        }
    }
    Ok(point)
}

fn read_binary(source: &Source, header: &Header, vertex: usize, layout: &Layout, order: Order) -> Result<Scan> {
    let (mut position, mut start, mut packed) = (header.len, 0, None);
    for (index, element) in header.elements.iter().enumerate() {
        if index == vertex {
            start = position;
        }
        position = match element.stride() {
            Some(stride) => source.require(position, element.count, stride, &element.items())?,
            None if index == vertex => walk(source, position, element, order, packed.insert(Vec::new()))?,
            None => walk(source, position, element, order, &mut io::sink())?,
        };
    }
    let count = header.elements[vertex].count;
    let mut scan = match packed {
        Some(packed) => layout.read(&Source::memory(packed), 0, count, order)?,
        None => layout.read(source, start, count, order)?,
    };
    if source.len() - position >= layout.stride() as u64 {
        scan.warnings
            .push(format!("{} bytes after those that the header declares were not read", source.len() - position));
    }
    Ok(scan)
}

/// Steps through records that hold lists, passes their other properties to `scalars`, and gives the position of their end.
fn walk(source: &Source, start: u64, element: &Element, order: Order, scalars: &mut impl io::Write) -> Result<u64> {
    let (mut reader, mut position) = (source.reader(start), start);
    for record in 0..element.count {
        let mut advance = |bytes: u64| -> Result<()> {
            position = position.saturating_add(bytes);
            if position > source.len() {
                bail!(
                    "truncated: the file ends at byte {}, after {record} of {} {}",
                    source.len(),
                    element.count,
                    element.items()
                );
            }
            Ok(())
        };
        for property in &element.properties {
            let mut bytes = [0; 8];
            let bytes = &mut bytes[..property.length.unwrap_or(property.scalar).size()];
            advance(bytes.len() as u64)?;
            reader.read_exact(bytes)?;
            let Some(length) = property.length else {
                scalars.write_all(bytes)?;
                continue;
            };
            if order == Order::Big {
                bytes.reverse();
            }
            let list = (length.get(bytes) as u64).saturating_mul(property.scalar.size() as u64);
            advance(list)?;
            reader.seek_relative(list as i64)?;
        }
    }
    Ok(position)
}
