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
import { dotProduct, range, sum } from '@svmlab/core/numerics';
import { defineTask } from '@svmlab/engine';
import { loadEngine, type LinearDescent, type LinearRows } from '@svmlab/engine/workspaces';
import { Gap } from '../bracket.js';
import { middleQuantile } from '../quantile.js';
import { toLoss } from '../problem.js';

/** A row at its bound is set aside when its slack is this many times the typical violation. */
const DROP = 4;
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

/** Some rows, with their costs and the sum of their β. */
interface Active {
  readonly rows: Int32Array;
  readonly cost: Float64Array;
  readonly mass: number;
}

/** Lists the rows whose β is on the wrong side of the boundary, and sums their shares of the gap. */
function sortOut({ rows, cost }: Active, z: Float64Array, rho: number, beta: Float64Array) {
  const takers = new Int32Array(rows.length);
  const givers = new Int32Array(rows.length);
  let taking = 0;
  let giving = 0;
  let gap = 0;
  let distances = 0;
  for (let k = 0; k < rows.length; k++) {
    const i = rows[k];
    const above = z[k] - rho;
    const gives = Number(above >= 0) & Number(beta[i] > 0);
    const takes = Number(above <= 0) & Number(beta[i] < cost[k]);
    if ((gives | takes) === 0) continue;
    if (gives) givers[giving++] = i;
    if (takes) takers[taking++] = i;
    gap += above > 0 ? above * beta[i] : above * (beta[i] - cost[k]);
    distances += Math.abs(above);
  }
  const typical = distances / (taking + giving);
  return { z, rho, gap, typical, takers: takers.subarray(0, taking), givers: givers.subarray(0, giving) };
}

/** Without the rows that are at the right bound, and well clear of the boundary. */
function narrow(active: Active, { z, rho, typical }: ReturnType<typeof sortOut>, beta: Float64Array): Active {
  const rows = new Int32Array(z.length);
  const cost = new Float64Array(z.length);
  const slack = DROP * typical;
  let count = 0;
  let mass = 0;
  for (let k = 0; k < z.length; k++) {
    const i = active.rows[k];
    if (z[k] > rho + slack ? beta[i] === 0 : z[k] < rho - slack && beta[i] === active.cost[k]) continue;
    rows[count] = i;
    cost[count++] = active.cost[k];
    mass += beta[i];
  }
  return { rows: rows.subarray(0, count), cost: cost.subarray(0, count), mass };
}

/** Fills the rows that score least along the mean row. Where the rows lie well to one side of 0, that is nearly the optimum. */
function open({ cost, nu }: Input, products: LinearRows, { w, beta }: LinearDescent): void {
  const z = products.score(w, new Float64Array(cost.length));
  let left = nu * sum(cost);
  const rho = middleQuantile(z, cost, left);
  for (let i = 0; i < z.length; i++) left -= beta[i] = Number(z[i] < rho) * cost[i];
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
  const all = { rows: range(cost.length), cost, mass: nu * sum(cost) };
  const scores = new Float64Array(cost.length);
  function survey(active: Active) {
    const z = products.score(
      w,
      scores.subarray(0, active.rows.length),
      active === all ? undefined : active.rows,
    );
    return sortOut(active, z, middleQuantile(z, active.cost, active.mass), beta);
  }
  let mark = { gap: Infinity, sweeps: 0 };
  for (let sweeps = 0; ;) {
    let found = survey(all);
    closing.objective = objectiveNow();
    const vanished = closing.objective <= least;
    closing.offerBound(vanished ? closing.objective : closing.objective - found.gap);
    if (found.gap < mark.gap / 2) mark = { gap: found.gap, sweeps };
    const stop: StopReason | undefined =
      closing.poll() ?? (sweeps - mark.sweeps < PATIENCE ? undefined : 'stalled');
    const { objective, gap, steps } = closing;
    if (stop) return { w: w.slice(), rho: found.rho, vanished, objective, gap, stop, steps };

    const goal = Math.max((tolerance * objective) / 2, MOST_GAIN * found.gap);
    let active: Active = all;
    do {
      descent.exchange(found.takers, found.givers, random.below(2 ** 31));
      closing.steps += Math.max(found.takers.length, found.givers.length);
      active = narrow(active, found, beta);
      found = survey(active);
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
