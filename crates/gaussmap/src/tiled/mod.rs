//! Detection in a cloud that does not fit in memory: the steps of [`gaussmap_tiles`], one tile after another.

mod memory;
mod spill;

use std::io;
use std::ops::{ControlFlow, Range};
use std::path::PathBuf;

use gaussmap_core::{Cloud, DVec3, Model, Progress, Segmentation, UNLABELLED};
use gaussmap_detect::Options;
use gaussmap_io::{Inputs, Keep, Scan};
use gaussmap_tiles::{Census, Draft, Merger, Plan, Split, usual_noise};

pub use self::memory::Memory;
use self::spill::Spill;
use crate::{Detection, Error, Format, Save, Selection, formats};

/// The shares of the work that are done when the tiles are cut, and when their shapes are found.
const CUT: f32 = 0.1;
const FOUND: f32 = 0.85;

/// A cloud that stays in its files, and is read in batches whenever it is needed.
pub struct LargeCloud {
    /// All but its records.
    pub header: Scan,
    inputs: Inputs,
    selection: Selection,
    memory: Memory,
}

/// A model of a [`LargeCloud`], with its labels on disk. It displays and saves as a [`Detection`] does.
pub struct TiledDetection {
    /// The shapes.
    pub model: Model,
    cloud: LargeCloud,
    labels: Spill<i32>,
}

/// The tiles' points, and the owner of each record.
struct Tiles {
    points: Spill<DVec3>,
    /// Where each tile's points are.
    parts: Vec<Vec<Range<usize>>>,
    owners: Spill<u32>,
}

impl LargeCloud {
    /// Reads what the files say of themselves.
    pub fn new(inputs: Inputs, selection: Selection, memory: Memory) -> Result<Self, Error> {
        Ok(Self { header: inputs.header()?, inputs, selection, memory })
    }

    /// Shows `visit` the selected points of each batch, with the index that its first record has in its file.
    pub fn for_each(&self, mut visit: impl FnMut(usize, &[DVec3]) -> Result<(), Error>) -> Result<(), Error> {
        for batch in self.inputs.batches(&self.header, self.memory.batch(), self.selection.keep(Keep::Points)) {
            let (first, scan) = batch?;
            visit(first, &self.selection.apply(&scan)?.points)?;
        }
        Ok(())
    }

    /// A census of nothing yet, for tiles that fit in the memory.
    pub fn census(&self) -> Census {
        Census::new(self.memory.tile())
    }

    /// Finds the bounded shapes. The result depends on the memory, and not on the threads.
    pub fn detect(self, options: &Options) -> Result<TiledDetection, Error> {
        crate::check_options(options)?;
        let (progress, mut census) = (&options.progress, self.census());
        self.for_each(|first, points| {
            census.count(first, points);
            Ok(progress.report("counting", 0.0)?)
        })?;
        let plan = Plan::new(census);
        let tiles = self.cut(&plan, progress)?;
        let noise = |tile| {
            progress.report("measuring noise", CUT)?;
            Ok(usual_noise(&Cloud::from(tiles.read(tile)?)))
        };
        let noises = plan.gauges().into_iter().map(noise).collect::<Result<Vec<_>, Error>>()?;
        let plan = plan.with_noise(&noises);

        let (mut findings, mut labels, mut places) = (Vec::new(), Spill::new()?, Vec::new());
        for tile in 0..plan.tiles() {
            let options = Options { progress: of_tile(progress, tile, plan.tiles()), ..options.clone() };
            let (found, labelled) = plan.detect(tile, &Cloud::from(tiles.read(tile)?), &options)?;
            findings.push(found);
            places.push(labels.push(&labelled)?);
        }
        let labelled = |tile: usize| {
            progress.report("merging tiles", FOUND)?;
            Ok::<_, Error>((tiles.read(tile)?, labels.read([places[tile].clone()])?))
        };
        let merger = Merger::new(&plan, &std::mem::take(&mut findings), options);
        let pick = |tile| labelled(tile).map(|(points, labels)| merger.pick(tile, &points, &labels));
        let draft = Draft::new(&merger, (0..plan.tiles()).map(pick).collect::<Result<_, _>>()?);

        let (mut tallies, mut owned, mut starts) = (Vec::new(), Spill::new()?, Vec::new());
        for tile in 0..plan.tiles() {
            let (points, labels) = labelled(tile)?;
            let (labels, tally) = draft.label(&plan, tile, &points, &labels);
            tallies.push(tally);
            starts.push(owned.push(&labels)?.start);
        }
        let Segmentation { model, labels: ids } = draft.finish(&plan, &tallies, options);
        let model = Model { crs: self.header.cloud.crs.clone(), units: self.header.cloud.units.clone(), ..model };
        let labels = tiles.weave(&owned, starts, &ids, self.memory.batch())?;
        Ok(TiledDetection { model, cloud: self, labels })
    }

