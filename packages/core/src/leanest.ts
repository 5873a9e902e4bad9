import { range, where } from './arrays.js';
import { toDense, toSparse, type Matrix } from './matrix.js';

/** Rows are gone through many times, and are quickest sparse if wide and mostly zeros, and dense if mostly full. */
export function leanest(x: Matrix): Matrix {
  if (x.kind === 'sparse') return x.values.length > 0.55 * x.rows * x.columns ? toDense(x) : x;
  if (x.columns < 100) return x;
  const samples = Math.min(x.values.length, 4096);
  const zeros = where(
    range(samples),
    (s) => x.values[Math.floor(((s * 0.6180339887) % 1) * x.values.length)] === 0,
  );
  return zeros.length > 0.7 * samples ? toSparse(x) : x;
}
