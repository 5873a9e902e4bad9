/** What a list of values holds, and whether its numbers name classes or measure something. */
import type { Label } from '../dataset.js';

export const MOST_NUMBERED_CLASSES = 20;

/** A table's whole numbers are classes if they are few and some repeat. */
export const areFewClasses = (distinct: number, rows: number) =>
  distinct <= 2 || (distinct <= MOST_NUMBERED_CLASSES && distinct < rows);

/** The rows with weight that each label has, alone or in a list. It stops at the row that brings the `most`-th different one. */
export function labelCounts(
  y: ArrayLike<Label>,
  most = Infinity,
  weights?: ArrayLike<number>,
): Map<Label, number> {
  const counts = new Map<Label, number>();
  const count = (label: Label) => counts.set(label, (counts.get(label) ?? 0) + 1);
  for (let i = 0; i < y.length && counts.size < most; i++) {
    const answer = y[i] as Label | Label[];
    if (weights?.[i] === 0) continue;
    if (Array.isArray(answer)) new Set(answer).forEach(count);
    else count(answer);
  }
  return counts;
}

/** The least and the greatest, leaving out NaN. */
export function extent(values: ArrayLike<number>): [number, number] {
  let low = Infinity;
  let high = -Infinity;
  for (let k = 0; k < values.length; k++) {
    if (values[k] < low) low = values[k];
    if (values[k] > high) high = values[k];
  }
  return [low, high];
}
