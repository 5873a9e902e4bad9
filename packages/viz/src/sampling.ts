/** How large inputs are cut down to what a picture can show. */
import {
  createRandom,
  isTable,
  toMatrix,
  type Dataset,
  type Features,
  type Matrix,
  type MatrixInput,
  type Table,
} from '@svmlab/core';
import { areRowObjects } from '@svmlab/core/checks';
import { sum } from '@svmlab/core/numerics';
import { extent } from '@svmlab/core/tallies';
import { isFrame } from '@svmlab/model/frames';
import { insist, invalid } from './checks.js';

/** More markers than this hide each other, and make a notebook large and slow. */
export const MOST_POINTS = 2000;

/** A model is run on no more rows than this for a figure's statistics. */
export const MOST_SCORED = 20_000;

const MOST_CURVE_POINTS = 400;

export const sampleOf = (rows: number, count: number) => createRandom(0).sample(rows, count);

/** A uniform sample could miss a rare class altogether. */
const LEAST_OF_A_GROUP = 20;

/** About `most` rows in all, of which each group has its share, and a rare one more. */
export function sampleGroups(groups: readonly (readonly number[])[], most: number): number[][] {
  const total = sum(groups.map(({ length }) => length));
  return groups.map((rows) => {
    const count = Math.max(LEAST_OF_A_GROUP, Math.round((rows.length * most) / total) || 0);
    return Array.from(sampleOf(rows.length, count), (k) => rows[k]);
  });
}

/** The features of a data set, which may be given alone. */
export function rowsOf(owner: string, data: Dataset<Features> | Features): Matrix | Table {
  const x = (data as Dataset<Features>)?.x ?? data;
  insist(owner, data, Array.isArray(x) || isFrame(x) || (x as Matrix)?.rows >= 0, 'the data, as { x, y }');
  if (areRowObjects(x) || isFrame(x))
    throw invalid(
      owner,
      'the rows are objects. Make them a table first, with await fromRows(rows, { target }).',
    );
  const rows = isTable(x) ? x : toMatrix(x as MatrixInput);
  if (rows.rows === 0) throw invalid(owner, 'the data has no rows. Give at least one.');
  return rows;
}

/**
 * The places of the points that keep a long curve's shape: in each of equal stretches of its length, the highest and
 * the lowest. A point with a NaN is a gap, which is kept once for each stretch.
 */
export function thin(x: ArrayLike<number>, y: ArrayLike<number>): number[] {
  if (x.length <= MOST_CURVE_POINTS) return Array.from(x, (_, k) => k);
  const [across, up] = [extent(x), extent(y)].map(([low, high]) => high - low || 1);
  const along = new Float64Array(x.length);
  for (let k = 1; k < x.length; k++)
    along[k] = along[k - 1] + (Math.abs(x[k] - x[k - 1]) / across + Math.abs(y[k] - y[k - 1]) / up || 0);
  const stretch = (2 * along[x.length - 1]) / MOST_CURVE_POINTS;
  const kept = new Set([0, x.length - 1]);
  for (let k = 0; k < x.length;) {
    const end = along[k] + stretch;
    let low = k;
    let high = k;
    let gap = 0;
    for (; k < x.length && along[k] <= end; k++) {
      if (Number.isNaN(x[k] + y[k])) gap = k;
      if (y[k] < y[low] || Number.isNaN(y[low])) low = k;
      if (y[k] > y[high] || Number.isNaN(y[high])) high = k;
    }
    kept.add(low).add(high).add(gap);
  }
  return [...kept].sort((a, b) => a - b);
}
