/**
 * The lasso of one Newton step, where d = v − w and H = Σ hᵢxᵢxᵢᵀ:
 *
 *   minimise −u·d + ½ dᵀHd + ‖v‖₁
 *
 * With few columns H is formed, and the lasso is solved outright. Otherwise the engine sweeps the columns that have a
 * weight or want one, and H is formed only if that is the slower way.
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
const MOST_SMALL_COLUMNS = 1100;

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

/** Tells whether the sweeps ended before their multiply-adds passed `mostWork`. */
function sweepModel(
  { products, free }: WholeProblem,
  point: Point,
  rows: Int32Array,
  mostWork: number,
  out: Float64Array,
): boolean {
  const { w, u, random, job } = point;
  const { columns, violation } = workingSet(point, free);
  const gradient = new Float64Array(w.length);
  for (const j of columns) gradient[j] = -u[j];
  const roots = gather(point.h, rows);
  for (let k = 0; k < roots.length; k++) roots[k] = Math.sqrt(roots[k]);
  const lasso = products.lasso({ rows, roots, columns, w, gradient, free });
  for (
    let sweeps = 0, work = 0, left = violation;
    sweeps < MOST_SWEEPS && left > ACCURACY * violation;
    sweeps++
  ) {
    if (outOfTime(job)) break;
    if (work > mostWork) return false;
    const met = lasso.sweep({ seed: random.below(2 ** 32), dropAbove: left / columns.length });
    left = met.violation;
    work += 2 * met.cells;
  }
  lasso.read(out);
  return true;
}

/** Writes v to `out`, and tells whether it formed H. Once a step has `needed` that, later ones try no sweeps. */
export function solveModel(problem: WholeProblem, point: Point, needed: boolean, out: Float64Array): boolean {
  const { x, products, free } = problem;
  const rows = pullingRows(point);
  const side = x.columns + 1;
  const length = x.rowLength + 1;
  const outright = side <= MOST_SMALL_COLUMNS ? (length * length * rows.length) / 2 + side ** 3 : Infinity;
  const cheap = outright <= HESSIAN_WORTH_SWEEPS * 2 * length * rows.length + SMALL_WORK;
  out.set(point.w);
  if (!cheap && !needed && sweepModel(problem, point, rows, outright, out)) return false;
  solveSmallLasso(products.outerProducts(gather(point.h, rows), rows), point.u, free, out);
  return true;
}
