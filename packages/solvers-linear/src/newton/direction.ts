/**
 * The Newton direction: H s = −g with H = I + Σ hᵢxᵢxᵢᵀ, by preconditioned conjugate gradients, cut short.
 * In place of its 1 in I, a free intercept has a `damping`, as no row need have curvature.
 */
import { outOfTime, type Job } from '@svmlab/core';
import { addScaled, dotProduct, gather, where } from '@svmlab/core/numerics';
import { MOST_OUTER_COLUMNS } from '@svmlab/engine/workspaces';
import type { Problem } from '../problem.js';
import { raisedFactor } from '../raised-factor.js';

/** Writes M⁻¹r to `out`, for an M near H. */
type Preconditioner = (r: Float64Array, out: Float64Array) => void;

interface Aim {
  readonly accuracy: number;
  readonly damping: number;
}

const MOST_ITERATIONS = 500;
/** H is formed and factored if that costs no more than this many products with it, or less than `SMALL_WORK`. */
const FACTOR_WORTH_PRODUCTS = 30;
const SMALL_WORK = 2e7;

/** A pure diagonal can be worse than none on text, so it is mixed with the identity (Hsia, Chiang and Lin, 2018). */
const DIAGONAL_SHARE = 0.01;

function diagonal(
  { x, products }: Problem,
  rows: Int32Array,
  h: Float64Array,
  damping: number,
): Preconditioner {
  const m = new Float64Array(x.columns + 1);
  products.squares.add(m, h, rows);
  return (r, out) => {
    for (let j = 0; j < m.length; j++) out[j] = r[j] / (1 + DIAGONAL_SHARE * m[j]);
    out[x.columns] = r[x.columns] / (damping + DIAGONAL_SHARE * m[x.columns]);
  };
}

/** The lower triangle of H, row after row. */
function hessian({ x, products }: Problem, rows: Int32Array, h: Float64Array, damping: number): Float64Array {
  const H = products.outerProducts(h, rows);
  for (let j = 0; j < H.length; j += x.columns + 2) H[j] += j < H.length - 1 ? 1 : damping;
  return H;
}

function precondition(problem: Problem, rows: Int32Array, h: Float64Array, { damping }: Aim): Preconditioner {
  const { x } = problem;
  const d = x.columns + 1;
  const length = x.rowLength + 1;
  const product = 2 * length * rows.length + 4 * d;
  const factoring = (length * length * rows.length) / 2 + d ** 3 / 6;
  const worth = FACTOR_WORTH_PRODUCTS * product + SMALL_WORK;
  const cheap = d <= MOST_OUTER_COLUMNS && factoring <= worth;
  const factor =
    cheap && raisedFactor(hessian(problem, rows, h, damping), d, (j) => (j < x.columns ? 1 : damping));
  return factor ? (r, out) => out.set(factor.solve(r)) : diagonal(problem, rows, h, damping);
}

function multiply(values: Float64Array, factors: Float64Array): Float64Array {
  for (let k = 0; k < values.length; k++) values[k] *= factors[k];
  return values;
}

/** Gives s, and how many rows it took. It stops once the residual has fallen to `accuracy` of its first size. */
export function direction(
  problem: Problem,
  pulls: { h: Float64Array; live: Int32Array },
  g: Float64Array,
  aim: Aim,
  job: Job,
): { s: Float64Array; visits: number } {
  const { products } = problem;
  const { accuracy, damping } = aim;
  const rows = where(pulls.live, (i) => pulls.h[i] > 0);
  const h = gather(pulls.h, rows);
  const scores = new Float64Array(rows.length);
  const solve = precondition(problem, rows, h, aim);
  const [s, z, p, Hp] = Array.from({ length: 4 }, () => new Float64Array(g.length));
  const r = g.map((value) => -value);
  solve(r, z);
  p.set(z);
  let rz = dotProduct(r, z);
  const enough = accuracy * accuracy * rz;
  let iterations = 0;
  while (rz > enough && iterations < MOST_ITERATIONS && !outOfTime(job)) {
    iterations++;
    Hp.set(p);
    Hp[p.length - 1] *= damping;
    products.add(Hp, multiply(products.score(p, scores, rows), h), rows);
    const length = rz / dotProduct(p, Hp);
    addScaled(s, p, length);
    addScaled(r, Hp, -length);
    solve(r, z);
    const next = dotProduct(r, z);
    for (let j = 0, ratio = next / rz; j < p.length; j++) p[j] = z[j] + ratio * p[j];
    rz = next;
  }
  return { s, visits: iterations * rows.length };
}
