//! What a writer must know beforehand of a scan that comes in batches.

use std::io;

use gaussmap_core::Cloud;

use crate::{Attributes, Extent, Scan};

/// Takes a batch of records, and the attributes that are added to them.
pub type Visitor<'a> = &'a mut dyn FnMut(&Scan, &Attributes) -> io::Result<()>;
/// Shows a visitor every batch of a scan, in order. All have the same fields.
pub type Batches<'a> = &'a dyn Fn(Visitor) -> io::Result<()>;

/// The records of a batch that show its grid and the size of its bulk.
const SPREAD: usize = 256;

/// The counts and bounds that headers state.
#[derive(Clone, Copy)]
pub(crate) struct Tally {
    pub records: usize,
    pub extent: Extent,
    /// The finite points with each return number from 1.
    pub by_return: [u64; 15],
}

impl Tally {
    pub fn of(scan: &Scan) -> Self {
        let (points, mut by_return) = (&scan.cloud.points, [0; 15]);
        if let Some(field) = scan.attributes.field("return_number") {
            let finite = (0..points.len()).filter(|&record| points[record].is_finite());
            let returns = finite.map(|record| scan.attributes.value(field, record) as usize);
            returns.filter(|number| (1..=15).contains(number)).for_each(|number| by_return[number - 1] += 1);
        }
        Self { records: points.len(), extent: Extent::of(points), by_return }
    }

    fn join(self, other: Self) -> Self {
        let by_return = std::array::from_fn(|index| self.by_return[index] + other.by_return[index]);
        Self { records: self.records + other.records, extent: self.extent.join(other.extent), by_return }
    }
}

/// A few records that ask as much of a file's layout as the whole scan does.
pub(crate) struct Specimen {
    pub scan: Scan,
    pub added: Attributes,
    /// Of the whole scan.
    pub tally: Tally,
}

impl Specimen {
    pub fn of(batches: Batches) -> io::Result<Self> {
        let mut specimen = None;
        batches(&mut |batch, added| {
            let Self { scan, added: picked, tally } = specimen.get_or_insert_with(|| {
                let cloud =
                    Cloud { crs: batch.cloud.crs.clone(), units: batch.cloud.units.clone(), ..Cloud::default() };
                let (attributes, las) = (layout(&batch.attributes), batch.las.clone());
                let scan = Scan { attributes, las, geographic: batch.geographic, ..cloud.into() };
                Self { tally: Tally::of(&scan), scan, added: layout(added) }
            });
            for record in telling(batch, added) {
                scan.cloud.points.push(batch.cloud.points[record]);
                scan.attributes.bytes.extend(batch.attributes.record(record));
                picked.bytes.extend(added.record(record));
            }
            *tally = tally.join(Tally::of(batch));
            Ok(())
        })?;
        specimen.ok_or_else(|| io::Error::other("there is no input"))
    }
}

/// A table with the same fields, and no records.
fn layout(table: &Attributes) -> Attributes {
    Attributes::new(table.fields().iter().map(|field| (&field.name, field.scalar)))
}

/// An even choice of records, and those with the most demanding values.
fn telling(batch: &Scan, added: &Attributes) -> Vec<usize> {
    let points = &batch.cloud.points;
    let mut records: Vec<_> = (0..points.len()).step_by(points.len().div_ceil(SPREAD).max(1)).collect();
    for axis in 0..3 {
        let finite = points.iter().enumerate().filter(|(_, point)| point.is_finite());
        records.extend(demanding(finite.map(|(record, point)| (record, point[axis]))));
    }
    for (table, field) in batch.attributes.with(added) {
        records.extend(demanding((0..points.len()).map(|record| (record, table.value(field, record)))));
    }
    records
}

/// The records of the least and the greatest value, of one that is not whole, and of one that float32 would round.
fn demanding(values: impl Iterator<Item = (usize, f64)>) -> impl Iterator<Item = usize> {
    let (mut least, mut greatest, mut records) = (f64::INFINITY, f64::NEG_INFINITY, [None; 4]);
    for (record, value) in values {
        let rounds = (f64::from(value as f32) - value).abs() > 0.0;
        let demands = [value < least, value > greatest, value as i64 as f64 != value, rounds];
        for (slot, demands) in records.iter_mut().zip(demands) {
            *slot = if demands { Some(record) } else { *slot };
        }
        (least, greatest) = (least.min(value), greatest.max(value));
    }
    records.into_iter().flatten()
}
