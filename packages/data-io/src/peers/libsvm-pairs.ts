/** Between LIBSVM's layout of coefficients, by class, and one function for each pair of classes. */
import { selectRows, type Matrix, type SparseMatrix } from '@svmlab/core';
import { checkSize } from '@svmlab/core/checks';
import { allocate } from '@svmlab/core/numerics';
import { classPairs } from '@svmlab/model';
import type { LibsvmModel } from './libsvm-model.js';
import { pairPlace } from '@svmlab/model/forms';

/** Σ coefficients[k] K(x, row rows[k]), for one pair of classes or for a model that has none. */
export interface PairFunction {
  readonly rows: ArrayLike<number>;
  readonly coefficients: ArrayLike<number>;
}

/** Where, among a vector's coefficients, the one against the class `other` is. */
const slot = (own: number, other: number) => (other > own ? other - 1 : other);

/**
 * Lays out the rows of x that the functions use. `classes` is 0 for a model that has none. A row counts as of the class
 * that its coefficient speaks for, as a support vector is; one that speaks for several classes is written for each.
 */
export function groupVectors(
  x: Matrix,
  classes: number,
  functions: readonly PairFunction[],
): Pick<LibsvmModel, 'vectors' | 'counts' | 'coefficients'> {
  const pairs = classPairs(classes || 2);
  const width = (classes || 2) - 1;
  function eachTerm(visit: (own: number, other: number, row: number, coefficient: number) => void): void {
    functions.forEach(({ rows, coefficients }, p) => {
      for (let k = 0; k < rows.length; k++) {
        const side = Number(classes > 0 && coefficients[k] < 0);
        if (coefficients[k] !== 0) visit(pairs[p][side], pairs[p][1 - side], rows[k], coefficients[k]);
      }
    });
  }
  const places = Array.from({ length: classes || 1 }, () => new Map<number, number>());
  eachTerm((own, _, row) => places[own].set(row, 0));
  const rows: number[] = [];
  for (const members of places)
    for (const row of Int32Array.from(members.keys()).sort()) members.set(row, rows.push(row) - 1);
  checkSize('values', rows.length * width);
  const coefficients = new Float64Array(rows.length * width);
  eachTerm(
    (own, other, row, value) => (coefficients[places[own].get(row)! * width + slot(own, other)] += value),
  );
  return {
    vectors: selectRows(x, rows),
    counts: classes > 0 ? places.map(({ size }) => size) : [],
    coefficients,
  };
}

/**
 * A row for each vector and a column for each pair. The columns are the pairs of the classes in the given order, and
 * above 0 is a vote for the later one in that order.
 */
export function pairCoefficients(
  { counts, coefficients, vectors, rho }: LibsvmModel,
  order: readonly number[],
): SparseMatrix {
  const values = allocate(Float64Array, coefficients.length);
  const indices = allocate(Int32Array, coefficients.length);
  const offsets = allocate(Int32Array, vectors.rows + 1);
  let j = 0;
  let count = 0;
  const put = (column: number, value: number) => {
    if (value === 0) return;
    indices[count] = column;
    values[count++] = value;
  };
  if (counts.length === 0) for (; j < vectors.rows; offsets[++j] = count) put(0, coefficients[j]);
  const k = counts.length;
  counts.forEach((size, own) => {
    const a = order.indexOf(own);
    for (const end = j + size; j < end; offsets[++j] = count) {
      order.forEach((other, b) => {
        if (b === a) return;
        const value = coefficients[j * (k - 1) + slot(own, other)];
        put(pairPlace(Math.min(a, b), Math.max(a, b), k), own < other === a < b ? -value : value);
      });
    }
  });
  const used = { values: values.subarray(0, count), indices: indices.subarray(0, count) };
  return { kind: 'sparse', rows: vectors.rows, columns: rho.length, offsets, ...used };
}
