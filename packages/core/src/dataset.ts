import { gather } from './arrays.js';
import { invalidData, showValue } from './errors.js';
import { selectRows, type Matrix } from './matrix.js';
import { toMatrix, type MatrixInput } from './matrix-input.js';
import { leftOutOf, type Column, type DataFrame, type Table } from './table.js';

export type Label = number | string | boolean;

/** Rows with their answers. */
export interface Dataset<X = Matrix, Answer = Label> {
  readonly x: X;
  /** A class, a number or a list of labels for each row. Only one-class learners and prediction do without. */
  readonly y?: ArrayLike<Answer>;
  /** How many times each row counts: 0 deletes it, 2 repeats it. */
  readonly weights?: ArrayLike<number>;
  /** A key for each row, such as its patient. Rows that share one are never on both sides of a fold or a holdout. */
  readonly groups?: ArrayLike<Label>;
}

/** What models and pipelines take: numeric rows, a table, or objects with a key for each column. */
export type Features = MatrixInput | Table | DataFrame | readonly object[];

/** A data set that has passed the public door. */
export interface CheckedDataset extends Dataset {
  readonly weights?: Float64Array;
}

function checkLength(name: string, values: ArrayLike<unknown>, rows: number): void {
  if (values?.length === rows) return;
  throw invalidData(
    `${name} has ${values?.length ?? 'no'} entries but x has ${rows} rows. Give one for each row.`,
  );
}

function checkWeights(weights: ArrayLike<number>, rows: number): Float64Array {
  checkLength('weights', weights, rows);
  for (let i = 0; i < rows; i++) {
    if (Number.isFinite(weights[i]) && weights[i] >= 0) continue;
    throw invalidData(`weights[${i}] is ${showValue(weights[i])}. A weight is a finite number, 0 or more.`);
  }
  const checked = Float64Array.from(weights);
  if (checked.every((weight) => weight === 0))
    throw invalidData('Every weight is 0. Give some row a positive weight.');
  return checked;
}

/** Checks the rows and weights that a learner was given. `toClasses` and `toTargets` check the answers. */
export function toDataset(data: Dataset<Features>): CheckedDataset {
  if (data?.x === undefined)
    throw invalidData('The data has no x. Pass { x, y }, with a row of x for each label in y.');
  const x = toMatrix(data.x as MatrixInput);
  if (x.rows === 0) throw invalidData('The data has no rows. Give at least one row to learn from.');
  if (x.columns === 0) throw invalidData('The data has no features. Give each row at least one value.');
  if (data.y !== undefined) checkLength('y', data.y, x.rows);
  return { x, y: data.y, weights: data.weights && checkWeights(data.weights, x.rows) };
}

/** A regression's answers, as finite numbers. */
export function toTargets({ y }: Dataset<unknown>): Float64Array {
  if (!y) throw invalidData('The data has no y. Regression needs a number for each row.');
  for (let i = 0; i < y.length; i++) {
    if (Number.isFinite(y[i])) continue;
    throw invalidData(
      `y[${i}] is ${showValue(y[i])}, and regression needs a finite number. Fix it, or classify instead.`,
    );
  }
  return Float64Array.from(y as ArrayLike<number>);
}

function selectColumn(column: Column, rows: ArrayLike<number>): Column {
  if (column.type === 'categorical') return { ...column, codes: gather(column.codes, rows) };
  return { ...column, values: gather(column.values, rows) };
}

function selectTableRows(x: Table, rows: ArrayLike<number>): Table {
  const part = { ...x, rows: rows.length, columns: x.columns.map((column) => selectColumn(column, rows)) };
  const left = leftOutOf.get(x);
  if (left)
    leftOutOf.set(part, { ...left, rows: left.rows ? gather(left.rows, rows) : Int32Array.from(rows) });
  return part;
}

/** The listed rows, which must exist, of a matrix or a table. */
export const selectFeatures = (x: Matrix | Table, rows: ArrayLike<number>): Matrix | Table =>
  x.kind === 'table' ? selectTableRows(x, rows) : selectRows(x, rows);

/** The listed rows of a data set, with their answers, weights, groups and kept text. Its other fields stay. */
export function subset<Data extends Dataset<Matrix | Table>>(data: Data, rows: ArrayLike<number>): Data {
  const { x, y, weights, groups, kept } = data as Data & { kept?: Record<string, readonly string[]> };
  for (let r = 0; r < rows.length; r++) {
    if (Number.isInteger(rows[r]) && rows[r] >= 0 && rows[r] < x.rows) continue;
    throw invalidData(`There is no row ${showValue(rows[r])}. List whole numbers from 0 to ${x.rows - 1}.`);
  }
  const pick = <T>(values: ArrayLike<T>) =>
    values instanceof Float64Array ? gather(values, rows) : Array.from(rows, (i) => values[i]);
  return {
    ...data,
    x: selectFeatures(x, rows),
    ...(y && { y: pick(y) }),
    ...(weights && { weights: pick(weights) }),
    ...(groups && { groups: pick(groups) }),
    ...(kept && {
      kept: Object.fromEntries(Object.entries(kept).map(([name, cells]) => [name, pick(cells)])),
    }),
  };
}
