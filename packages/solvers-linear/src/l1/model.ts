/**
 * The lasso of one Newton step, where d = v − w and H = Σ hᵢxᵢxᵢᵀ:
 *
 *   minimise −u·d + ½ dᵀHd + ‖v‖₁
 *
 * With few columns H is formed, and the lasso is solved outright. Otherwise the engine sweeps the columns that have a
 * weight or want one.
 */
import { outOfTime, type Job, type Random } from '@svmlab/core';
import { gather, sumOfMagnitudes } from '@svmlab/core/numerics';
import type { WholeProblem } from '../problem.js';
import { solveSmallLasso } from './small-lasso.js';

/** The sweeps end when the violations have fallen to this share. */
const ACCURACY = 0.1;
const MOST_SWEEPS = 1000;
/** H is formed if that costs no more than this many sweeps, or less than `SMALL_WORK`. */
const HESSIAN_WORTH_SWEEPS = 20;
const SMALL_WORK = 1e6;
const MOST_SMALL_COLUMNS = 500;

interface Point {
  readonly w: Float64Array;
  readonly u: Float64Array;
  readonly beta: Float64Array;
  readonly h: Float64Array;
  /** Rows that pull with less than this share of the mean are left out of H. */
  readonly faint: number;
  readonly random: Random;
  readonly job: Job;
}

function pullingRows({ beta, faint }: Point): Int32Array {
  const least = (faint * sumOfMagnitudes(beta)) / beta.length;
  const rows = new Int32Array(beta.length);
  let count = 0;
  for (let i = 0; i < beta.length; i++) {
    rows[count] = i;
    count += Number(Math.abs(beta[i]) > least);
  }
  return rows.subarray(0, count);
}

/** The columns that have a weight or want one, and then the intercept's, with the sum of their violations. */
function workingSet({ w, u }: Point, free: boolean): { columns: Int32Array; violation: number } {
  const columns = new Int32Array(w.length);
  let count = 0;
  let violation = 0;
  for (let j = 0, last = w.length - 1; j <= last; j++) {
    if (w[j] === 0 && Math.abs(u[j]) <= 1 && j < last) continue;
    const price = Number(!free || j < last);
    violation += w[j] === 0 ? Math.max(0, Math.abs(u[j]) - price) : Math.abs(u[j] - price * Math.sign(w[j]));
    columns[count++] = j;
  }
  return { columns: columns.subarray(0, count), violation };
}

/** Writes v to `out`. */
export function solveModel({ x, products, free }: WholeProblem, point: Point, out: Float64Array): void {
  const { w, u, random, job } = point;
  const rows = pullingRows(point);
  const h = gather(point.h, rows);
  const side = w.length;
  const length = x.rowLength + 1;
  const outright = (length * length * rows.length) / 2 + side ** 3;
  out.set(w);
  if (side <= MOST_SMALL_COLUMNS && outright <= HESSIAN_WORTH_SWEEPS * 2 * length * rows.length + SMALL_WORK)
    return solveSmallLasso(products.outerProducts(h, rows), u, free, out);

  const { columns, violation } = workingSet(point, free);
  const gradient = new Float64Array(side);
  for (const j of columns) gradient[j] = -u[j];
  for (let k = 0; k < h.length; k++) h[k] = Math.sqrt(h[k]);
  const lasso = products.lasso({ rows, roots: h, columns, w, gradient, free });
  let sweeps = 0;
  for (
    let left = violation;
    sweeps < MOST_SWEEPS && left > ACCURACY * violation && !outOfTime(job);
    sweeps++
  ) {
    const r = lasso.sweep({ seed: random.below(2 ** 32), dropAbove: left / columns.length });
    left = r.violation;
  }
  lasso.read(out);
}
