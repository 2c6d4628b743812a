//! The vertices of a Wavefront OBJ mesh.

use glam::DVec3;

use super::Format;
use crate::attributes::COLOURS;
use crate::error::{Result, bail};
use crate::number::{numbers, words};
use crate::rows::{Rows, lines};
use crate::source::Source;
use crate::{Attributes, Keep, Scalar, Scan};

pub(crate) const FORMAT: Format = Format { name: "OBJ", extensions: &["obj"], recognises, read };

fn recognises(head: &[u8], _: u64) -> bool {
    const STATEMENTS: [&[u8]; 9] = [b"v", b"vn", b"vt", b"f", b"o", b"g", b"s", b"mtllib", b"usemtl"];
    let is_statement = |word: &[u8]| word.starts_with(b"#") || STATEMENTS.contains(&word);
    lines(head).any(|(line, _)| is_vertex(line))
        && lines(head).take(16).all(|(line, _)| words(line).next().is_some_and(is_statement))
}

fn is_vertex(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [b'v' | b'V'] | [b'v' | b'V', b' ' | b'\t', ..])
}

fn read(source: &Source, keep: Keep) -> Result<Scan> {
    let rows = Rows::index(source, 0, &is_vertex)?;
    if rows.len() == 0 {
        bail!("there are no vertices: no line starts with `v`");
    }
    let coloured = rows.map(0..1, |line| Ok(words(line).count() >= 7))?[0];
    let attributes = Attributes::new(COLOURS.map(|name| (name, Scalar::U8)).into_iter().filter(|_| coloured));
    rows.scan(0..rows.len(), &attributes.keeping(keep), |line, colour| {
        let values = &line.trim_ascii_start()[1..];
        if !colour.is_empty()
            && let Ok([_, _, _, channels @ ..]) = numbers::<6>(values)
        {
            // Colours run from 0 to 1, though some writers count to 255.
            let scale = if channels.iter().any(|&channel| channel > 1.0) { 1.0 } else { 255.0 };
            colour.copy_from_slice(&channels.map(|channel| (channel * scale).round() as u8));
        }
        numbers(values).map(DVec3::from)
    })
}
