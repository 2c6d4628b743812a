//! The distinct vertices of an STL mesh, text or binary, in the order in which they first appear.

use std::collections::HashSet;

use glam::DVec3;

use super::Format;
use crate::error::Result;
use crate::number::{numbers, words};
use crate::pieces::{decode, even_pieces};
use crate::rows::{Rows, error_at, lines};
use crate::source::{ALL, GLIMPSE, Source};
use crate::{Attributes, Keep, Scalar, Scan};

pub(crate) const FORMAT: Format = Format {
    name: "STL",
    extensions: &["stl"],
    recognises: |head, len| {
        is_text(head) || (triangles(head).map(|count| HEADER + count * TRIANGLE as u64) == Some(len))
    },
    read,
};

/// A title of 80 bytes and the number of triangles.
const HEADER: u64 = 84;
/// A normal and three corners in float32, and two spare bytes.
const TRIANGLE: usize = 50;

fn triangles(head: &[u8]) -> Option<u64> {
    head.get(80..84).map(|count| Scalar::U32.get(count) as u64)
}

fn starts_with(line: &[u8], keyword: &[u8]) -> bool {
    line.trim_ascii_start().get(..keyword.len()).is_some_and(|start| start.eq_ignore_ascii_case(keyword))
}

/// Many binary files start with `solid` too.
fn is_text(head: &[u8]) -> bool {
    starts_with(head, b"solid")
        && !head.contains(&0)
        && lines(head).any(|(line, _)| starts_with(line, b"facet") || starts_with(line, b"endsolid"))
}

fn read(source: &Source, _: Keep) -> Result<Scan> {
    // Repeats can be told only among all corners.
    let source = &source.within(ALL);
    let mut scan = if is_text(&source.head(GLIMPSE)?) { read_text(source)? } else { read_binary(source)? };
    let mut seen = HashSet::new();
    // Adding zero makes -0 the same as 0.
    scan.cloud.points.retain(|&corner| seen.insert((corner + 0.0).to_array().map(f64::to_bits)));
    Ok(scan)
}

fn read_text(source: &Source) -> Result<Scan> {
    let tail = source.tail(GLIMPSE)?;
    if !lines(&tail).last().is_some_and(|(line, _)| starts_with(line, b"endsolid") || starts_with(line, b"end solid")) {
        return Err(error_at(source, source.len() - 1, "truncated: the file ends here, without `endsolid`"));
    }
    let is_corner = |line: &[u8]| words(line).next().is_some_and(|word| word.eq_ignore_ascii_case(b"vertex"));
    let rows = Rows::index(source, 0, &is_corner)?;
    rows.scan(0..rows.len(), &Attributes::default(), |line, _| numbers(&line.trim_ascii()[6..]).map(DVec3::from))
}

fn read_binary(source: &Source) -> Result<Scan> {
    let count = triangles(&source.bytes(0, HEADER)?).unwrap_or_default();
    source.require(HEADER, count, TRIANGLE, "triangles")?;
    let pieces: Vec<_> = even_pieces(count as usize, TRIANGLE).iter().map(|triangles| triangles * 3).collect();
    decode(source, &Attributes::default(), &pieces, |_, corners, buffer, points, _| {
        let offset = |corner: usize| HEADER + (corner / 3 * TRIANGLE) as u64;
        source.fill(offset(corners.start)..offset(corners.end), buffer)?;
        let stored = buffer.chunks(TRIANGLE).flat_map(|triangle| triangle[12..48].chunks(12));
        for (point, corner) in points.iter_mut().zip(stored) {
            *point = [0, 4, 8].map(|at| Scalar::F32.get(&corner[at..])).into();
        }
        Ok(())
    })
}
