//! NumPy arrays: a row for each point, or a record with named fields.

use std::io::{self, BufWriter, Write};

use super::Format;
use crate::error::{Result, bail, quoted};
use crate::number::count;
use crate::records::{Layout, MOST_FIELDS, Named, Order};
use crate::source::{LONGEST_TEXT, Source};
use crate::{Attributes, Keep, Scalar, Scan};

const MAGIC: &[u8] = b"\x93NUMPY";

pub(crate) const FORMAT: Format =
    Format { name: "NumPy array", extensions: &["npy"], recognises: |head, _| head.starts_with(MAGIC), read };

fn read(source: &Source, keep: Keep) -> Result<Scan> {
    let preamble = source.bytes(0, 12)?;
    if !preamble.starts_with(MAGIC) {
        bail!("not a NumPy array: it does not start with `NUMPY`");
    }
    let length = if preamble[6] == 1 { Scalar::U16 } else { Scalar::U32 };
    let (header_start, header_len) = (8 + length.size() as u64, length.get(&preamble[8..]) as u64);
    if header_len > LONGEST_TEXT as u64 {
        bail!("the header is longer than the limit of 1 MB");
    }
    let header = String::from_utf8_lossy(&source.bytes(header_start, header_len)?).replace('"', "'");
    let value = |key: &str| match header.split_once(&format!("'{key}':")) {
        Some((_, rest)) => Ok(rest.trim_start()),
        None => Err(format!("the header has no `{key}`")),
    };
    let by_column = value("fortran_order")?.starts_with("True");
    let shape = value("shape")?.trim_start_matches('(').split(')').next().unwrap_or_default();
    let sizes = shape.split(',').map(|size| size.trim().trim_end_matches('L')).filter(|size| !size.is_empty());
    let sizes: Vec<u64> = sizes.map(|size| count(size.as_bytes())).collect::<Result<_, _>>()?;
    let product = |sizes: &[u64]| sizes.iter().fold(1, |product: u64, size| product.saturating_mul(*size));

    let description = value("descr")?;
    let (fields, order, points, by_column) = if let Some(list) = description.strip_prefix('[') {
        let (fields, order) = named_fields(list.split(']').next().unwrap_or_default())?;
        (fields, order, product(&sizes), false)
    } else {
        let (scalar, order) = scalar(description.split('\'').nth(1).unwrap_or_default())?;
        let (columns, points, by_column) = match sizes[..] {
            // Three long rows are the x, y and z of many points.
            [3, points] if points > WIDEST_ROW => (3, points, !by_column),
            [_, .., columns] if (3..=MOST_FIELDS as u64).contains(&columns) => {
                (columns, product(&sizes[..sizes.len() - 1]), by_column)
            }
            _ => bail!("the array has shape ({shape}), but a cloud is N rows of x, y and z"),
        };
        let name = |column: usize| {
            ["x", "y", "z"].get(column).map_or(format!("column_{}", column + 1), |name| name.to_string())
        };
        let fields = (0..columns as usize).map(|column| (name(column), scalar)).collect();
        (fields, order.unwrap_or(Order::Little), points, by_column)
    };
    let (layout, start) = (Layout::new(&fields, keep)?, header_start + header_len);
    if by_column {
        layout.read_columns(source, start, points, &vec![1; fields.len()], order)
    } else {
        layout.read(source, start, points, order)
    }
}

/// An array of three rows with more columns than this holds a point in each column.
const WIDEST_ROW: u64 = 16;

/// The fields of a list such as `('x', '<f4'), ('y', '<f4')`.
fn named_fields(list: &str) -> Result<(Named, Order)> {
    let (mut fields, mut order) = (Vec::new(), None);
    for field in list.split_inclusive(')').filter(|field| field.contains('(')) {
        let [_, name, _, code, ")"] = field.split('\'').collect::<Vec<_>>()[..] else {
            bail!("the field {} is not a single number", quoted(field.trim_start_matches(',')));
        };
        let (scalar, own) = scalar(code)?;
        if own.is_some() && *order.get_or_insert(own) != own {
            bail!("the fields have different byte orders");
        }
        fields.push((name.to_owned(), scalar));
    }
    Ok((fields, order.flatten().unwrap_or(Order::Little)))
}

/// The type with a code such as `<f8`, and its byte order if it has one.
fn scalar(code: &str) -> Result<(Scalar, Option<Order>)> {
    match code.split_at_checked(1).and_then(|(order, rest)| Some((order, Scalar::from_code(rest)?))) {
        Some(("|", scalar)) => Ok((scalar, None)),
        Some((">", scalar)) => Ok((scalar, Some(Order::Big))),
        Some((_, scalar)) => Ok((scalar, Some(Order::Little))),
        None => bail!("the type {} is not a whole number, float32 or float64", quoted(code)),
    }
}

/// Writes a table whose fields are all of one type as an array: a vector if there is one field, otherwise a matrix.
pub fn write(out: &mut dyn Write, table: &Attributes) -> io::Result<()> {
    let fields = table.fields();
    let scalar = match fields {
        [first, rest @ ..] if rest.iter().all(|field| field.scalar == first.scalar) => first.scalar,
        _ => return Err(io::Error::other("an array needs fields of one type")),
    };
    write_header(out, scalar, table.bytes.len() / table.stride(), fields.len())?;
    out.write_all(&table.bytes)
}

/// Writes `rows` as a float32 array. Each has a value for each of one or more `columns`.
pub fn write_matrix(
    out: &mut dyn Write,
    rows: impl ExactSizeIterator<Item = impl AsRef<[f32]>>,
    columns: usize,
) -> io::Result<()> {
    write_header(out, Scalar::F32, rows.len(), columns)?;
    let mut out = BufWriter::with_capacity(1 << 16, out);
    for row in rows {
        row.as_ref().iter().try_for_each(|value| out.write_all(&value.to_le_bytes()))?;
    }
    out.flush()
}

/// Writes all that comes before the values of an array, which follow row by row, little-endian.
pub fn write_header(out: &mut dyn Write, scalar: Scalar, records: usize, columns: usize) -> io::Result<()> {
    let shape = if columns == 1 { format!("{records},") } else { format!("{records}, {columns}") };
    let header = format!("{{'descr': '{}', 'fortran_order': False, 'shape': ({shape}), }}", scalar.code());
    // Version 1.0, with a header padded to 118 bytes so that the data starts at byte 128.
    out.write_all(&[MAGIC, &[1, 0, 118, 0], format!("{header:117}\n").as_bytes()].concat())
}
