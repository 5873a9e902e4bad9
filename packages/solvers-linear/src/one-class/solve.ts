/**
 * The linear one-class SVM's dual, where cᵢ is a row's weight and w = Σ βᵢxᵢ:
 *
 *   minimise ½‖w‖²   subject to 0 ≤ βᵢ ≤ cᵢ,   Σ βᵢ = ν Σ cᵢ
 *
 * The boundary ρ is the ν-quantile of the scores z. At the optimum the rows below it are full and those above it empty,
 * so β is passed from rows above it to rows below, in pairs (after Chou, Lin and Lin, SDM 2020). The duality gap is the
 * sum of each row's misplaced β times its distance from ρ.
 */
import { createRandom, type Job, type Matrix, type StopReason } from '@svmlab/core';
import { dotProduct, gather, range, sum } from '@svmlab/core/numerics';
import { defineTask } from '@svmlab/engine';
import { loadEngine, type LinearDescent, type LinearRows } from '@svmlab/engine/workspaces';
import { Gap } from '../bracket.js';
import { middleQuantile } from '../free-intercept.js';
import { toLoss } from '../problem.js';

/** A row at its bound is set aside when its slack is this many times the largest violation. */
const DROP = 1;
/** The rows that were set aside come back when the gap of the others has fallen to this share. */
const MOST_GAIN = 1e-4;
/** A fit has stalled when this many sweeps do not halve the gap. */
const PATIENCE = 3000;
/** ‖w‖ is 0 for all purposes at this share of what rows that all point one way would give. */
const VANISHED = 1e-6;

interface Input {
  readonly x: Matrix;
  readonly norms: Float64Array;
  readonly cost: Float64Array;
  readonly nu: number;
  readonly tolerance: number;
}

/** Scores the listed rows, and sorts out those whose β is on the wrong side of their boundary. */
function survey({ cost }: Input, products: LinearRows, { w, beta }: LinearDescent, rows: Int32Array) {
  const z = products.score(w, new Float64Array(rows.length), rows);
  const rho = middleQuantile(z.slice(), gather(cost, rows), sum(gather(beta, rows)));
  const takers = new Int32Array(rows.length);
  const givers = new Int32Array(rows.length);
  let [taking, giving, gap, worst] = [0, 0, 0, 0];
  for (let k = 0; k < rows.length; k++) {
    const i = rows[k];
    const above = z[k] - rho;
    const misplaced = above > 0 ? beta[i] : cost[i] - beta[i];
    if (above >= 0 && beta[i] > 0) givers[giving++] = i;
    if (above <= 0 && beta[i] < cost[i]) takers[taking++] = i;
    gap += misplaced * Math.abs(above);
    if (misplaced > 0 && Math.abs(above) > worst) worst = Math.abs(above);
  }
  return { z, rho, gap, worst, takers: takers.subarray(0, taking), givers: givers.subarray(0, giving) };
}

function near(rows: Int32Array, { z, rho, worst }: ReturnType<typeof survey>): Int32Array {
  const kept = new Int32Array(rows.length);
  let count = 0;
  for (let k = 0; k < rows.length; k++) if (Math.abs(z[k] - rho) <= DROP * worst) kept[count++] = rows[k];
  return kept.subarray(0, count);
}

/** Fills the rows that score least along the mean row. Where the rows lie well to one side of 0, that is nearly the optimum. */
function open({ cost, nu }: Input, products: LinearRows, { w, beta }: LinearDescent): void {
  const z = products.score(w, new Float64Array(cost.length));
  let left = nu * sum(cost);
  const rho = middleQuantile(z.slice(), cost.slice(), left);
  for (let i = 0; i < z.length; i++) left -= beta[i] = z[i] < rho ? cost[i] : 0;
  for (let i = 0; i < z.length && left > 0; i++) if (z[i] === rho) left -= beta[i] = Math.min(cost[i], left);
  products.add(w.fill(0), beta);
}

function solve(input: Input, products: LinearRows, job: Job) {
  const { cost, norms, nu, tolerance } = input;
  const random = createRandom(job.seed);
  const descent = products.descent({ y: cost, cost, norms, loss: toLoss('hinge') }, 1);
  const { w, beta } = descent;
  const objectiveNow = () => dotProduct(w, w) / 2;
  const least = ((VANISHED * nu) ** 2 * sum(cost) * dotProduct(cost, norms)) / 2;
  for (let i = 0; i < beta.length; i++) beta[i] = nu * cost[i];
  products.add(w, beta);
  if (objectiveNow() > least) open(input, products, descent);

  const closing = new Gap(Infinity, tolerance, job);
  const all = range(cost.length);
  let mark = { gap: Infinity, sweeps: 0 };
  for (let sweeps = 0; ;) {
    let found = survey(input, products, descent, all);
    closing.objective = objectiveNow();
    const vanished = closing.objective <= least;
    closing.offerBound(vanished ? closing.objective : closing.objective - found.gap);
    if (found.gap < mark.gap / 2) mark = { gap: found.gap, sweeps };
    const stop: StopReason | undefined =
      closing.poll() ?? (sweeps - mark.sweeps < PATIENCE ? undefined : 'stalled');
    const { objective, gap, steps } = closing;
    if (stop) return { w: w.slice(), rho: found.rho, vanished, objective, gap, stop, steps };

    const goal = Math.max((tolerance * objective) / 2, MOST_GAIN * found.gap);
    let rows = all;
    do {
      descent.exchange(found.takers, found.givers, random.below(2 ** 31));
      closing.steps += Math.max(found.takers.length, found.givers.length);
      rows = near(rows, found);
      found = survey(input, products, descent, rows);
    } while (++sweeps % 100 > 0 && found.gap > goal && !closing.poll());
  }
}

export const oneClassTask = defineTask(import.meta.url, 'oneClassTask', async (input: Input, job) => {
  const engine = await loadEngine(job.engine);
  const { rows, dispose } = engine.hold(input.x, 0, 1);
  try {
    return { engine: (engine.host ?? engine).name, ...solve(input, rows, job) };
  } finally {
    dispose();
  }
});
