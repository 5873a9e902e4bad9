/**
 * Mehrotra's predictor and corrector (SIAM J. Optimization, 1992) on the dual problem.
 *
 *   s = β − lower,   t = upper − β,   Kβ + linear − level − z + w = 0,   s z = t w = μ → 0
 *
 * s, t and their multipliers z, w stay positive. The slacks are kept apart from β, which cannot hold their last digits.
 */
import { groupOf, type DualProblem } from '../dual.js';
import type { NewtonSystem } from './newton-system.js';

export interface Iterate {
  readonly beta: Float64Array;
  readonly s: Float64Array;
  readonly t: Float64Array;
  readonly z: Float64Array;
  readonly w: Float64Array;
  readonly levels: number[];
  gradient: Float64Array;
}

interface Direction {
  readonly beta: Float64Array;
  readonly z: Float64Array;
  readonly w: Float64Array;
  readonly levels: number[];
}

/** How much of the way to the boundary a step may go. */
const REACH = 0.995;
/** A sum that only a corner of the box can meet is begun this far inside, and met in the limit. */
const LEAST_SHARE = 1e-9;

function groupSums(problem: DualProblem, values: Float64Array): number[] {
  const sums = [0, 0];
  for (let v = 0; v < values.length; v++) sums[groupOf(problem, v)] += values[v];
  return sums;
}

/** Each variable is the same share of the way across its box, and the multipliers balance the gradient. */
export function firstIterate(problem: DualProblem, system: NewtonSystem): Iterate {
  const { lower, upper, sums } = problem;
  const [least, most] = [groupSums(problem, lower), groupSums(problem, upper)];
  const shares = sums.map((sum, g) =>
    Math.min(1 - LEAST_SHARE, Math.max(LEAST_SHARE, (sum - least[g]) / (most[g] - least[g]))),
  );
  const share = (v: number) => shares[groupOf(problem, v)] ?? 0.5;
  const s = lower.map((bound, v) => share(v) * (upper[v] - bound));
  const t = lower.map((bound, v) => (1 - share(v)) * (upper[v] - bound));
  const beta = lower.map((bound, v) => bound + s[v]);
  const gradient = system.gradient(beta);
  const cushion = gradient.reduce((sum, g) => sum + Math.abs(g), 0) / beta.length || 1;
  const z = gradient.map((g) => Math.max(0, g) + cushion);
  const w = gradient.map((g) => Math.max(0, -g) + cushion);
  return { beta, s, t, z, w, levels: sums.map(() => 0), gradient };
}

/** The mean of s z and t w, after a step of this length. */
function meanProduct({ s, t, z, w }: Iterate, d: Direction, length: number): number {
  let sum = 0;
  for (let v = 0; v < s.length; v++) {
    sum += (s[v] + length * d.beta[v]) * (z[v] + length * d.z[v]);
    sum += (t[v] - length * d.beta[v]) * (w[v] + length * d.w[v]);
  }
  return sum / (2 * s.length);
}

function lengthToBoundary({ s, t, z, w }: Iterate, d: Direction): number {
  let fastest = 0;
  for (let v = 0; v < s.length; v++)
    fastest = Math.max(fastest, -d.beta[v] / s[v], d.beta[v] / t[v], -d.z[v] / z[v], -d.w[v] / w[v]);
  return 1 / fastest;
}

/** Solves the equations for the levels, of which there are at most two. */
function solveSmall([first, second]: number[][], b: number[]): number[] {
  if (!second) return b.map((value) => value / first[0]);
  const determinant = first[0] * second[1] - first[1] * second[0];
  return [
    (b[0] * second[1] - b[1] * second[0]) / determinant,
    (b[1] * first[0] - b[0] * first[1]) / determinant,
  ];
}

/** Takes one step. If it cannot, it leaves the iterate as it was and says why. */
export async function advance(
  problem: DualProblem,
  system: NewtonSystem,
  iterate: Iterate,
): Promise<'time-limit' | 'stalled' | undefined> {
  const { beta, s, t, z, w, levels, gradient } = iterate;
  const n = beta.length;
  const barrier = new Float64Array(n);
  for (let v = 0; v < n; v++) barrier[v] = z[v] / s[v] + w[v] / t[v];
  if (!barrier.every((d) => d > 0 && d < Infinity)) return 'stalled';
  const solve = await system.factor(barrier);
  if (!solve) return 'time-limit';
  const responses = levels.map((_, g) => solve(beta.map((_, v) => +(groupOf(problem, v) === g))));
  const coupling = responses.map((response) => groupSums(problem, response));
  const present = groupSums(problem, beta);

  /** The Newton direction towards s z = `lowerAim` and t w = `upperAim`. */
  function direction(lowerAim: Float64Array, upperAim: Float64Array): Direction {
    const r = new Float64Array(n);
    for (let v = 0; v < n; v++)
      r[v] = (levels[groupOf(problem, v)] ?? 0) - gradient[v] + lowerAim[v] / s[v] - upperAim[v] / t[v];
    const step = solve!(r);
    const moved = groupSums(problem, step);
    const shifts = solveSmall(
      coupling,
      problem.sums.map((sum, g) => sum - present[g] - moved[g]),
    );
    shifts.forEach((shift, g) => {
      for (let v = 0; v < n; v++) step[v] += shift * responses[g][v];
    });
    const [dz, dw] = [new Float64Array(n), new Float64Array(n)];
    for (let v = 0; v < n; v++) {
      dz[v] = (lowerAim[v] - z[v] * step[v]) / s[v] - z[v];
      dw[v] = (upperAim[v] + w[v] * step[v]) / t[v] - w[v];
    }
    return { beta: step, z: dz, w: dw, levels: shifts };
  }

  const [lowerAim, upperAim] = [new Float64Array(n), new Float64Array(n)];
  const predictor = direction(lowerAim, upperAim);
  const mu = meanProduct(iterate, predictor, 0);
  const reached = Math.min(1, lengthToBoundary(iterate, predictor));
  const aim = mu * (meanProduct(iterate, predictor, reached) / mu) ** 3;
  // After a short predictor its second-order term is a poor guide, and in full it can make the iterates cycle.
  for (let v = 0; v < n; v++) {
    lowerAim[v] = aim - reached * predictor.beta[v] * predictor.z[v];
    upperAim[v] = aim + reached * predictor.beta[v] * predictor.w[v];
  }
  const corrector = direction(lowerAim, upperAim);
  const length = Math.min(1, REACH * lengthToBoundary(iterate, corrector));
  if (!(length > 0)) return 'stalled';

  for (let v = 0; v < n; v++) {
    s[v] += length * corrector.beta[v];
    t[v] -= length * corrector.beta[v];
    z[v] += length * corrector.z[v];
    w[v] += length * corrector.w[v];
    beta[v] = s[v] < t[v] ? problem.lower[v] + s[v] : problem.upper[v] - t[v];
  }
  corrector.levels.forEach((shift, g) => (levels[g] += length * shift));
  iterate.gradient = system.gradient(beta);
  return undefined;
}
