/**
 * Newton's step within bounds:
 *
 *   minimise ½ dᵀHd + gᵀd   subject to least ≤ d ≤ most,   Σd = 0 in each group
 *
 * With a multiplier λ for each constraint aᵀd, d = H⁻¹(Σλa − g). Only the bounds that d has broken need one. The λ solve
 * a small problem with the matrix aᵀH⁻¹a, which is usually well conditioned where H is not, so SMO does well there.
 */
import { addScaled, dotProduct, range, where } from '@svmlab/core/numerics';
import { wholeStrips, type Face } from './face.js';

/** Each array has a value for each of the face's slots. */
export interface StepProblem {
  readonly gradient: Float64Array;
  readonly least: Float64Array;
  readonly most: Float64Array;
  /** By how much d may miss a constraint. */
  readonly tolerance: number;
  readonly mostWork: number;
}

const MOST_ROUNDS = 30;
/** The share of the worst miss that one round leaves: more while other bounds may yet be broken. */
const ROUGHLY = 1e-2;
const CLOSELY = 1e-4;

/** Holding the worst mends many of the others, so only this share of those that break a bound is watched at once. */
const WATCHED_SHARE = 0.5;

const unwatched = (face: Face): Int32Array =>
  where(range(face.variables.length), (k) => !face.isWatched[k] && face.variables[k] >= 0);

/** The slots to watch next: the worst that break a bound, and to fill a strip, those that come nearest. */
function worstBroken(face: Face, { least, most, tolerance }: StepProblem, d: Float64Array): Int32Array {
  const overshoots = new Float64Array(d.length);
  for (let k = 0; k < d.length; k++) overshoots[k] = Math.max(least[k] - d[k], d[k] - most[k]);
  const slots = unwatched(face);
  const broken = where(slots, (k) => overshoots[k] > tolerance).length;
  if (broken > 0) slots.sort((a, b) => overshoots[b] - overshoots[a] || b - a);
  return slots.slice(0, wholeStrips(WATCHED_SHARE * broken)).sort();
}

/** The problem in λ at the step d. A variable is held against one bound: that of its multiplier, or else the nearer. */
function pose({ groups, watched }: Face, { least, most }: StepProblem, d: Float64Array, holds: Float64Array) {
  const count = groups.length + watched.length;
  const beta = new Float64Array(count);
  const gradient = new Float64Array(count);
  const lower = new Float64Array(count).fill(-Infinity);
  const upper = new Float64Array(count).fill(Infinity);
  let worst = 0;
  for (let g = 0; g < groups.length; g++) {
    gradient[g] = dotProduct(groups[g], d);
    worst = Math.max(worst, Math.abs(gradient[g]));
  }
  for (let c = groups.length; c < count; c++) {
    const k = watched[c - groups.length];
    const below = holds[k] === 0 ? d[k] - least[k] < most[k] - d[k] : holds[k] > 0;
    if (least[k] < most[k]) (below ? lower : upper)[c] = 0;
    beta[c] = holds[k];
    gradient[c] = d[k] - (below ? least[k] : most[k]);
    worst = Math.max(
      worst,
      holds[k] === 0 ? Math.max(least[k] - d[k], d[k] - most[k]) : Math.abs(gradient[c]),
    );
  }
  return { worst, beta, gradient, lower, upper };
}

/** Gives d, which equals a bound exactly where one holds it. After `mostWork` it may miss its constraints by more. */
export async function boundedStep(face: Face, problem: StepProblem): Promise<Float64Array | undefined> {
  const { gradient, least, most, tolerance } = problem;
  const { groups, watched } = face;
  const size = gradient.length;
  const limit = face.constraintWork + problem.mostWork;
  const onBounds = where(unwatched(face), (k) => least[k] === 0 || most[k] === 0);
  if (!face.watch(onBounds)) return undefined;
  /** Each slot's multiplier. One that is pressed against its bound begins with what cancels its gradient. */
  const holds = new Float64Array(size);
  const push = gradient.map((g) => -g);
  for (const k of watched) {
    if ((gradient[k] > 0 ? least[k] : most[k]) !== 0) continue;
    holds[k] = gradient[k];
    push[k] = 0;
  }
  const d = new Float64Array(size);
  for (let round = 0; round < MOST_ROUNDS; round++) {
    // Only changes are solved for, so that rounding error shrinks with them.
    addScaled(d, face.solve(push), 1);
    // Until the bounds that are known hold, d says little about the others.
    const premature = round === 0 && watched.length > 0;
    const broken = premature ? new Int32Array(0) : worstBroken(face, problem, d);
    if (!face.watch(broken)) return undefined;
    const { worst, ...terms } = pose(face, problem, d, holds);
    const complete = !premature && broken.length === 0;
    if (!Number.isFinite(worst)) return undefined;
    if ((complete && worst <= tolerance) || face.constraintWork > limit) break;
    const aim = Math.max(tolerance / 2, worst * (complete ? CLOSELY : ROUGHLY));
    const next = await face.solveConstraints({ ...terms, tolerance: aim }, limit - face.constraintWork);
    push.fill(0);
    groups.forEach((members, g) => addScaled(push, members, next[g]));
    watched.forEach((k, w) => {
      push[k] += next[groups.length + w] - holds[k];
      holds[k] = next[groups.length + w];
    });
  }
  for (const k of watched) if (holds[k] !== 0) d[k] = holds[k] > 0 ? least[k] : most[k];
  return d;
}
