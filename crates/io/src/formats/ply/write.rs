use std::io::{self, Write};

use super::header::type_name;
use crate::attributes::{COLOURS, NORMALS, SCALAR_PREFIX};
use crate::batches::Specimen;
use crate::pieces::encode;
use crate::{Attributes, Batches, Field, Scalar, Scan};

/// Open3D and CloudCompare refuse a header with a longer line.
const LONGEST_COMMENT: usize = 1000;
/// The bytes of x, y and z.
const POINT: usize = 3 * size_of::<f64>();

/// Writes a scan as binary PLY: every record in order, in double precision, with its attributes and then those of
/// `added`, which replace any of the same name. Added fields other than normals and colours get the prefix `scalar_`.
pub fn write(out: &mut dyn Write, scan: &Scan, added: &Attributes) -> io::Result<()> {
    write_like(out, scan, added, scan.cloud.points.len(), &|visit| visit(scan, added))
}

/// Writes the same file from a scan that comes in batches, which it goes through twice.
pub fn write_batches(out: &mut dyn Write, batches: Batches) -> io::Result<()> {
    let Specimen { scan, added, tally } = Specimen::of(batches)?;
    write_like(out, &scan, &added, tally.records, batches)
}

/// Writes so many `records` from `batches`, in the layout that suits `scan` and `added`.
fn write_like(
    out: &mut dyn Write,
    scan: &Scan,
    added: &Attributes,
    records: usize,
    batches: Batches,
) -> io::Result<()> {
    let mut layout = Attributes::default();
    let columns = scan
        .attributes
        .with(added)
        .map(|(table, field)| Column::new(table, field, std::ptr::eq(table, added), &mut layout));
    let columns: Vec<_> = columns.collect();

    writeln!(out, "ply\nformat binary_little_endian 1.0")?;
    for (key, text) in [("crs", &scan.cloud.crs), ("units", &scan.cloud.units)] {
        if let Some(text) = text.as_ref().filter(|text| text.len() < LONGEST_COMMENT) {
            writeln!(out, "comment {key} {}", text.replace(char::is_control, " "))?;
        }
    }
    writeln!(out, "element vertex {records}\nproperty double x\nproperty double y\nproperty double z")?;
    for field in layout.fields() {
        writeln!(out, "property {} {}", type_name(field.scalar), field.name)?;
    }
    writeln!(out, "end_header")?;

    batches(&mut |scan, added| {
        let points = &scan.cloud.points;
        let record = |index: usize, bytes: &mut [u8]| {
            let (point, rest) = bytes.split_at_mut(POINT);
            point.copy_from_slice(points[index].to_array().map(f64::to_le_bytes).as_flattened());
            for Column { is_added, from, to, gain } in &columns {
                let table = if *is_added { added } else { &scan.attributes };
                match gain {
                    Some(gain) => to.put((table.value(from, index) * gain).round(), rest),
                    None => from.copy(table.record(index), to, rest),
                }
            }
        };
        encode(points.len(), POINT + layout.stride(), record, |bytes| out.write_all(bytes))
    })
}

/// An attribute on its way into the file.
struct Column<'a> {
    is_added: bool,
    from: &'a Field,
    to: Field,
    /// What brings a colour to the 8 bits that viewers expect.
    gain: Option<f64>,
}

impl<'a> Column<'a> {
    fn new(table: &Attributes, from: &'a Field, is_added: bool, layout: &mut Attributes) -> Self {
        let mut name = from.name.replace(|c: char| !c.is_ascii_graphic(), "_");
        let is_colour = COLOURS.contains(&name.as_str());
        if is_added && !is_colour && !NORMALS.contains(&name.as_str()) {
            name.insert_str(0, SCALAR_PREFIX);
        }
        let (scalar, gain) = match from.scalar {
            scalar if is_colour && scalar != Scalar::U8 => (Scalar::U8, Some(255.0 / table.colour_depth())),
            Scalar::I64 | Scalar::U64 => (Scalar::F64, None),
            scalar => (scalar, None),
        };
        Self { is_added, from, to: layout.add_field(&name, scalar), gain }
    }
}
