// Numbers for people to read.

/** @param {number} value @returns {string} */
export function whole(value) {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** The decimals that show so many significant digits of a value. @param {number} value @param {number} digits */
export function decimalsFor(value, digits) {
  return value ? Math.max(0, Math.min(9, digits - 1 - Math.floor(Math.log10(Math.abs(value))))) : 0;
}

/** Nothing for a missing value, and no sign for one that rounds to zero.
 * @param {number | null} value @param {number} decimals @param {string} suffix @returns {string} */
export function fixed(value, decimals, suffix = "") {
  return value === null
    ? ""
    : value
        .toFixed(decimals)
        .replace(/^-([0.]+)$/, "$1")
        .replace("-", "−") + suffix;
}

/** What spells a number with so many decimals. @param {number} decimals @returns {(value: number) => string} */
export function withDecimals(decimals) {
  return (value) => fixed(value, decimals);
}

/** @param {number | null} value @param {number} digits @param {string} suffix @returns {string} */
export function significant(value, digits, suffix = "") {
  return fixed(value, decimalsFor(value ?? 0, digits), suffix);
}

/** A value and its standard error, both to the error's second digit.
 * @param {number | null} value @param {number | null} sigma @param {number} otherwise Decimals without an error. */
export function measured(value, sigma, otherwise) {
  if (value === null || !sigma) return fixed(value, otherwise);
  const decimals = Math.min(decimalsFor(sigma, 2), otherwise + 3);
  return `${fixed(value, decimals)} ± ${fixed(sigma, decimals)}`;
}

/** @param {number} share @returns {string} */
export function percent(share) {
  return fixed(100 * share, 1, "%");
}

/** The greatest of 1, 2 or 5 times a power of ten that is at most a value. @param {number} value @returns {number} */
export function roundDown(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([5, 2].find((step) => step * power <= value) ?? 1);
}

/** @param {string} word @returns {string} */
export function capitalised(word) {
  return word[0].toUpperCase() + word.slice(1);
}
