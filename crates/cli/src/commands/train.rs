use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use gaussmap::Align::{Left, Right};
use gaussmap::Table;
use gaussmap::recognition::{self, Classifier, Folder};

use crate::learning::{MethodArgs, read};
use crate::progress;

/// Learn classes of objects from a folder of clouds for each
#[derive(clap::Args)]
pub struct Train {
    /// The samples, as DIR/CLASS/FILE
    #[arg(value_hint = ValueHint::DirPath)]
    dir: PathBuf,
    /// The classifier file to write, such as things.classifier
    #[arg(short, long, value_name = "CLASSIFIER", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    #[command(flatten)]
    method: MethodArgs,
}

impl Train {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let (method, folder) = (self.method.method()?, Folder::new(&self.dir)?);
        gaussmap::io::check_outputs(&[&self.output], folder.files())?;
        let samples = read(folder, method)?;
        let classifier = Classifier::train(&samples, &progress::bar())?;
        recognition::save(&classifier, &self.output)?;

        let mut table = Table::new([("class", Left), ("samples", Right)]);
        for class in samples.all().chunk_by(|a, b| a.class == b.class) {
            table.row([class[0].class.clone(), class.len().to_string()]);
        }
        let (classes, samples, threshold) = (classifier.classes().len(), classifier.samples(), classifier.threshold());
        Ok(writeln!(
            out,
            "{table}\nLearnt {classes} classes from {samples} samples ({method}). A score below {threshold:.3} is unknown."
        )?)
    }
}
