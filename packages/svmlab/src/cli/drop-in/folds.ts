/**
 * The folds of `-v`, and those behind `-b 1`. The peers draw theirs from C's rand() and never seed it, so drawing the
 * same numbers gives the figures that they print on Linux, and a grid search picks the same cell.
 */
import { SvmlabError } from '@svmlab/core';
import { concatenate, range } from '@svmlab/core/numerics';
import { warn } from '../terminal.js';
import { groupClasses, type TrainingFile } from './training.js';

export type Draw = () => number;

/** The rows that each fold holds out, by their numbers in the file. */
export type Folds = readonly Int32Array[];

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

/** With `classes`, each is spread evenly over the folds. */
export function drawFolds(rows: Int32Array, count: number, draw: Draw, classes?: Float64Array): Folds {
  const strata = classes && count < rows.length ? [...groupClasses(classes, rows).values()] : [rows];
  const orders = strata.map((members) => shuffled(members, draw));
  const edge = ({ length }: Int32Array, f: number) => Math.floor((f * length) / count);
  const part = (f: number) =>
    concatenate(
      Int32Array,
      orders.map((order) => order.subarray(edge(order, f), edge(order, f + 1))),
    );
  return Array.from(range(count), part).filter(({ length }) => length > 0);
}

/** How many folds a file of these rows can have. */
export function foldsFor(rows: number, wanted: number): number {
  if (rows < 2) throw new SvmlabError('invalid-data', 'One row cannot be cross-validated. Give more rows.');
  if (wanted > rows) warn([`${rows} rows cannot make ${wanted} folds, so each row is left out in turn.`]);
  return Math.min(rows, wanted);
}

/** What each row of the file is given by the fold that holds it out. */
export async function heldOut(
  { y }: TrainingFile,
  folds: Folds,
  predict: (train: Int32Array, test: Int32Array) => Promise<Float64Array>,
): Promise<Float64Array> {
  const answers = new Float64Array(y.length);
  for (const [f, test] of folds.entries()) {
    const given = await predict(concatenate(Int32Array, folds.toSpliced(f, 1)), test);
    test.forEach((i, r) => (answers[i] = given[r]));
  }
  return answers;
}
