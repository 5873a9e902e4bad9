/** Finds the columns and targets that have a long tail, and how far to draw each in. */
import type { Matrix } from '@svmlab/core';
import { evenlySpaced, sum } from '@svmlab/core/numerics';
import { compress, type Tail, type Tails, type Treatment } from '@svmlab/model/encoding';
import { eachCellOf, weightedRows } from '../data.js';

const SAMPLED_ROWS = 2000;
/** With fewer different values, a column is a set of levels and has no tail. */
const LEAST_VALUES = 6;
/** A normal distribution has a skewness of 0 and a kurtosis of 3; an exponential one 2 and 9. */
const LONG = { skewness: 0.9, kurtosis: 7 };
/** The compression is the mildest that leaves no more skewness than this. */
const EVEN = 0.25;
/** The scales that are tried, mildest first, in units of a typical value. */
const SCALES = [8, 4, 2, 1, 1 / 2, 1 / 4, 1 / 8];

function shapeOf(values: Float64Array): { skewness: number; kurtosis: number } {
  const mean = sum(values) / values.length;
  const unit = Math.max(mean - values[0], values.at(-1)! - mean);
  let second = 0;
  let third = 0;
  let fourth = 0;
  for (const value of values) {
    const z = (value - mean) / unit;
    second += (z * z) / values.length;
    third += (z * z * z) / values.length;
    fourth += (z * z * z * z) / values.length;
  }
  return { skewness: third / second ** 1.5, kurtosis: fourth / second ** 2 };
}

/** The median distance from the centre, of the values that are not on it. */
function typicalDistance(values: Float64Array, centre: number): number {
  const distances = values.map((value) => Math.abs(value - centre)).filter((distance) => distance > 0);
  return distances.sort()[distances.length >> 1];
}

/** One long tail is compressed from the other end of the range, and two from the median. */
function tailOf(sample: Float64Array): Tail | undefined {
  if (new Set(sample).size < LEAST_VALUES) return undefined;
  const values = sample.toSorted();
  const { skewness, kurtosis } = shapeOf(values);
  if (!(Math.abs(skewness) > LONG.skewness || kurtosis > LONG.kurtosis)) return undefined;
  const at = (share: number) => values[Math.round((skewness > 0 ? share : 1 - share) * (values.length - 1))];
  const median = at(0.5);
  const typical = typicalDistance(values, median);
  if (Math.abs(skewness) <= LONG.skewness || Math.abs(at(0) - median) > 6 * typical)
    return { centre: median, scale: 2 * typical };
  const centre = at(0);
  const unit = typicalDistance(values, centre);
  const left = (scale: number) =>
    Math.sign(skewness) * shapeOf(values.map((value) => compress(value, centre, scale * unit))).skewness;
  return { centre, scale: unit * (SCALES.find((scale) => left(scale) <= EVEN) ?? SCALES.at(-1)!) };
}

function sampleOf(data: { x: Matrix; weights?: Float64Array }): Int32Array {
  const rows = weightedRows(data);
  return evenlySpaced(rows.length, SAMPLED_ROWS).map((k) => rows[k]);
}

export function targetTail(data: { x: Matrix; y: Float64Array; weights?: Float64Array }): Tail | undefined {
  return tailOf(Float64Array.from(sampleOf(data), (i) => data.y[i]));
}

/** Each column's values in these rows, if at least the `share` of them are not 0. */
export function filledColumns(x: Matrix, rows: Int32Array, share: number): Map<number, Float64Array> {
  const counts = new Int32Array(x.columns);
  eachCellOf(x, rows, (_, j) => counts[j]++);
  const columns = Array.from(counts, (count) =>
    count >= share * rows.length ? new Float64Array(rows.length) : undefined,
  );
  eachCellOf(x, rows, (r, j, value) => columns[j] && (columns[j][r] = value));
  return new Map(columns.flatMap((values, j) => (values ? [[j, values]] : [])));
}

/** Undefined if no feature has one. The parts of a date keep their shape, as does a feature that is nearly all 0. */
export function columnTails(
  data: { x: Matrix; weights?: Float64Array },
  treatments: readonly Treatment[],
): Tails | undefined {
  const { x } = data;
  const centres = new Float64Array(x.columns);
  const scales = new Float64Array(x.columns);
  for (const [j, values] of filledColumns(x, sampleOf(data), 0.01)) {
    const { beyond, emphasis = 1 } = treatments[j] ?? {};
    const tail = beyond || emphasis !== 1 ? undefined : tailOf(values);
    centres[j] = tail?.centre ?? 0;
    scales[j] = tail?.scale ?? 0;
  }
  return scales.some(Boolean) ? { centres, scales } : undefined;
}
