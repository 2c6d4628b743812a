use std::fmt;

use gaussmap_core::DVec3;
use gaussmap_recognize::{Object, Verdict};
use serde::Serialize;

use crate::Align::{Left, Right};
use crate::Table;
use crate::figures::{decimals, fixed};

/// What a classifier said of some files. It displays as a table, and its serde form is that of `classify --json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Answers(pub Vec<Answer>);

/// What a classifier said of one object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[allow(missing_docs)]
pub enum Answer {
    /// A file that is one object.
    Whole {
        file: String,
        #[serde(flatten)]
        verdict: Verdict,
    },
    /// One object of a scene.
    Part {
        file: String,
        id: usize,
        #[serde(flatten)]
        object: Object,
    },
}

impl fmt::Display for Answers {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_empty() {
            return writeln!(f, "No objects.");
        }
        let mut table = Table::new([
            ("file", Left),
            ("id", Right),
            ("class", Left),
            ("score", Right),
            ("points", Right),
            ("position", Left),
            ("size", Left),
        ]);
        for answer in &self.0 {
            let (file, verdict, [id, points, position, size]) = match answer {
                Answer::Whole { file, verdict } => (file, verdict, Default::default()),
                Answer::Part { file, id, object: Object { verdict, position, min, max, records } } => {
                    let places = decimals(min.distance(*max) / 100.0);
                    let vector = |v: DVec3, between| v.to_array().map(|value| fixed(value, places)).join(between);
                    let (position, size) = (vector(*position, " "), vector(max - min, " × "));
                    (file, verdict, [id.to_string(), records.len().to_string(), position, size])
                }
            };
            let class = verdict.class.clone().unwrap_or_else(|| format!("unknown (nearest {})", verdict.nearest));
            table.row([file.clone(), id, class, format!("{:.3}", verdict.score), points, position, size]);
        }
        table.fmt(f)
    }
}
