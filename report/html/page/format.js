// Counts as text.

const grouped = new Intl.NumberFormat("en-US");

/** @param {bigint | number} value */
export function count(value) {
  return grouped.format(value);
}

/** @param {bigint} part @param {bigint} whole */
export function fraction(part, whole) {
  return whole ? Number(part) / Number(whole) : 0;
}

/** @param {bigint} part @param {bigint} whole */
export function share(part, whole) {
  const percent = 100 * fraction(part, whole);
  return part && percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

/** @param {bigint} difference */
export function change(difference) {
  return (difference > 0 ? "+" : "") + count(difference);
}

/** @param {bigint} from @param {bigint} to */
export function growth(from, to) {
  if (from === to) return "unchanged";
  if (from === 0n) return `${change(to)} (new)`;
  return `${change(to - from)} (${to > from ? "+" : ""}${(100 * fraction(to - from, from)).toFixed(2)}%)`;
}

/** @param {bigint} difference @returns {string} the class that colours it */
export function mood(difference) {
  if (difference === 0n) return "";
  return difference > 0 ? "worse" : "better";
}

/** @param {bigint[]} values */
export function sum(values) {
  return values.reduce((a, b) => a + b, 0n);
}
