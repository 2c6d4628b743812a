//! An evaluation as a table, as JSON and as a page.

mod page;
mod plots;

use std::fmt;
use std::path::PathBuf;

use gaussmap_recognize::{Confusion, Evaluation, Rates};

use crate::Align::{Left, Right};
use crate::{Format, Needs, Save, Table, write_json};

/// The pairs of classes that are listed.
const MOST_CONFUSED: usize = 10;
/// The shares left unclassified at which the curve is listed.
const UNCLASSIFIED: [f64; 5] = [0.01, 0.05, 0.1, 0.2, 0.5];

/// An evaluation that can be saved. It displays as tables.
#[derive(Clone, Debug, PartialEq)]
pub struct Report(pub Evaluation);

impl Save for Report {
    const FORMATS: &[Format<Self>] = &[
        Format {
            extension: "json",
            content: "the rates, the curve, the confusion matrix and each sample's result",
            needs: Needs::Nothing,
            write: |report, out| write_json(&report.0, out),
        },
        Format { extension: "html", content: "a report with plots", needs: Needs::Nothing, write: page::write },
    ];

    fn inputs(&self) -> &[PathBuf] {
        &[]
    }
}

fn percent(share: f64) -> String {
    format!("{:.*}%", if share > 0.0 && share < 0.01 { 2 } else { 1 }, 100.0 * share)
}

impl Report {
    fn subject(&self) -> String {
        let Evaluation { samples, classes, folds, method, .. } = &self.0;
        format!("{samples} samples of {} classes in {folds} folds ({method})", classes.len())
    }

    /// For each class: its name, the samples tested, the share of them that is right, and what the others were taken for.
    fn classes(&self) -> impl Iterator<Item = [String; 4]> {
        let Evaluation { classes, confusion, .. } = &self.0;
        confusion.iter().enumerate().map(|(class, counts)| {
            let tested: usize = counts.iter().sum();
            let mut others: Vec<_> = (0..counts.len()).filter(|&other| other != class && counts[other] > 0).collect();
            others.sort_by_key(|&other| std::cmp::Reverse(counts[other]));
            let others: Vec<_> = others.iter().map(|&other| format!("{} {}", counts[other], classes[other])).collect();
            let right = if tested > 0 { percent(counts[class] as f64 / tested as f64) } else { String::new() };
            [classes[class].clone(), tested.to_string(), right, others.join(", ")]
        })
    }

    /// For each pair: the two classes, and how often each was taken for the other.
    fn pairs(&self) -> impl Iterator<Item = [String; 4]> {
        let row = |Confusion { classes: [a, b], counts }: &Confusion| {
            [a.clone(), b.clone(), counts[0].to_string(), counts[1].to_string()]
        };
        self.0.most_confused.iter().take(MOST_CONFUSED).map(row)
    }

    /// For some points of the curve, ascending: the threshold, the two rates, and what the point is.
    fn thresholds(&self) -> impl Iterator<Item = [String; 4]> {
        let Evaluation { ref curve, learnt, equal_rate, equal_threshold, top1_error, .. } = self.0;
        let at = |share: f64| curve[curve.partition_point(|rates| rates.unclassified <= share) - 1];
        let mut points: Vec<_> = UNCLASSIFIED
            .map(at)
            .into_iter()
            .filter(|rates| rates.unclassified > 0.0)
            .map(|rates| (rates, ""))
            .collect();
        points.dedup();
        points.extend([
            (Rates { threshold: 0.0, unclassified: 0.0, misclassified: top1_error }, "top-1 error"),
            (Rates { threshold: equal_threshold, unclassified: equal_rate, misclassified: equal_rate }, "equal rate"),
            (learnt, "as learnt"),
        ]);
        points.sort_by(|a, b| a.0.threshold.total_cmp(&b.0.threshold));
        points.into_iter().map(|(rates, name)| {
            [format!("{:.3}", rates.threshold), percent(rates.unclassified), percent(rates.misclassified), name.into()]
        })
    }
}

type Columns = [(&'static str, crate::Align); 4];
const CLASSES: Columns = [("class", Left), ("tested", Right), ("right", Right), ("taken for", Left)];
const PAIRS: Columns = [("most confused", Left), ("with", Left), ("times", Right), ("reverse", Right)];
const THRESHOLDS: Columns = [("threshold", Right), ("unclassified", Right), ("misclassified", Right), ("", Left)];

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let tables: [(_, Vec<_>); 3] = [
            (CLASSES, self.classes().collect()),
            (PAIRS, self.pairs().collect()),
            (THRESHOLDS, self.thresholds().collect()),
        ];
        for (columns, rows) in tables.into_iter().filter(|(_, rows)| !rows.is_empty()) {
            let mut table = Table::new(columns);
            rows.into_iter().for_each(|row| table.row(row));
            writeln!(f, "{table}")?;
        }
        writeln!(
            f,
            "{}: top-1 error {}, equal rate {}.",
            self.subject(),
            percent(self.0.top1_error),
            percent(self.0.equal_rate)
        )
    }
}
