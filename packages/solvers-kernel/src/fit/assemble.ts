import { selectRows, type Matrix } from '@svmlab/core';
import { noteOrigin } from '@svmlab/core/jobs';
import { isPrecomputed } from '@svmlab/core/kernel-traits';
import { allocate, oneInEachRow } from '@svmlab/core/numerics';
import type { ExpansionData } from '@svmlab/model';
import type { Output, Training } from './training.js';

/** One output's function: Σ coefficients[k] K(x, row rows[k]) + intercept. */
export interface OutputFunction {
  readonly rows: ArrayLike<number>;
  readonly coefficients: ArrayLike<number>;
  readonly intercept: number;
}

/** An output's function before any solving. */
export const constantOf = (output: Output): OutputFunction => ({
  rows: [],
  coefficients: [],
  intercept: 'constant' in output ? output.constant : 0,
});

/** Keeps the rows with a non-zero coefficient. A row's variables are summed. */
export function toFunction(
  variableRows: Int32Array,
  beta: Float64Array,
  intercept: number,
  scale: number,
): OutputFunction {
  const rows: number[] = [];
  const coefficients: number[] = [];
  for (let v = 0, sum = 0; v < beta.length; v++) {
    sum += beta[v];
    if (v + 1 < beta.length && variableRows[v + 1] === variableRows[v]) continue;
    if (sum !== 0) {
      rows.push(variableRows[v]);
      coefficients.push(sum / scale);
    }
    sum = 0;
  }
  // Adding 0 turns −0, which a model file cannot tell from 0, into 0.
  return { rows, coefficients, intercept: intercept / scale + 0 };
}

/** The vectors that a model keeps of some training rows. For a precomputed kernel each is a 1 in its row's column. */
export function vectorsOf({ x, kernel }: Pick<Training, 'x' | 'kernel'>, rows: Int32Array): Matrix {
  if (isPrecomputed(kernel)) return oneInEachRow(rows.slice(), x.columns);
  const vectors = selectRows(x, rows);
  noteOrigin(vectors, { whole: x, rows });
  return vectors;
}

/** The rows that any function uses, among so many, and a row of coefficients for each. */
export function coefficientsOf(
  rowCount: number,
  functions: readonly OutputFunction[],
): Pick<ExpansionData, 'trainingRows' | 'coefficients'> {
  const next = new Int32Array(rowCount);
  const used: number[] = [];
  for (const { rows } of functions)
    for (let k = 0; k < rows.length; k++) if (next[rows[k]]++ === 0) used.push(rows[k]);
  const trainingRows = Int32Array.from(used).sort();
  const offsets = allocate(Int32Array, used.length + 1);
  trainingRows.forEach((row, j) => {
    offsets[j + 1] = offsets[j] + next[row];
    next[row] = offsets[j];
  });
  const values = allocate(Float64Array, offsets[used.length]);
  const indices = allocate(Int32Array, offsets[used.length]);
  functions.forEach(({ rows, coefficients }, output) => {
    for (let k = 0; k < rows.length; k++) {
      values[next[rows[k]]] = coefficients[k];
      indices[next[rows[k]]++] = output;
    }
  });
  const shape = { kind: 'sparse', rows: used.length, columns: functions.length } as const;
  return { trainingRows, coefficients: { ...shape, values, indices, offsets } };
}

/** One expansion for all the outputs, holding each support vector once. */
export function assemble(
  training: Pick<Training, 'x' | 'kernel' | 'head'>,
  functions: readonly OutputFunction[],
): ExpansionData {
  const { trainingRows, coefficients } = coefficientsOf(training.x.rows, functions);
  return {
    kind: 'expansion',
    head: training.head,
    kernel: training.kernel,
    vectors: vectorsOf(training, trainingRows),
    coefficients,
    intercepts: Float64Array.from(functions, ({ intercept }) => intercept),
    trainingRows,
  };
}
