//! The trade between wrong answers and no answers.

use serde::Serialize;

/// What a threshold does to a set of tested samples. Both shares are of all of them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rates {
    /// The least score that is accepted.
    pub threshold: f64,
    /// The share that scores below it.
    pub unclassified: f64,
    /// The share that is accepted with the wrong class.
    pub misclassified: f64,
}

/// The rates at each distinct score, ascending, and last with every sample refused. Each result is a score, and
/// whether its class is wrong.
pub(crate) fn curve(mut results: Vec<(f64, bool)>) -> Vec<Rates> {
    results.sort_by(|a, b| a.0.total_cmp(&b.0));
    let wrong_among = |results: &[(f64, bool)]| results.iter().filter(|(_, wrong)| *wrong).count();
    let share = |count: usize| count as f64 / results.len() as f64;
    let (mut refused, mut wrong, mut curve) = (0, wrong_among(&results), Vec::new());
    for tied in results.chunk_by(|a, b| a.0 == b.0) {
        curve.push(Rates { threshold: tied[0].0, unclassified: share(refused), misclassified: share(wrong) });
        (refused, wrong) = (refused + tied.len(), wrong - wrong_among(tied));
    }
    let threshold = curve.last().map_or(0.0, |last| last.threshold.next_up());
    curve.push(Rates { threshold, unclassified: 1.0, misclassified: 0.0 });
    curve
}

/// Where the two rates are equal, on the straight line between the points of the curve on either side.
pub(crate) fn equal_rates(curve: &[Rates]) -> Rates {
    let excess = |rates: &Rates| rates.misclassified - rates.unclassified;
    let past = curve.partition_point(|rates| excess(rates) > 0.0);
    let (Some(before), after) = (curve[..past].last(), &curve[past]) else { return curve[0] };
    let along = excess(before) / (excess(before) - excess(after));
    let between = |from: f64, to: f64| from + along * (to - from);
    let rate = between(before.unclassified, after.unclassified);
    Rates { threshold: between(before.threshold, after.threshold), unclassified: rate, misclassified: rate }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Scores ascend from left to right, and `x` is wrong.
    fn equal_rate(results: &str) -> f64 {
        equal_rates(&curve(results.chars().zip(0..).map(|(mark, rank)| (f64::from(rank), mark == 'x')).collect()))
            .misclassified
    }

    #[test]
    fn equal_rates_match_those_counted_by_hand() {
        let marks = ["........", "xx......", "x.......", "......xx", "x.x....x", "xxxxxxxx"];
        assert_eq!(marks.map(equal_rate), [0.0, 1.0, 0.5, 2.0, 2.0, 4.0].map(|samples| samples / 8.0));
    }

    #[test]
    fn tied_scores_are_refused_together() {
        let curve = curve(vec![(0.5, true), (0.9, false), (0.5, false), (0.9, true)]);
        let rates: Vec<_> = curve.iter().map(|rates| (rates.unclassified, rates.misclassified)).collect();
        assert_eq!(rates, [(0.0, 0.5), (0.5, 0.25), (1.0, 0.0)]);
    }
}
