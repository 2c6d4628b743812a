//! Numbers in text.

use crate::error::quoted;

/// The words that programs write for a missing value, apart from those that any float parser knows.
const MISSING: [&str; 11] =
    ["na", "n/a", "null", "none", "-", "--", "nan(ind)", "1.#qnan", "1.#ind", "1.#inf", "1.#snan"];

/// What spreadsheets put in a cell whose formula has failed.
const SPREADSHEET_ERRORS: [&str; 7] = ["#N/A", "#VALUE!", "#DIV/0!", "#REF!", "#NUM!", "#NAME?", "#NULL!"];

pub(crate) fn starts_with_spreadsheet_error(text: &[u8]) -> bool {
    SPREADSHEET_ERRORS.iter().any(|error| text.starts_with(error.as_bytes()))
}

/// The words of a line.
pub(crate) fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// A whole word as a count.
pub(crate) fn count(word: &[u8]) -> Result<u64, String> {
    let parsed = str::from_utf8(word.trim_ascii()).ok().and_then(|text| text.parse().ok());
    parsed.ok_or_else(|| format!("expected a count, found {}", quoted(word)))
}

/// A whole word as a number; NaN for a missing value.
pub(crate) fn number(word: &[u8]) -> Option<f64> {
    fast_float2::parse(word).ok().or_else(|| {
        if starts_with_spreadsheet_error(word) {
            return Some(f64::NAN);
        }
        let word = word.to_ascii_lowercase();
        let unsigned = word.strip_prefix(b"-").unwrap_or(&word);
        // Microsoft's runtime pads its words with zeros to the asked precision.
        let unpadded = &unsigned[..unsigned.iter().rposition(|&byte| byte != b'0').map_or(0, |last| last + 1)];
        let bare = if unsigned.starts_with(b"1.#") { unpadded } else { unsigned };
        MISSING.map(str::as_bytes).iter().any(|&missing| missing == word || missing == bare).then_some(f64::NAN)
    })
}

/// Takes the next of a row of numbers with blanks between them, or `None` at its end. A comma is a decimal mark.
#[inline]
pub(crate) fn next_number(rest: &mut &[u8]) -> Result<Option<f64>, String> {
    *rest = rest.trim_ascii_start();
    if let Ok((value, len)) = fast_float2::parse_partial(*rest)
        && rest.get(len).is_none_or(u8::is_ascii_whitespace)
    {
        *rest = &rest[len..];
        return Ok(Some(value));
    }
    let Some(word) = words(rest).next() else { return Ok(None) };
    *rest = &rest[word.len()..];
    let dotted: Vec<u8> = word.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect();
    number(&dotted).map(Some).ok_or_else(|| not_a_number(word))
}

/// The first `N` numbers of a line.
pub(crate) fn numbers<const N: usize>(line: &[u8]) -> Result<[f64; N], String> {
    let (mut values, mut rest) = ([0.0; N], line);
    for value in &mut values {
        *value = next_number(&mut rest)?.ok_or_else(|| format!("expected {N} numbers, found {}", quoted(line)))?;
    }
    Ok(values)
}

pub(crate) fn not_a_number(word: &[u8]) -> String {
    format!("{} is not a number", quoted(word))
}
