/**
 * Where coordinate descent begins for many classes on sparse rows.
 *
 * The first sweeps from β = 0 visit every row, and are most of the work. A visit is bound by fetching scattered weights,
 * and one fetch can bring those of 16 classes in float32. So these sweeps are taken together. They only give a start:
 * each class goes on alone, in float64, and proves its own gap.
 */
import { childSeed, outOfTime, type Job, type Matrix } from '@svmlab/core';
import { JOINT_CLASSES } from '@svmlab/engine/workspaces';
import type { WholeProblem } from '../problem.js';
import { OVERSHOOT, type Opening } from './solve.js';
import { Spring } from './spring.js';
import { isTall } from './warm-up.js';

const SWEEPS = 4;
/** A joint sweep costs about as much as three of one class, and drops no rows. */
const LEAST_CLASSES = 8;
/** A row at a bound with more slack than this, in units of the margin, is left out of the first round. */
const SLACK = 0.12;

export const opensJointly = (x: Matrix, classes: number): boolean =>
  x.kind === 'sparse' && classes >= LEAST_CLASSES && !isTall(x);

/** Here the problem's y holds the classes. The openings last until the next call on the same rows. */
export function openJointly(problem: WholeProblem, positives: readonly number[], job: Job): Opening[] {
  const dual = problem.free ? new Spring(problem).dual : problem;
  const { y, cost, norms, loss } = dual;
  const { shares, intercepts, sweep } = problem.products.jointDescent(dual, OVERSHOOT, positives);
  let sweeps = 0;
  while (sweeps < SWEEPS && !outOfTime(job)) sweep(childSeed(job.seed, sweeps++));
  const most = loss.squared ? Infinity : 1;
  const softness = loss.squared ? 0.5 : 0;
  return positives.map((positive, c) => ({ beta, rows }) => {
    let count = 0;
    for (let i = 0; i < y.length; i++) {
      const share = shares[i * JOINT_CLASSES + c];
      // Values beyond float32 leave shares that are not finite, and such a row starts from 0.
      const within = share > 0 && share < Infinity ? Math.min(share, most) : 0;
      const slack = Math.abs(share - within) * ((cost[i] * norms[i]) / OVERSHOOT + softness);
      beta[i] = (y[i] === positive ? within : -within) * cost[i];
      if (!(slack > SLACK && slack < Infinity)) rows[count++] = i;
    }
    return { count, slack: SLACK, intercept: intercepts[c] || 0, visits: sweeps * y.length };
  });
}
