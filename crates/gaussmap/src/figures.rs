//! Numbers for people to read.

/// More decimals than this show only rounding.
const MOST_DECIMALS: usize = 9;

/// The decimals that show the first significant digit of `value`.
pub(crate) fn decimals(value: f64) -> usize {
    ((-value.log10()).ceil() as usize).min(MOST_DECIMALS)
}

/// A number with so many decimals, and no sign if it rounds to zero.
pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    if text.bytes().all(|byte| b"-0.".contains(&byte)) { text.replace('-', "") } else { text }
}

/// Such as `1 plane` or `2 tori`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    match (count, noun) {
        (1, _) => format!("1 {noun}"),
        (_, "torus") => format!("{count} tori"),
        _ => format!("{count} {noun}s"),
    }
}
