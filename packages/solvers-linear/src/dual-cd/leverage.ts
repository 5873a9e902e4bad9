import { rowStart, type Matrix } from '@svmlab/core';

/** Column sums are estimated from about this many rows. A column that they miss counts as very rare, which it is. */
const SURVEYED_ROWS = 30_000;

function columnSquares(x: Matrix, stride: number): Float64Array {
  const squares = new Float64Array(x.columns);
  const indices = x.kind === 'sparse' ? x.indices : null;
  for (let i = 0; i < x.rows; i += stride) {
    for (let start = rowStart(x, i), k = start, end = rowStart(x, i + 1); k < end; k++)
      squares[indices ? indices[k] : k - start] += stride * x.values[k] * x.values[k];
  }
  return squares;
}

/** For each row, its shares of the columns’ sums of squares, added up: at least 1/m if it has a category of m rows. */
export function leverages(x: Matrix): Float64Array {
  const inverse = columnSquares(x, Math.ceil(x.rows / SURVEYED_ROWS)).map((sum) => 1 / (sum + 1));
  const { values } = x;
  const indices = x.kind === 'sparse' ? x.indices : null;
  const result = new Float64Array(x.rows);
  for (let i = 0; i < x.rows; i++) {
    let sum = 0;
    for (let start = rowStart(x, i), k = start, end = rowStart(x, i + 1); k < end; k++)
      sum += values[k] * values[k] * inverse[indices ? indices[k] : k - start];
    result[i] = sum;
  }
  return result;
}
