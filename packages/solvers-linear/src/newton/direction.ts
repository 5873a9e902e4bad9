/** The Newton direction: H s = −g with H = I + Σ hᵢxᵢxᵢᵀ, by preconditioned conjugate gradients, cut short. */
import { outOfTime, rowStart, type Job } from '@svmlab/core';
import { factored } from '../cholesky.js';
import type { Problem } from '../problem.js';
import { addScaled, inner, push, score } from '../rows.js';

/** Writes M⁻¹r to `out`, for an M near H. */
type Preconditioner = (r: Float64Array, out: Float64Array) => void;

const MOST_ITERATIONS = 500;
/** H is formed and factored if that costs no more than this many products with it, or less than `SMALL_WORK`. */
const FACTOR_WORTH_PRODUCTS = 30;
const SMALL_WORK = 2e7;
const MOST_FACTORED_COLUMNS = 2000;

/** A pure diagonal can be worse than none on text, so it is mixed with the identity (Hsia, Chiang and Lin, 2018). */
const DIAGONAL_SHARE = 0.01;

function diagonal({ x, one }: Problem, rows: Int32Array, h: Float64Array): Preconditioner {
  const m = new Float64Array(x.columns + 1);
  const indices = x.kind === 'sparse' ? x.indices : null;
  for (const i of rows) {
    for (let start = rowStart(x, i), k = start, end = rowStart(x, i + 1); k < end; k++)
      m[indices ? indices[k] : k - start] += h[i] * x.values[k] * x.values[k];
    m[x.columns] += h[i] * one;
  }
  return (r, out) => {
    for (let j = 0; j < m.length; j++) out[j] = r[j] / (1 + DIAGONAL_SHARE * m[j]);
  };
}

/** The lower triangle of H, row after row. */
function hessian({ x, one }: Problem, rows: Int32Array, h: Float64Array): Float64Array {
  const d = x.columns + 1;
  const H = new Float64Array(d * d);
  const indices = x.kind === 'sparse' ? x.indices : null;
  const at = new Int32Array(d);
  const values = new Float64Array(d);
  for (let j = 0; j < d; j++) H[j * d + j] = 1;
  for (let r = 0; r < rows.length; r++) {
    const i = rows[r];
    let count = 0;
    for (let start = rowStart(x, i), k = start, end = rowStart(x, i + 1); k < end; k++) {
      at[count] = indices ? indices[k] : k - start;
      values[count] = x.values[k];
      if (values[count] !== 0) count++;
    }
    at[count] = d - 1;
    values[count] = one;
    if (one) count++;
    for (let a = 0; a < count; a++) {
      const factor = h[i] * values[a];
      for (let b = 0, line = at[a] * d; b <= a; b++) H[line + at[b]] += factor * values[b];
    }
  }
  return H;
}

function precondition(problem: Problem, rows: Int32Array, h: Float64Array): Preconditioner {
  const { x } = problem;
  const d = x.columns + 1;
  const length = x.values.length / x.rows + 1;
  const product = 2 * length * rows.length + 4 * d;
  const factoring = (length * length * rows.length) / 2 + d ** 3 / 6;
  const cheap = d <= MOST_FACTORED_COLUMNS && factoring <= FACTOR_WORTH_PRODUCTS * product + SMALL_WORK;
  return cheap ? factored(hessian(problem, rows, h), d, 1) : diagonal(problem, rows, h);
}

function listCurved(rows: Int32Array, h: Float64Array, out: Int32Array): number {
  let count = 0;
  for (let k = 0; k < rows.length; k++) if (h[rows[k]] > 0) out[count++] = rows[k];
  return count;
}

/** out += Σ hᵢxᵢxᵢᵀ p. */
function addCurvature(
  { x, one }: Problem,
  rows: Int32Array,
  h: Float64Array,
  p: Float64Array,
  out: Float64Array,
): void {
  for (let k = 0; k < rows.length; k++) push(x, one, rows[k], out, h[rows[k]] * score(x, one, rows[k], p));
}

/** Gives s, and how many rows it took. It stops once the residual has fallen to `accuracy` of its first size. */
export function direction(
  problem: Problem,
  { h, live }: { h: Float64Array; live: Int32Array },
  g: Float64Array,
  accuracy: number,
  job: Job,
): { s: Float64Array; visits: number } {
  const list = new Int32Array(live.length);
  const rows = list.subarray(0, listCurved(live, h, list));
  const solve = precondition(problem, rows, h);
  const [s, z, p, Hp] = Array.from({ length: 4 }, () => new Float64Array(g.length));
  const r = g.map((value) => -value);
  solve(r, z);
  p.set(z);
  let rz = inner(r, z);
  const enough = accuracy * accuracy * rz;
  let iterations = 0;
  while (rz > enough && iterations < MOST_ITERATIONS && !outOfTime(job)) {
    iterations++;
    Hp.set(p);
    addCurvature(problem, rows, h, p, Hp);
    const length = rz / inner(p, Hp);
    addScaled(s, p, length);
    addScaled(r, Hp, -length);
    solve(r, z);
    const next = inner(r, z);
    for (let j = 0, ratio = next / rz; j < p.length; j++) p[j] = z[j] + ratio * p[j];
    rz = next;
  }
  return { s, visits: iterations * rows.length };
}