    fn cut(&self, plan: &Plan, progress: &Progress) -> Result<Tiles, Error> {
        let mut tiles = Tiles { points: Spill::new()?, parts: vec![Vec::new(); plan.tiles()], owners: Spill::new()? };
        self.for_each(|_, points| {
            let Split { owners, parts } = plan.split(points);
            for (places, part) in tiles.parts.iter_mut().zip(parts).filter(|(_, part)| !part.is_empty()) {
                places.push(tiles.points.push(&part)?);
            }
            tiles.owners.push(&owners)?;
            Ok(progress.report("cutting tiles", CUT / 2.0)?)
        })?;
        Ok(tiles)
    }
}

impl Tiles {
    fn read(&self, tile: usize) -> Result<Vec<DVec3>, Error> {
        self.points.read(self.parts[tile].iter().cloned())
    }

    /// Puts the labels that each tile has in `owned`, from its `starts` on, in the order of the input, as final `ids`.
    fn weave(self, owned: &Spill<i32>, mut starts: Vec<usize>, ids: &[i32], batch: usize) -> Result<Spill<i32>, Error> {
        let mut woven = Spill::new()?;
        for range in ranges(self.owners.len(), batch) {
            let (owners, mut counts) = (self.owners.read([range])?, vec![0; starts.len()]);
            owners.iter().for_each(|&owner| counts.get_mut(owner as usize).into_iter().for_each(|count| *count += 1));
            let next = |(start, count): (&mut usize, usize)| {
                *start += count;
                Ok(owned.read(std::iter::once(*start - count..*start))?.into_iter())
            };
            let mut shares = starts.iter_mut().zip(counts).map(next).collect::<Result<Vec<_>, Error>>()?;
            let mut id = |owner: u32| ids.get(shares.get_mut(owner as usize)?.next()? as usize).copied();
            woven.push(&owners.into_iter().map(|owner| id(owner).unwrap_or(UNLABELLED)).collect::<Vec<_>>())?;
        }
        Ok(woven)
    }
}

/// `0..len`, in steps of `batch`.
fn ranges(len: usize, batch: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(batch).map(move |first| first..len.min(first + batch))
}

/// Reports the work on one of so many `tiles` as its share of the whole.
fn of_tile(whole: &Progress, tile: usize, tiles: usize) -> Progress {
    let (whole, stage) = (whole.clone(), format!("tile {} of {tiles}", tile + 1));
    Progress::new(move |_, done| {
        match whole.report(&stage, CUT + (FOUND - CUT) * (tile as f32 + done) / tiles as f32) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    })
}

impl TiledDetection {
    /// The number of records in the input.
    pub fn records(&self) -> usize {
        self.labels.len()
    }

    /// All of the input but its records.
    pub fn header(&self) -> &Scan {
        &self.cloud.header
    }

    /// For each record, a shape's id or [`UNLABELLED`], in batches.
    pub fn labels(&self) -> impl Iterator<Item = Result<Vec<i32>, Error>> {
        ranges(self.records(), self.cloud.memory.batch()).map(|range| self.labels.read([range]))
    }

    /// Reads the input again, and shows `visit` each batch with its labels.
    pub fn for_each(&self, keep: Keep, mut visit: impl FnMut(&Detection) -> io::Result<()>) -> io::Result<()> {
        let changed = || io::Error::other("the input has changed since it was read");
        let (LargeCloud { header, inputs, memory, .. }, mut done) = (&self.cloud, 0);
        let mut batch = Detection { model: self.model.clone(), labels: Vec::new(), scan: Default::default() };
        for scan in inputs.batches(header, memory.batch(), keep) {
            batch.scan = scan.map_err(io::Error::other)?.1.into();
            let records = done..done + batch.scan.cloud.points.len();
            done = Some(records.end).filter(|&end| end <= self.records()).ok_or_else(changed)?;
            batch.labels = self.labels.read([records]).map_err(io::Error::other)?;
            visit(&batch)?;
            batch.scan = Default::default();
        }
        if done == self.records() { Ok(()) } else { Err(changed()) }
    }
}

impl AsRef<Model> for TiledDetection {
    fn as_ref(&self) -> &Model {
        &self.model
    }
}

impl Save for TiledDetection {
    const FORMATS: &[Format<Self>] = formats::TILED;

    fn inputs(&self) -> &[PathBuf] {
        &self.cloud.header.paths
    }

    fn warning(&self, format: &Format<Self>) -> Option<String> {
        format.guess(self)
    }
}
