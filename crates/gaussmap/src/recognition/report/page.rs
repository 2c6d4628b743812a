//! The report as one HTML file, which has no script and needs no network.

use std::io::{self, Write};

use super::{CLASSES, Columns, PAIRS, Report, THRESHOLDS, percent, plots};
use crate::Align;

/// The wrong answers that are listed.
const MOST_MISTAKES: usize = 20;
const MISTAKES: Columns =
    [("sample", Align::Left), ("class", Align::Left), ("taken for", Align::Left), ("score", Align::Right)];

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let evaluation = &report.0;
    let mut wrong: Vec<_> = evaluation.predictions.iter().filter(|p| p.nearest != p.class).collect();
    wrong.sort_by(|a, b| b.score.total_cmp(&a.score));
    let wrong = wrong.iter().take(MOST_MISTAKES);
    let wrong = wrong.map(|p| [p.sample.clone(), p.class.clone(), p.nearest.clone(), format!("{:.3}", p.score)]);
    write!(
        out,
        include_str!("page.html"),
        style = include_str!("page.css"),
        subject = report.subject(),
        top1_error = percent(evaluation.top1_error),
        equal_rate = percent(evaluation.equal_rate),
        curve = plots::curve(evaluation),
        thresholds = table(THRESHOLDS, report.thresholds()),
        pairs = table(PAIRS, report.pairs()),
        confusion = plots::confusion(evaluation),
        similarity = plots::similarity(&evaluation.similarity),
        classes = table(CLASSES, report.classes()),
        mistakes = table(MISTAKES, wrong),
    )
}

fn table(columns: Columns, rows: impl Iterator<Item = [String; 4]>) -> String {
    let line = |tag: &str, cells: [String; 4]| {
        let cell = |(text, (_, align)): (&String, (_, Align))| {
            format!("<{tag}{}>{}</{tag}>", if align == Align::Right { " class=\"number\"" } else { "" }, escaped(text))
        };
        format!("<tr>{}</tr>\n", cells.iter().zip(columns).map(cell).collect::<String>())
    };
    match rows.map(|row| line("td", row)).collect::<String>() {
        rows if rows.is_empty() => "<p>None.</p>".into(),
        rows => format!("<table>\n{}{rows}</table>", line("th", columns.map(|(title, _)| title.into()))),
    }
}

/// Text as the content of an element.
pub(super) fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(char::is_control, " ")
}
