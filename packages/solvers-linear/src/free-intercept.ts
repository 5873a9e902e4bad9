/**
 * What a free intercept b adds to the problem. The dual gains the constraint Σ βᵢ = 0, whose multiplier is b. The
 * solvers meet it only in the limit, so a β must be balanced before it proves a bound.
 */
import { dotProduct, sum } from '@svmlab/core/numerics';
import type { Problem } from './problem.js';

/** Sums of costs that differ by less than this share are equal but for rounding. */
const SAME_COST = 1e-12;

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

/** The least value such that those up to it weigh `wanted`, by Hoare's selection. It reorders both arrays. */
function quantile(values: Float64Array, weights: Float64Array, wanted: number): number {
  function swap(a: number, b: number): void {
    const value = values[a];
    const weight = weights[a];
    values[a] = values[b];
    weights[a] = weights[b];
    values[b] = value;
    weights[b] = weight;
  }
  for (let from = 0, to = values.length; ;) {
    const pivot = values[(from + to) >>> 1];
    let less = from;
    let more = to;
    let below = 0;
    let equal = 0;
    for (let k = from; k < more;) {
      if (values[k] < pivot) {
        below += weights[k];
        swap(k++, less++);
      } else if (values[k] > pivot) swap(k, --more);
      else equal += weights[k++];
    }
    if (less > from && wanted <= below) to = less;
    else if (more === to || wanted <= below + equal) return pivot;
    else {
      wanted -= below + equal;
      from = more;
    }
  }
}

/** The same, but where those up to a value weigh exactly `wanted`, it is halfway from there to the next. */
export function middleQuantile(values: Float64Array, weights: Float64Array, wanted: number): number {
  const lowest = quantile(values, weights, wanted * (1 - SAME_COST));
  return (lowest + quantile(values, weights, wanted * (1 + SAME_COST))) / 2;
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
