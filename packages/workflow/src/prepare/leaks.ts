/** Finds a column that predicts the target by itself, which usually means that it was made from the target. */
import {
  createRandom,
  gather,
  showValue,
  toClasses,
  toTargets,
  type Column,
  type ModelTask,
} from '@svmlab/core';
import { weightedRows, type Rows } from '../data.js';

/** Rows that the search for a leak looks at, and the fewest in which one can be told from luck. */
const LEAK_ROWS = { most: 1000, least: 20 };
/** A column leaks if neighbours in it differ in their targets by less than this share of what strangers do. */
const LEAK_SHARE = { classification: 0.01, regression: 0.002 };

/**
 * Sorts the rows by the column and compares each row's target with its neighbour's. `rows` is shuffled, so that ties
 * owe nothing to the order of the file. Categories have no order, so only neighbours in one category count.
 */
function givesAway(column: Column, rows: Int32Array, y: ArrayLike<number>, classes: number): boolean {
  const cells = column.type === 'categorical' ? column.codes : column.values;
  const key = (i: number) => (Number.isNaN(cells[i]) ? Number.MAX_VALUE : cells[i]);
  const sorted = Array.from(rows).sort((a, b) => key(a) - key(b));
  const loss = (a: number, b: number) => (classes ? Number(y[a] !== y[b]) : (y[a] - y[b]) ** 2);
  let [near, pairs, apart] = [0, 0, 0];
  for (let r = 1; r < rows.length; r++) {
    apart += loss(rows[r - 1], rows[r]);
    if (column.type === 'categorical' && cells[sorted[r - 1]] !== cells[sorted[r]]) continue;
    near += loss(sorted[r - 1], sorted[r]);
    pairs++;
  }
  if (pairs < rows.length / 2) return false;
  if (!classes) return near / pairs < (LEAK_SHARE.regression * apart) / rows.length;
  // A run of each class has to end somewhere; with very few rows of some class, that alone proves nothing.
  const ends = column.type === 'categorical' ? 0 : classes - 1;
  return (
    apart >= 8 &&
    apart > 4 * ends &&
    (near - ends) / pairs < (LEAK_SHARE.classification * apart) / rows.length
  );
}

export function leakWarnings(data: Rows, task: ModelTask): string[] {
  const { x } = data;
  if (x.kind !== 'table' || x.columns.length < 2 || task === 'one-class') return [];
  const weighted = weightedRows(data);
  if (weighted.length < LEAK_ROWS.least) return [];
  const random = createRandom(0);
  const rows = random.shuffle(gather(weighted, random.sample(weighted.length, LEAK_ROWS.most)));
  const y = task === 'regression' ? toTargets(data) : toClasses(data).codes;
  const classes = task === 'regression' ? 0 : new Set(Array.from(rows, (i) => y[i])).size;
  return x.columns
    .filter((column) => givesAway(column, rows, y, classes))
    .slice(0, 5)
    .map(
      ({ name }) =>
        `Column ${showValue(name)} alone gives the target away. If it is not known at the time of a prediction, the scores will be too good: leave it out with --drop.`,
    );
}
