//! The report's plots, as SVG.

use gaussmap_recognize::{Evaluation, Similarity};

use super::page::escaped;
use super::percent;

const BLUE: &str = "#1f5fa8";
const RED: &str = "#c2410c";
const RULE: &str = "#cfd6de";
/// The side of a matrix, and the room for the names beside and above it.
const SIDE: f64 = 480.0;
const NAMES: f64 = 120.0;
/// The characters of a name that fit in that room.
const LONGEST_NAME: usize = 18;
/// The shades of the similarity matrix.
const SHADES: usize = 24;

fn svg(title: &str, [left, top, width, height]: [f64; 4], content: &str) -> String {
    format!(
        "<svg role=\"img\" aria-label=\"{title}\" viewBox=\"{left} {top} {width} {height}\" font-size=\"11\" fill=\"#1c2733\">\n{content}</svg>"
    )
}

/// `place` is an SVG transform, and `anchor` the part of the text that stands there.
fn text(place: String, anchor: &str, words: &str) -> String {
    format!("<text transform=\"{place}\" dy=\".35em\" text-anchor=\"{anchor}\">{}</text>\n", escaped(words))
}

fn at(x: f64, y: f64) -> String {
    format!("translate({x:.1} {y:.1})")
}

/// A round step, five of which reach `most`.
fn tick(most: f64) -> f64 {
    let power = 10f64.powf((most / 5.0).log10().floor());
    [1.0, 2.0, 4.0, 5.0, 10.0].map(|factor| factor * power).into_iter().find(|step| 5.0 * step >= most).unwrap_or(most)
}

pub(super) fn curve(evaluation: &Evaluation) -> String {
    const SIZE: [f64; 2] = [520.0, 300.0];
    let Evaluation { curve, top1_error, equal_rate, learnt, .. } = evaluation;
    // The axes hold both marked points, and reach half a percent even if nothing was misclassified.
    let high = top1_error.max(0.005);
    let steps = [tick((4.0 * high).max(1.2 * learnt.unclassified).min(1.0)), tick(high)];
    let place = |x: f64, y: f64| (x / steps[0] / 5.0 * SIZE[0], (1.0 - y / steps[1] / 5.0) * SIZE[1]);
    let mut content = String::new();
    for line in [0.0, 1.0, 2.0, 3.0, 4.0, 5.0] {
        let (x, y) = place(line * steps[0], line * steps[1]);
        content += &format!(
            "<path d=\"M{x:.1} 0V{}M0 {y:.1}H{}\" stroke=\"{RULE}\" stroke-width=\".6\"/>\n",
            SIZE[1], SIZE[0]
        );
        content += &text(at(x, SIZE[1] + 14.0), "middle", &percent(line * steps[0]));
        content += &text(at(-6.0, y), "end", &percent(line * steps[1]));
    }
    content += &text(at(SIZE[0] / 2.0, SIZE[1] + 34.0), "middle", "unclassified");
    content += &text(at(-54.0, SIZE[1] / 2.0) + " rotate(-90)", "middle", "misclassified");
    let line = |points: &mut dyn Iterator<Item = (f64, f64)>, style: &str| {
        let points: String = points.map(|(x, y)| place(x, y)).map(|(x, y)| format!("{x:.1},{y:.1} ")).collect();
        format!("<polyline points=\"{points}\" fill=\"none\" {style}/>\n")
    };
    let diagonal = 5.0 * steps[0].min(steps[1]);
    content +=
        &line(&mut [(0.0, 0.0), (diagonal, diagonal)].into_iter(), "stroke=\"#5b6876\" stroke-dasharray=\"4 4\"");
    // The inner picture clips the curve to the axes.
    content += &format!("<svg y=\"-2\" width=\"{}\" height=\"{1}\" viewBox=\"0 -2 {0} {1}\">", SIZE[0], SIZE[1] + 4.0);
    let mut rates = curve.iter().map(|rates| (rates.unclassified, rates.misclassified));
    content += &(line(&mut rates, &format!("stroke=\"{BLUE}\" stroke-width=\"2\"")) + "</svg>\n");
    for ((x, y), name) in [
        (place(*equal_rate, *equal_rate), format!("equal rate {}", percent(*equal_rate))),
        (place(learnt.unclassified, learnt.misclassified), "as learnt".into()),
    ] {
        content += &format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"4\" fill=\"{RED}\"/>\n");
        content += &text(at(x + 10.0, y - 8.0), "start", &name);
    }
    svg("Misclassified against unclassified", [-66.0, -18.0, SIZE[0] + 96.0, SIZE[1] + 62.0], &content)
}

