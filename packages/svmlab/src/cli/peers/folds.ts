/**
 * The folds of `-v`, and those behind `-b 1`. The peers draw theirs from C's rand() and never seed it, so drawing the
 * same numbers gives the figures that they print on Linux, and a grid search picks the same cell.
 */
import { SvmlabError } from '@svmlab/core';
import { range } from '@svmlab/core/internal';
import { formatG } from '@svmlab/data-io/internal/peers';
import { print, warn } from '../terminal.js';
import { errorScores, hits } from './scores.js';
import { groupClasses } from './training.js';

export type Draw = () => number;

export interface Fold {
  readonly train: Int32Array;
  readonly test: Int32Array;
}

/** The GNU C library's rand(): each number is the sum of those 3 and 31 before it, and Lehmer's generator makes the first. */
export function cRandom(seed = 0): Draw {
  const recent = new Uint32Array(31);
  recent[0] = seed || 1;
  for (let k = 1; k < 31; k++) recent[k] = (16807 * recent[k - 1]) % 2147483647;
  let at = 0;
  const draw = () => {
    const place = (at + 3) % 31;
    recent[place] += recent[at];
    at = (at + 1) % 31;
    return recent[place] >>> 1;
  };
  for (let k = 0; k < 310; k++) draw();
  return draw;
}

function shuffled(rows: ArrayLike<number>, draw: Draw): Int32Array {
  const order = Int32Array.from(rows);
  for (let i = 0; i < order.length; i++) {
    const j = i + (draw() % (order.length - i));
    [order[i], order[j]] = [order[j], order[i]];
  }
  return order;
}

function* foldsFrom(strata: readonly Int32Array[], count: number): Generator<Fold> {
  const edge = (rows: Int32Array, f: number) => Math.floor((f * rows.length) / count);
  const parts = Array.from(range(count), (f) =>
    strata.flatMap((rows) => [...rows.subarray(edge(rows, f), edge(rows, f + 1))]),
  );
  const order = Int32Array.from(parts.flat());
  let from = 0;
  for (const { length } of parts) {
    const train = new Int32Array(order.length - length);
    train.set(order.subarray(0, from));
    train.set(order.subarray(from + length), from);
    if (length > 0) yield { train, test: order.subarray(from, (from += length)) };
  }
}

/** Draws at once, and makes each fold when it is asked for. With `classes`, each is spread evenly over the folds. */
export function drawFolds(
  rows: Int32Array,
  count: number,
  draw: Draw,
  classes?: Float64Array,
): Iterable<Fold> {
  const strata = classes && count < rows.length ? [...groupClasses(classes, rows).values()] : [rows];
  return foldsFrom(
    strata.map((members) => shuffled(members, draw)),
    count,
  );
}

/** How many folds a file of these rows can have. */
export function foldsFor(rows: number, wanted: number): number {
  if (rows < 2) throw new SvmlabError('invalid-data', 'One row cannot be cross-validated. Give more rows.');
  if (wanted > rows) warn([`${rows} rows cannot make ${wanted} folds, so each row is left out in turn.`]);
  return Math.min(rows, wanted);
}

/** What each row is given by the fold that holds it out, by its number in the file. */
export async function heldOut(
  folds: Iterable<Fold>,
  predict: (fold: Fold, index: number) => Promise<Float64Array>,
): Promise<Map<number, number>> {
  const answers = new Map<number, number>();
  let index = 0;
  for (const fold of folds)
    (await predict(fold, index++)).forEach((value, r) => answers.set(fold.test[r], value));
  return answers;
}

export const inFileOrder = (answers: ReadonlyMap<number, number>) =>
  new Float64Array(answers.size).map((_, i) => answers.get(i)!);

export function printCrossValidation(y: Float64Array, predicted: Float64Array, regression: boolean): void {
  if (!regression)
    return print([`Cross Validation Accuracy = ${formatG((100 * hits(y, predicted)) / y.length)}%`]);
  const { meanSquare, correlation } = errorScores(y, predicted);
  print([
    `Cross Validation Mean squared error = ${formatG(meanSquare)}`,
    `Cross Validation Squared correlation coefficient = ${formatG(correlation)}`,
  ]);
}
