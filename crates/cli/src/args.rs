//! Arguments that several commands share.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Write;
use std::marker::PhantomData;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};
use gaussmap::export::Unit;
use gaussmap::io::Extent;
use gaussmap::{Cloud, Crop, Keep, Kind, Save, Scan, Selection};

use crate::warn;

/// The cloud to work on.
#[derive(Args, Clone)]
pub struct Input {
    /// Point cloud files, taken as one cloud in the order given; `-` is standard input
    #[arg(required = true, value_name = "IN", value_hint = ValueHint::FilePath)]
    pub paths: Vec<PathBuf>,
    /// Work only on the points in this box: XMIN,YMIN,ZMIN,XMAX,YMAX,ZMAX or XMIN,YMIN,XMAX,YMAX
    #[arg(long, value_name = "BOX", allow_hyphen_values = true, display_order = 50)]
    crop: Option<Crop>,
    /// Work only on the points of these LAS classes, such as 6 for buildings or 2,6
    #[arg(long, value_name = "LIST", value_delimiter = ',', display_order = 51)]
    classes: Vec<u8>,
    #[command(flatten)]
    units: Units,
}

/// The user's word on the unit of length.
#[derive(Args, Clone)]
#[group(skip)]
pub struct Units {
    /// The unit that the coordinates are in, where the file does not say. Nothing is converted
    #[arg(
        long, value_name = "UNIT", ignore_case = true, display_order = 52,
        value_parser = PossibleValuesParser::new(Unit::ALL.map(|unit| unit.symbol)),
    )]
    units: Option<String>,
}

impl Units {
    /// Replaces the unit that a file states, with a warning if it differs.
    pub fn apply(&self, stated: &mut Option<String>) {
        // The parser has let only known units through.
        if let Some(Ok(Some(warning))) = self.units.as_ref().map(|units| gaussmap::restate_units(stated, units)) {
            warn(warning);
        }
    }
}

impl Input {
    /// Reads the files and passes on their warnings. `keep` is what the outputs need.
    pub fn read(&self, keep: Keep) -> Result<Scan> {
        let mut scan = gaussmap::io::read_all(&self.paths, self.selection().keep(keep))?;
        self.accept(&mut scan);
        Ok(scan)
    }

    /// Passes on the warnings of a scan that has been read, and gives it the user's unit.
    pub fn accept(&self, scan: &mut Scan) {
        scan.warnings.iter().for_each(warn);
        self.units.apply(&mut scan.cloud.units);
    }

    /// Each file as an input of its own.
    pub fn each(&self) -> Vec<Self> {
        let options = Self { paths: Vec::new(), ..self.clone() };
        self.paths.iter().map(|path| Self { paths: vec![path.clone()], ..options.clone() }).collect()
    }

    /// The points of `scan` to work on.
    pub fn select<'a>(&self, scan: &'a Scan) -> Result<Cow<'a, Cloud>> {
        let cloud = self.selection().apply(scan)?;
        if matches!(cloud, Cow::Owned(_)) && Extent::of(&cloud.points).points == 0 {
            warn("--crop or --classes leaves no points; `gaussmap info` shows the bounds");
        }
        Ok(cloud)
    }

    pub fn selection(&self) -> Selection {
        Selection { crop: self.crop, classes: self.classes.clone() }
    }
}

/// The files to save a `T` in.
#[derive(Args)]
pub struct Outputs<T: Save> {
    #[arg(
        id = "output", short, long, value_name = "OUT", value_hint = ValueHint::FilePath, display_order = 0,
        help = help::<T>(),
    )]
    pub paths: Vec<PathBuf>,
    #[arg(skip)]
    result: PhantomData<fn(T)>,
}

impl<T: Save> Outputs<T> {
    /// Checks, before the work starts, that they can be written. Says how much of the inputs they need.
    pub fn check(&self, inputs: &[PathBuf]) -> Result<Keep> {
        if let ([_, .., last], []) = (inputs, &self.paths[..])
            && T::format(last).is_ok()
            && !last.exists()
        {
            bail!("{}: there is no such file to read; to write it, put -o before it", last.display());
        }
        Ok(T::check(&self.paths, inputs)?)
    }

    /// Writes them all, or none.
    pub fn save<R: Save>(&self, result: &R) -> Result<()> {
        result.save(&self.paths)?;
        result.warnings(&self.paths).iter().for_each(warn);
        Ok(())
    }

    /// Saves a result, and then shows it.
    pub fn deliver(&self, result: &(impl Save + Display), out: &mut dyn Write) -> Result<()> {
        self.save(result)?;
        Ok(write!(out, "{result}")?)
    }
}

fn help<T: Save>() -> String {
    let mut text = String::from("A file to write; may be repeated. Its extension chooses the content:");
    for formats in T::FORMATS.chunk_by(|a, b| a.content == b.content) {
        let extensions: Vec<_> = formats.iter().map(|format| format!(".{}", format.extension)).collect();
        text += &format!("\n  {}: {}", extensions.join(", "), formats[0].content);
    }
    text
}

pub fn kind() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(Kind::ALL.map(Kind::name)).try_map(|name| name.parse::<Kind>())
}

pub fn length(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|length: &f64| *length > 0.0 && length.is_finite())
        .ok_or("it must be a positive number, in the unit of the coordinates")
}
