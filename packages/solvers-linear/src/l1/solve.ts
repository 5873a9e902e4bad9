/**
 * Proximal Newton steps for the L1 penalty (after Yuan, Ho and Lin, JMLR 2012). The loss is replaced by its quadratic
 * model at w, that lasso is solved roughly, and a line search goes towards its solution.
 *
 * The rows' pulls β give u = Σ βᵢxᵢ, which is minus the loss's gradient. Scaled until no |uⱼ| is over 1, they are a dual
 * point.
 */
import { createRandom, type StopReason } from '@svmlab/core';
import { addScaled, dotProduct, largestMagnitude, sum, sumOfMagnitudes } from '@svmlab/core/numerics';
import type { Bracket } from '../bracket.js';
import { penalised, positivePart, primalAt, type Problem, type WholeProblem } from '../problem.js';
import { solveModel } from './model.js';

const MOST_STEPS = 500;
/** So many steps in a row that move neither bound mean that rounding errors have the last word. */
const MOST_IDLE_STEPS = 10;
const MOST_HALVINGS = 60;
/** The share of the promised fall that a step must bring, less what rounding can hide. */
const SUFFICIENT = 0.01;
const ROUNDING = 1e-13;
/** The model leaves out rows that pull with less than this share of the mean, until that spoils a step. */
const FAINT = 0.01;
/** A logistic row far on the wrong side has no curvature, and is given this share of its pull. */
const LEAST_CURVATURE = 1e-4;

/** How the rows answer their scores z. */
interface Response {
  readonly z: Float64Array;
  readonly beta: Float64Array;
  readonly h: Float64Array;
}

/** Sets β and h for the scores z + t·dz, and gives the total loss there. */
function respond({ y, cost, loss }: Problem, { z, beta, h }: Response, dz: Float64Array, t: number): number {
  const { logistic, regression, epsilon } = loss;
  let total = 0;
  for (let i = 0; logistic && i < z.length; i++) {
    const margin = y[i] * (z[i] + t * dz[i]);
    const odds = Math.exp(-Math.abs(margin));
    const likelier = 1 / (1 + odds);
    const wrong = margin > 0 ? odds * likelier : likelier;
    total += cost[i] * (positivePart(-margin) + Math.log1p(odds));
    beta[i] = cost[i] * y[i] * wrong;
    h[i] = cost[i] * (odds * likelier * likelier + (margin < -9 ? LEAST_CURVATURE : 0));
  }
  for (let i = 0; !logistic && i < z.length; i++) {
    const error = y[i] - z[i] - t * dz[i];
    const sign = regression ? 1 - 2 * Number(error < 0) : y[i];
    const excess = positivePart(sign * error - epsilon);
    total += cost[i] * excess * excess;
    beta[i] = 2 * cost[i] * sign * excess;
    h[i] = 2 * cost[i] * Number(excess > 0);
  }
  return total;
}

/** The best intercept for a classifier with no weights, as if it were free. */
function baseline({ y, cost, loss }: Problem): number {
  const lean = dotProduct(y, cost) / sum(cost);
  if (loss.regression || !(Math.abs(lean) < 1)) return 0;
  return loss.logistic ? 2 * Math.atanh(lean) : lean;
}

/** Closes the bracket, from its best w. */
export function solveWithL1(problem: WholeProblem, bracket: Bracket): StopReason {
  const { x, products, free } = problem;
  const random = createRandom(bracket.job.seed);
  const zeros = () => new Float64Array(x.rows);
  const normOf = (v: Float64Array) => sumOfMagnitudes(penalised(problem, v));
  const w = bracket.w.slice();
  if (free && !bracket.improved) w[x.columns] = baseline(problem);
  const rows = { z: products.score(w, zeros()), beta: zeros(), h: zeros() };
  const dz = zeros();
  const [u, target, s] = Array.from({ length: 3 }, () => new Float64Array(w.length));
  let primal = normOf(w) + respond(problem, rows, dz, 0);

  for (let step = 0, idle = 0, faint = FAINT, outright = false; ; step++) {
    const before = bracket.objective - bracket.bound;
    products.add(u.fill(0), rows.beta);
    const doubted = step > 0 && bracket.doubts(primal);
    bracket.offerPrimal(w, doubted ? primalAt(problem, w, products.score(w, rows.z)) : primal);
    // The gap is at least this, and the rest of it takes logarithms and a pass.
    const own = penalised(problem, w);
    const pull = penalised(problem, u);
    const least = normOf(w) - dotProduct(own, pull) / Math.max(1, largestMagnitude(pull));
    const last = step >= MOST_STEPS || idle >= MOST_IDLE_STEPS || bracket.poll();
    if (last || least <= bracket.tolerance * primal) bracket.offerDual(rows.beta, u);
    if (last || bracket.poll()) return bracket.poll() ?? 'stalled';
    idle = bracket.objective - bracket.bound < before ? 0 : idle + 1;

    outright = solveModel(problem, { ...rows, w, u, faint, random, job: bracket.job }, outright, target);
    s.set(target);
    addScaled(s, w, -1);
    const promised = normOf(target) - normOf(w) - dotProduct(u, s);
    products.score(s, dz);
    let t = 1;
    for (let halvings = 0; ; halvings++) {
      const reached = normOf(target) + respond(problem, rows, dz, t);
      if (reached <= primal * (1 + ROUNDING) + SUFFICIENT * t * promised) {
        primal = reached;
        break;
      }
      if (halvings === MOST_HALVINGS) return bracket.poll() ?? 'stalled';
      target.set(w);
      addScaled(target, s, (t /= 2));
    }
    if (t < 0.5) faint /= 10;
    w.set(target);
    addScaled(rows.z, dz, t);
    bracket.steps++;
  }
}
