import { createRandom, range } from '@svmlab/core';
import { groupOf, type DualProblem } from './dual.js';

/** Moves the variables by `missing` in all, within their bounds, and gives what is still missing. */
function absorb(
  { lower, upper }: DualProblem,
  beta: Float64Array,
  variables: Int32Array,
  missing: number,
  evenly: boolean,
): number {
  for (let k = 0; k < variables.length && missing !== 0; k++) {
    const v = variables[k];
    const wanted = evenly ? missing / (variables.length - k) : missing;
    const next = Math.min(upper[v], Math.max(lower[v], beta[v] + wanted));
    missing -= next > lower[v] && next < upper[v] ? wanted : next - beta[v];
    beta[v] = next;
  }
  return missing;
}

/**
 * A feasible point near the problem's start. A wrong sum is spread over the free variables, which disturbs a good
 * start least. What they cannot take fills whole variables in a shuffled order, so that few become non-zero.
 */
export function feasibleStart(problem: DualProblem): Float64Array {
  const { start, lower, upper, sums } = problem;
  const beta = new Float64Array(lower.length);
  if (start) for (let v = 0; v < beta.length; v++) beta[v] = Math.min(upper[v], Math.max(lower[v], start[v]));
  sums.forEach((sum, group) => {
    let missing = sum;
    let size = Math.abs(sum);
    for (let v = 0; v < beta.length; v++) {
      if (groupOf(problem, v) !== group) continue;
      missing -= beta[v];
      size += Math.abs(beta[v]);
    }
    const settled = () => Math.abs(missing) <= 1e-14 * size;
    if (settled()) return;
    const members = range(beta.length).filter((v) => groupOf(problem, v) === group);
    missing = absorb(
      problem,
      beta,
      members.filter((v) => beta[v] > lower[v] && beta[v] < upper[v]),
      missing,
      true,
    );
    if (settled()) return;
    createRandom(0).shuffle(members);
    missing = absorb(
      problem,
      beta,
      members.filter((v) => beta[v] !== 0),
      missing,
      false,
    );
    if (!settled()) absorb(problem, beta, members, missing, false);
  });
  return beta;
}
