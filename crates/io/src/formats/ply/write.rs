use std::io::{self, Write};

use super::header::type_name;
use crate::records::encode;
use crate::{Attributes, Field, Scalar, Scan};

/// Open3D and CloudCompare refuse a header with a longer line.
const LONGEST_COMMENT: usize = 1000;

/// Writes a scan as binary PLY: every record in order, in double precision, with its attributes and then those of
/// `added`, which replace any of the same name.
pub fn write(out: &mut dyn Write, scan: &Scan, added: &Attributes) -> io::Result<()> {
    let kept = scan.attributes.fields().iter().filter(|field| added.field(&field.name).is_none());
    let sources = kept.map(|field| (&scan.attributes, field)).chain(added.fields().iter().map(|field| (added, field)));
    let mut layout = Attributes::default();
    let columns: Vec<_> = sources.map(|(table, field)| Column::new(table, field, &mut layout)).collect();

    let points = &scan.cloud.points;
    writeln!(out, "ply\nformat binary_little_endian 1.0")?;
    for (key, text) in [("crs", &scan.cloud.crs), ("units", &scan.cloud.units)] {
        if let Some(text) = text.as_ref().filter(|text| text.len() < LONGEST_COMMENT) {
            writeln!(out, "comment {key} {}", text.replace(char::is_control, " "))?;
        }
    }
    writeln!(out, "element vertex {}\nproperty double x\nproperty double y\nproperty double z", points.len())?;
    for field in layout.fields() {
        writeln!(out, "property {} {}", type_name(field.scalar), field.name)?;
    }
    writeln!(out, "end_header")?;

    let record = |index: usize, bytes: &mut [u8]| {
        let (point, rest) = bytes.split_at_mut(24);
        point.copy_from_slice(points[index].to_array().map(f64::to_le_bytes).as_flattened());
        for Column { table, from, to, divisor } in &columns {
            match divisor {
                Some(divisor) => to.put((table.value(from, index) / divisor).floor(), rest),
                None => from.copy(table.record(index), to, rest),
            }
        }
    };
    encode(points.len(), 24 + layout.stride(), record, |bytes| out.write_all(bytes))
}

/// An attribute on its way into the file.
struct Column<'a> {
    table: &'a Attributes,
    from: &'a Field,
    to: Field,
    divisor: Option<f64>,
}

impl<'a> Column<'a> {
    fn new(table: &'a Attributes, from: &'a Field, layout: &mut Attributes) -> Self {
        let name = from.name.replace(|c: char| !c.is_ascii_graphic(), "_");
        let (scalar, divisor) = match from.scalar {
            // Viewers expect 8-bit colour. LAS has 16 bits for it, of which many writers use only the lower 8.
            Scalar::U16 if COLOURS.contains(&name.as_str()) => (Scalar::U8, has_deep_colour(table).then_some(256.0)),
            Scalar::I64 | Scalar::U64 => (Scalar::F64, None),
            scalar => (scalar, None),
        };
        Self { table, from, to: layout.add_field(&name, scalar), divisor }
    }
}

const COLOURS: [&str; 3] = ["red", "green", "blue"];

fn has_deep_colour(table: &Attributes) -> bool {
    let mut channels = COLOURS.iter().filter_map(|name| table.field(name));
    channels.any(|channel| table.bytes.chunks(table.stride()).any(|record| channel.get(record) > 255.0))
}
