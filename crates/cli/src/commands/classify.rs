use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::error::ErrorKind;
use gaussmap::recognition::{self, Answer, Answers, Classifier, Inventory};
use rayon::prelude::*;

use crate::args::{Input, Outputs};
use crate::progress;

/// Name the object in each cloud, or all the objects of a scene
#[derive(clap::Args)]
#[command(mut_arg("paths", |arg| arg.help("A cloud of each object, or with --scene of each scene; `-` is standard input")))]
pub struct Classify {
    /// A file that `train` wrote
    #[arg(value_hint = clap::ValueHint::FilePath)]
    classifier: PathBuf,
    #[command(flatten)]
    input: Input,
    /// Take away floors, tables and walls, and name each object that remains, with its position
    #[arg(long)]
    scene: bool,
    #[command(flatten)]
    outputs: Outputs<Inventory>,
    /// The least score of a known object; with 0 nothing is unknown [default: as learnt]
    #[arg(long, value_name = "SCORE", value_parser = score)]
    threshold: Option<f64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn score(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|score| (0.0..=1.0).contains(score)).ok_or("a score is from 0 to 1")
}

impl Classify {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        if !self.outputs.paths.is_empty() && (!self.scene || self.input.paths.len() > 1) {
            let message =
                "--output labels the points of one cloud, with --scene; for the classes as a file, use --json > FILE\n";
            return Err(clap::Error::raw(ErrorKind::ArgumentConflict, message).into());
        }
        let keep = self.outputs.check(&[&self.input.paths[..], std::slice::from_ref(&self.classifier)].concat())?;
        let mut classifier = recognition::load(&self.classifier)?;
        classifier.set_threshold(self.threshold.unwrap_or(classifier.threshold()))?;
        let answers =
            Answers(if self.scene { self.scenes(&classifier, keep) } else { self.objects(&classifier, keep) }?);
        Ok(if self.json { gaussmap::write_json(&answers, out) } else { write!(out, "{answers}") }?)
    }

    fn objects(&self, classifier: &Classifier, keep: gaussmap::Keep) -> Result<Vec<Answer>> {
        let answer = |input: Input| {
            let (scan, file) = (input.read(keep)?, input.paths[0].display().to_string());
            let verdict = recognition::classify(classifier, &*input.select(&scan)?).context(file.clone())?;
            Ok(Answer::Whole { file, verdict })
        };
        // Collected twice, so that the error is that of the first bad file.
        self.input.each().into_par_iter().map(answer).collect::<Vec<_>>().into_iter().collect()
    }

    fn scenes(&self, classifier: &Classifier, keep: gaussmap::Keep) -> Result<Vec<Answer>> {
        let mut answers = Vec::new();
        for input in self.input.each() {
            let (scan, file) = (input.read(keep)?, input.paths[0].display().to_string());
            let objects = recognition::classify_scene(classifier, &*input.select(&scan)?, &progress::bar())
                .context(file.clone())?;
            let inventory = Inventory { objects, scan: scan.into() };
            self.outputs.save(&inventory)?;
            let part = |(id, object)| Answer::Part { file: file.clone(), id, object };
            answers.extend(inventory.objects.into_iter().enumerate().map(part));
        }
        Ok(answers)
    }
}
