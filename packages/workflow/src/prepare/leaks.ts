/** Finds a column that predicts the target by itself, which usually means that it was made from the target. */
import {
  createRandom,
  toClasses,
  toTargets,
  type Column,
  type Dataset,
  type Matrix,
  type ModelTask,
  type Table,
} from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { gather, range, where } from '@svmlab/core/numerics';
import { formulaOf } from './identities.js';

/** Rows that the search for a leak looks at, and the fewest in which one can be told from luck. */
const LEAK_ROWS = { most: 1000, least: 20 };
const GLANCE_ROWS = 64;
const MOST_NAMED = 5;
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
  let near = 0;
  let pairs = 0;
  let apart = 0;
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

/** A leak's neighbours differ only where a class's run ends, so a few rows clear most columns of a wide matrix. */
function glanceAt(y: Float64Array, classes: number): (cell: (r: number) => number) => boolean {
  const order = Array.from(range(Math.min(y.length, GLANCE_ROWS)));
  const cells = new Float64Array(order.length);
  function changes(rows: readonly number[]): number {
    let total = 0;
    for (let k = 1; k < rows.length; k++)
      total += classes ? Number(y[rows[k]] !== y[rows[k - 1]]) : (y[rows[k]] - y[rows[k - 1]]) ** 2;
    return total;
  }
  // Only the classes among these few rows have runs that must end.
  const most = classes ? new Set(y.subarray(0, order.length)).size + 4 : changes(order) / 2;
  return (cell) => {
    for (let r = 0; r < cells.length; r++) cells[r] = cell(r);
    return changes(order.toSorted((a, b) => cells[a] - cells[b])) > most;
  };
}

/** The columns of a matrix that could be leaks, cut down to `rows`, whose targets are `y`. */
function* suspects(
  x: Matrix,
  rows: Int32Array,
  y: Float64Array,
  classes: number,
): Generator<[number, Float64Array]> {
  const clearedAtAGlance = glanceAt(y, classes);
  if (x.kind === 'dense') {
    for (let j = 0; j < x.columns; j++) {
      const cell = (r: number) => x.values[rows[r] * x.columns + j];
      if (!clearedAtAGlance(cell)) yield [j, y.map((_, r) => cell(r))];
    }
    return;
  }
  const tally = (counts: Map<number, number>, key: number) => counts.set(key, (counts.get(key) ?? 0) + 1);
  const filled = new Map<number, number>();
  for (const i of rows) for (let k = x.offsets[i]; k < x.offsets[i + 1]; k++) tally(filled, x.indices[k]);
  // Zero can stand for only one target, so a leak has a value in nearly all the rows of the others.
  const others = rows.length - Math.max(...y.reduce(tally, new Map<number, number>()).values());
  for (const [j, count] of filled) {
    if (count < 0.9 * others) continue;
    const cell = (r: number) => {
      let low = x.offsets[rows[r]];
      let high = x.offsets[rows[r] + 1] - 1;
      while (low <= high) {
        const middle = (low + high) >>> 1;
        if (x.indices[middle] === j) return x.values[middle];
        if (x.indices[middle] < j) low = middle + 1;
        else high = middle - 1;
      }
      return 0;
    };
    if (!clearedAtAGlance(cell)) yield [j, y.map((_, r) => cell(r))];
  }
}

/** Warnings that name up to five columns, each of which predicts the target by itself, or else those that add up to it. */
export function leakWarnings(
  data: Dataset<Matrix | Table> & { readonly source?: { readonly layout?: unknown } },
  task: ModelTask,
): string[] {
  const { x, weights, source } = data;
  const width = x.kind === 'table' ? x.columns.length : x.columns;
  if (width < 2 || task === 'one-class' || task === 'multilabel' || data.y?.length !== x.rows) return [];
  const weighted = weights ? where(range(x.rows), (i) => weights[i] > 0) : range(x.rows);
  if (weighted.length < LEAK_ROWS.least) return [];
  const random = createRandom(0);
  const rows = random.shuffle(gather(weighted, random.sample(weighted.length, LEAK_ROWS.most)));
  const y = task === 'regression' ? toTargets(data) : toClasses(data).codes;
  const sampled = Float64Array.from(rows, (i) => y[i]);
  const classes = task === 'regression' ? 0 : new Set(sampled).size;
  const warning = (who: string, remedy: string) =>
    `${who} alone gives the target away. If it is not known at the time of a prediction, the scores will be too good: ${remedy}.`;
  if (x.kind === 'table') {
    const leaks = x.columns.filter((column) => givesAway(column, rows, y, classes)).slice(0, MOST_NAMED);
    const formula = leaks.length === 0 && task === 'regression' && formulaOf(x, rows, sampled);
    if (formula)
      return [
        `${formula} gives the target away. If these columns are not known at the time of a prediction, the scores will be too good: leave them out with \`drop\`.`,
      ];
    return leaks.map(({ name }) => warning(`Column ${showValue(name)}`, 'leave it out with `drop`'));
  }
  const firstIndex = (source?.layout as { firstIndex?: number } | undefined)?.firstIndex;
  const warnings: string[] = [];
  for (const [j, values] of suspects(x, rows, sampled, classes)) {
    if (!givesAway({ name: '', type: 'numeric', values }, range(rows.length), sampled, classes)) continue;
    const who = firstIndex === undefined ? `Column ${j}, counted from 0,` : `Feature ${j + firstIndex}`;
    if (warnings.push(warning(who, 'take it out of the data')) === MOST_NAMED) break;
  }
  return warnings;
}
