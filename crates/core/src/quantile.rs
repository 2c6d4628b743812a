//! Order statistics, which strays do not move.

/// The value that this `share` of the others lie below, if there are any. The share is less than 1.
pub fn quantile<T: Copy + Into<f64>>(values: impl IntoIterator<Item = T>, share: f64) -> Option<T> {
    let mut values = Vec::from_iter(values);
    let rank = (share * values.len() as f64) as usize;
    (rank < values.len()).then(|| *values.select_nth_unstable_by(rank, |&a, &b| a.into().total_cmp(&b.into())).1)
}

/// The middle value, or the greater of the middle two; zero if there are none.
pub fn median<T: Copy + Into<f64> + Default>(values: impl IntoIterator<Item = T>) -> T {
    quantile(values, 0.5).unwrap_or_default()
}
