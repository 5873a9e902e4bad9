/**
 * What a free intercept b adds to the problem. The dual gains the constraint Σ βᵢ = 0, whose multiplier is b. The
 * solvers meet it only in the limit, so a β must be balanced before it proves a bound.
 */
import { dotProduct, sum } from '@svmlab/core/numerics';
import type { Problem } from './problem.js';
import { middleQuantile } from './quantile.js';

/** The mean of ‖xᵢ‖² without the constant feature, or 1 if all rows are empty. */
export function typicalNorm({ norms, cost }: Problem): number {
  return dotProduct(norms, cost) / sum(cost) || 1;
}

/**
 * Changes to β that bring its sum to 0 and keep it feasible. The rows between their bounds share them if they can, as
 * the dual is flat along those. Otherwise the heavier side is scaled down.
 */
export function balancing({ cost, loss, settled }: Problem, beta: Float64Array): Float64Array {
  const excess = sum(beta) + (settled?.u.at(-1) ?? 0);
  const changes = new Float64Array(beta.length);
  if (excess === 0) return changes;
  let room = 0;
  for (let i = 0; i < beta.length; i++) {
    const size = Math.abs(beta[i]);
    room += changes[i] = loss.squared ? size : size * (1 - size / cost[i]);
  }
  if (room < Math.abs(excess)) {
    room = 0;
    for (let i = 0; i < beta.length; i++) room += changes[i] = beta[i] * excess > 0 ? Math.abs(beta[i]) : 0;
  }
  const share = -excess / room;
  for (let i = 0; i < beta.length; i++) changes[i] *= share;
  return changes;
}

/**
 * What to add to the scores z to minimise the hinge or ε-insensitive loss. Its slope begins at minus the cost of the
 * rows that pull upwards, and rises by a row's cost at each corner. Where it is flat this gives the middle, as LIBSVM does.
 */
export function bestOffset({ y, cost, loss }: Problem, z: Float64Array): number {
  const sides = loss.regression ? 2 : 1;
  const corners = new Float64Array(sides * z.length);
  const rises = new Float64Array(corners.length);
  let upwards = 0;
  for (let i = 0; i < z.length; i++) {
    if (loss.regression || y[i] > 0) upwards += cost[i];
    for (let side = 0; side < sides; side++) {
      corners[sides * i + side] = y[i] - z[i] + (side ? loss.epsilon : -loss.epsilon);
      rises[sides * i + side] = cost[i];
    }
  }
  return middleQuantile(corners, rises, upwards);
}