pub(super) fn confusion(Evaluation { classes, confusion, .. }: &Evaluation) -> String {
    let cell = SIDE / classes.len() as f64;
    let mut content = String::new();
    for (row, counts) in confusion.iter().enumerate() {
        let tested = counts.iter().sum::<usize>() as f64;
        for (column, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            let (x, y, shade) = (column as f64 * cell, row as f64 * cell, 0.12 + 0.88 * count as f64 / tested);
            content += &format!(
                "<g><title>{count} {} taken for {}</title>\
                 <rect x=\"{x:.2}\" y=\"{y:.2}\" width=\"{cell:.2}\" height=\"{cell:.2}\" fill=\"{}\" opacity=\"{shade:.2}\"/>\
                 <g font-size=\"{:.1}\"{}>{}</g></g>\n",
                escaped(&classes[row]),
                escaped(&classes[column]),
                if row == column { BLUE } else { RED },
                (0.55 * cell).min(13.0),
                if shade > 0.6 { " fill=\"#fff\"" } else { "" },
                text(at(x + cell / 2.0, y + cell / 2.0), "middle", &count.to_string()),
            );
        }
    }
    matrix("Confusion matrix", classes, &content)
}

pub(super) fn similarity(Similarity { classes, chi_squared, .. }: &Similarity) -> String {
    let most = f64::from(chi_squared.iter().flatten().copied().fold(f32::MIN_POSITIVE, f32::max));
    // By the root, which spends the shades on the small distances that matter.
    let shade = |distance: &f32| (((f64::from(*distance) / most).sqrt() * SHADES as f64) as usize).min(SHADES - 1);
    let mut paths = vec![String::new(); SHADES];
    for (row, distances) in chi_squared.iter().enumerate() {
        let mut column = 0;
        for run in distances.chunk_by(|a, b| shade(a) == shade(b)) {
            paths[shade(&run[0])] += &format!("M{column} {row}.5h{}", run.len());
            column += run.len();
        }
    }
    let (mut content, swatch) = (String::new(), SIDE / 2.0 / SHADES as f64);
    for (shade, path) in paths.iter().enumerate() {
        let paint = format!(
            "stroke=\"#0b3a70\" opacity=\"{:.3}\" shape-rendering=\"crispEdges\"",
            (1.0 - shade as f64 / SHADES as f64).powf(1.5)
        );
        content += &format!("<path transform=\"scale({:.4})\" d=\"{path}\" {paint}/>\n", SIDE / classes.len() as f64);
        content += &format!(
            "<path d=\"M{} {}h{swatch}\" stroke-width=\"10\" {paint}/>\n",
            SIDE / 4.0 + shade as f64 * swatch,
            SIDE + 16.0
        );
    }
    content += &text(at(SIDE / 4.0 - 6.0, SIDE + 16.0), "end", "χ² = 0");
    content += &text(at(SIDE * 0.75 + 6.0, SIDE + 16.0), "start", &format!("{most:.2}"));
    matrix("χ² similarity", classes, &content)
}

/// Frames the cells of a square matrix, and names each run of rows and columns that are of one class.
fn matrix(title: &str, classes: &[String], cells: &str) -> String {
    let (cell, mut start, mut content) = (SIDE / classes.len() as f64, 0.0, cells.to_owned());
    let runs: Vec<_> = classes.chunk_by(|a, b| a == b).collect();
    content += &format!("<g font-size=\"{:.1}\">\n", (0.9 * SIDE / runs.len() as f64).min(11.0));
    for run in runs {
        let (middle, mut name) = (start + run.len() as f64 * cell / 2.0, run[0].clone());
        if let Some((cut, _)) = name.char_indices().nth(LONGEST_NAME) {
            name.replace_range(cut.., "…");
        }
        content += &(text(at(-5.0, middle), "end", &name) + &text(at(middle, -5.0) + " rotate(-90)", "start", &name));
        start += run.len() as f64 * cell;
        content +=
            &format!("<path d=\"M{start:.2} 0V{SIDE}M0 {start:.2}H{SIDE}\" stroke=\"{RULE}\" stroke-width=\".4\"/>\n");
    }
    content += &format!("</g><rect width=\"{SIDE}\" height=\"{SIDE}\" fill=\"none\" stroke=\"{RULE}\"/>\n");
    svg(title, [-NAMES, -NAMES, NAMES + SIDE + 2.0, NAMES + SIDE + 26.0], &content)
}
