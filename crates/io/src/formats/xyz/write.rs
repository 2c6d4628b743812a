use std::io::{self, Write};

use glam::DVec3;
use rayon::prelude::*;

use crate::{Attributes, Scalar};

/// Rows are spelled on all threads in runs of this many, and written in batches of this many runs.
const RUN: usize = 1 << 11;
const BATCH: usize = 64;

/// Writes a row for each point: x, y, z and its `attributes`, each with the fewest digits that read back exactly.
pub fn write(
    out: &mut dyn Write,
    points: &[DVec3],
    attributes: &Attributes,
    separator: u8,
    header: bool,
) -> io::Result<()> {
    if header {
        let names = ["x", "y", "z"].into_iter().chain(attributes.fields().iter().map(|field| field.name.as_str()));
        writeln!(out, "{}", names.collect::<Vec<_>>().join(&char::from(separator).to_string()))?;
    }
    let spell = |first: usize| {
        let (mut text, mut digits) = (Vec::new(), zmij::Buffer::new());
        for (record, point) in points.iter().enumerate().skip(first).take(RUN) {
            let coordinates = point.to_array().map(|value| (Scalar::F64, value));
            let others = attributes.fields().iter().map(|field| (field.scalar, attributes.value(field, record)));
            for (scalar, value) in coordinates.into_iter().chain(others) {
                let number = if scalar == Scalar::F32 { digits.format(value as f32) } else { digits.format(value) };
                text.extend(number.strip_suffix(".0").unwrap_or(number).as_bytes());
                text.push(separator);
            }
            text.pop();
            text.push(b'\n');
        }
        text
    };
    for batch in (0..points.len()).step_by(RUN * BATCH) {
        let runs: Vec<_> =
            (batch..points.len().min(batch + RUN * BATCH)).into_par_iter().step_by(RUN).map(spell).collect();
        runs.iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}
