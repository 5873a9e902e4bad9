/** The door that every data set passes: tables as well as matrices. */
import {
  isTable,
  toDataset,
  toMatrix,
  type Column,
  type Dataset,
  type Features,
  type Kernel,
  type Learner,
  type Matrix,
  type MatrixInput,
  type Rule,
  type Table,
} from '@svmlab/core';
import { areRowObjects, invalidData, showValue } from '@svmlab/core/checks';
import { isPrecomputed } from '@svmlab/core/kernel-traits';
import { range, rowStart, where } from '@svmlab/core/numerics';

/** A checked data set. Fields other than these are carried along. */
export interface Rows extends Dataset<Matrix | Table> {
  readonly weights?: Float64Array;
}

/** A short list, for a message. */
export function showList(values: readonly unknown[], most = 6): string {
  const rest = values.length > most ? ` and ${values.length - most} more` : '';
  return values.slice(0, most).map(showValue).join(', ') + rest;
}

function checkColumn(column: Column, rows: number): void {
  const name = showValue(column.name);
  const cells = column.type === 'categorical' ? column.codes : column.values;
  if (cells?.length !== rows)
    throw invalidData(`Column ${name} has ${cells?.length ?? 'no'} cells but its table has ${rows} rows.`);
  const at =
    column.type === 'categorical'
      ? column.codes.findIndex((code) => code < -1 || code >= column.levels.length)
      : column.values.findIndex((value) => Math.abs(value) === Infinity);
  if (at < 0) return;
  const fault = column.type === 'categorical' ? 'is not the code of a level' : 'is not a finite number';
  throw invalidData(`x[${at}], column ${name}: ${cells[at]} ${fault}. Fix the cell, or leave it empty.`);
}

function checkTable(x: Table): void {
  if (x.columns.length === 0)
    throw invalidData('The table has no columns. Give it at least one to learn from.');
  const names = new Set<string>();
  for (const column of x.columns) {
    if (names.has(column.name))
      throw invalidData(`Two columns are named ${showValue(column.name)}. Rename one.`);
    names.add(column.name);
    checkColumn(column, x.rows);
  }
}

/** Checks y and weights against a number of rows, by the rules and in the words of every learner. */
export function checkAnswers({ y, weights }: Omit<Dataset, 'x'>, rows: number): Float64Array | undefined {
  const x = { kind: 'dense', rows, columns: 1, values: new Float32Array(rows) } as const;
  return toDataset({ x, y, weights }).weights;
}

export function toRows<Data extends Dataset<Features>>(data: Data): Omit<Data, keyof Rows> & Rows {
  const x = data?.x;
  if (areRowObjects(x))
    throw invalidData(
      'x holds row objects, and this needs a table. Make one with fromRows(), or use train().',
    );
  if (!isTable(x)) return { ...data, ...toDataset(data) };
  checkTable(x);
  return { ...data, x, weights: checkAnswers(data, x.rows) };
}

/** How many rows there are in anything that a model can predict on. */
export function rowCount(x: Features): number {
  if (Array.isArray(x)) return x.length;
  return isTable(x) ? x.rows : toMatrix(x as MatrixInput).rows;
}

/** A row of weight 0 is as good as deleted. */
export function weightedRows({ x, weights }: Rows): Int32Array {
  return weights ? where(range(x.rows), (i) => weights[i] > 0) : range(x.rows);
}

/** Visits the cells that are not 0 in some rows. `r` is a row's place among them. */
export function eachCellOf(
  x: Matrix,
  rows: Int32Array,
  visit: (r: number, j: number, value: number) => void,
): void {
  for (let r = 0; r < rows.length; r++) {
    for (let start = rowStart(x, rows[r]), end = rowStart(x, rows[r] + 1), k = start; k < end; k++)
      if (x.values[k] !== 0) visit(r, x.kind === 'dense' ? k - start : x.indices[k], x.values[k]);
  }
}

export const learnerRule: Rule = [
  (value) => typeof (value as Learner | null)?.fit === 'function' && 'task' in (value as Learner),
  'a learner, such as block() or dualCd()',
];

/** Then the columns of x are training rows too. */
export const takesKernelValues = (learner: Learner) =>
  isPrecomputed(learner.options?.kernel as Kernel | undefined);
