/**
 * Cholesky factorisation in panels. ml-matrix factors each panel's diagonal block. A whole matrix in one call could
 * not be stopped for seconds on end, and the products between panels are several times faster in tiles.
 */
import { CholeskyDecomposition, Matrix } from 'ml-matrix';
import type { Pacer } from '../pacer.js';

const PANEL = 64;

/** A(i, j) −= Σ A(i, k) A(j, k) over k < `first`, for rows from `first` on and the columns of the panel. */
function subtractEarlier(A: Float64Array, n: number, first: number, end: number): void {
  for (let i = first; i < n; i += 2) {
    for (let j = first; j < end; j += 2) {
      const a = i * n;
      const b = Math.min(i + 1, n - 1) * n;
      const c = j * n;
      const d = Math.min(j + 1, end - 1) * n;
      let ac = 0;
      let ad = 0;
      let bc = 0;
      let bd = 0;
      for (let k = 0; k < first; k++) {
        const ak = A[a + k];
        const bk = A[b + k];
        const ck = A[c + k];
        const dk = A[d + k];
        ac += ak * ck;
        ad += ak * dk;
        bc += bk * ck;
        bd += bk * dk;
      }
      A[a + j] -= ac;
      if (d > c) A[a + j + 1] -= ad;
      if (b > a) A[b + j] -= bc;
      if (b > a && d > c) A[b + j + 1] -= bd;
    }
  }
}

function factorDiagonalBlock(A: Float64Array, n: number, first: number, end: number): boolean {
  const block = new Matrix(end - first, end - first);
  for (let i = first; i < end; i++) {
    for (let j = first; j <= i; j++) {
      const value = A[i * n + j];
      if (!Number.isFinite(value)) return false;
      block.set(i - first, j - first, value).set(j - first, i - first, value);
    }
  }
  const cholesky = new CholeskyDecomposition(block);
  const L = cholesky.lowerTriangularMatrix;
  for (let i = first; i < end; i++)
    for (let j = first; j <= i; j++) A[i * n + j] = L.get(i - first, j - first);
  return cholesky.isPositiveDefinite();
}

/** Solves L z = b in place, on the block of L from `first` to `end`. Entry k of b is `b[offset + k]`. */
function forward(
  L: Float64Array,
  n: number,
  first: number,
  end: number,
  b: Float64Array,
  offset: number,
): void {
  for (let j = first; j < end; j++) {
    let sum = b[offset + j];
    for (let k = first; k < j; k++) sum -= L[j * n + k] * b[offset + k];
    b[offset + j] = sum / L[j * n + j];
  }
}

export type Factoring = 'done' | 'indefinite' | 'late';

/** Overwrites the lower triangle of the n × n matrix A with L, where LLᵀ = A. */
export async function factor(A: Float64Array, n: number, pace: Pacer): Promise<Factoring> {
  for (let first = 0; first < n; first += PANEL) {
    if (first > 0 && (await pace())) return 'late';
    const end = Math.min(n, first + PANEL);
    subtractEarlier(A, n, first, end);
    if (!factorDiagonalBlock(A, n, first, end)) return 'indefinite';
    for (let i = end; i < n; i++) forward(A, n, first, end, A, i * n);
  }
  return 'done';
}

/** Overwrites b with the solution of LLᵀ z = b. */
export function solveFactored(L: Float64Array, b: Float64Array): Float64Array {
  const n = b.length;
  forward(L, n, 0, n, b, 0);
  for (let i = n - 1; i >= 0; i--) {
    const value = (b[i] /= L[i * n + i]);
    for (let k = 0; k < i; k++) b[k] -= L[i * n + k] * value;
  }
  return b;
}
