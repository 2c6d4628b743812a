//! The vertices of an Object File Format mesh.

use super::Format;
use crate::attributes::{COLOURS, NORMALS};
use crate::error::{Result, bail};
use crate::number::{count, words};
use crate::records::Layout;
use crate::rows::{Rows, is_not_comment, lines};
use crate::source::Source;
use crate::{Keep, Scalar, Scan};

pub(crate) const FORMAT: Format = Format { name: "OFF", extensions: &["off"], recognises, read };

fn recognises(head: &[u8], _: u64) -> bool {
    lines(head).find(|(line, _)| is_not_comment(line)).is_some_and(|(line, _)| split_keyword(line).is_some())
}

/// The letters before `OFF`, which say what a vertex holds, and the rest of the line.
fn split_keyword(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let line = line.trim_ascii();
    let (letters, rest) = line.split_at(line.iter().position(|byte| !b"STCNstcn".contains(byte))?);
    let (keyword, rest) = rest.split_at_checked(3)?;
    (keyword.eq_ignore_ascii_case(b"OFF") && !rest.first().is_some_and(u8::is_ascii_alphabetic))
        .then_some((letters, rest))
}

fn read(source: &Source, keep: Keep) -> Result<Scan> {
    let rows = Rows::index(source, 0, &is_not_comment)?;
    let first = rows.map(rows.require(0, 1, "header lines")?, |line| Ok(line.to_vec()))?.remove(0);
    // The keyword is optional, and the counts may follow it on the same line.
    let (letters, rest) = split_keyword(&first).unwrap_or((b"", &first));
    let counts_row = usize::from(rest.trim_ascii().is_empty() || !is_not_comment(rest));
    let counts = rows.map(rows.require(counts_row, 1, "lines of counts")?, |line| {
        let [vertices, faces, ..] = words(if counts_row == 0 { rest } else { line }).collect::<Vec<_>>()[..] else {
            bail!("expected the numbers of vertices and faces, as text");
        };
        Ok((count(vertices)?, count(faces)?))
    })?;
    let vertices = rows.require(counts_row + 1, counts[0].0, "vertices")?;
    rows.require(vertices.end, counts[0].1, "faces")?;

    let has = |letter| letters.to_ascii_uppercase().contains(&letter);
    let mut fields = vec![("x", Scalar::F64), ("y", Scalar::F64), ("z", Scalar::F64)];
    if has(b'N') {
        fields.extend(NORMALS.map(|name| (name, Scalar::F32)));
    }
    if has(b'C') && !vertices.is_empty() {
        let fractions = |line: &[u8]| Ok(words(line).skip(fields.len()).take(3).any(|word| word.contains(&b'.')));
        let scalar = if rows.map(vertices.start..vertices.start + 1, fractions)?[0] { Scalar::F32 } else { Scalar::U8 };
        fields.extend(COLOURS.map(|name| (name, scalar)));
    }
    rows.table(vertices, &Layout::new(&fields, keep)?)
}
