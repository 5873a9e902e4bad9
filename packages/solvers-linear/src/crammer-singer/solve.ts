/**
 * Crammer and Singer's machine, by sequential descent on its dual:
 *
 *   minimise ½ Σ ‖w_c‖² + Σ Cᵢ max over c of ([c ≠ yᵢ] + xᵢ·w_c − xᵢ·w_yᵢ)
 *
 * A round sweeps a shrinking set of rows, each against its nearest rivals. Then one pass over all rows and classes
 * measures the duality gap, and lists them afresh.
 */
import { createRandom, type Job, type StopReason } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import { defineTask } from '@svmlab/engine';
import { loadEngine, type LinearRows } from '@svmlab/engine/workspaces';
import { Gap } from '../bracket.js';
import type { Input } from '../exact-task.js';

/** In units of the typical violation: the slack at which a rival is dropped, and the violation not worth a step. */
const DROP = 1;
const SKIP = 0.2;
const OVERSHOOT = 1.2;
/** Lest a round polish a set that lacks rivals it needs, it ends at this fall in the gap, or after so many passes' worth. */
const MOST_GAIN = 0.05;
const ROUND_PASSES = 6;
/** A sweep only estimates the gap, so it aims at this share of the tolerance. */
const CAUTION = 0.7;
/** Sweeps converge at a rate set by C‖x‖². A fit has stalled when this many rounds, or scores, do not halve its gap. */
const PATIENCE = { rounds: 100, scores: 1e7 };
/** A fit with multiply-adds to `spare` goes on past its tolerance, as far as this. */
const FINEST = 1e-8;
/** What a score costs beyond its row's values, in multiply-adds. */
const SCORE_COST = 30;

type RivalInput = Pick<Input, 'x' | 'one' | 'norms' | 'cost' | 'loss' | 'answers' | 'tolerance'> & {
  /** The answers number the classes from 0. */
  readonly classes: number;
  readonly spare: number;
};

function solve(input: RivalInput, rows: LinearRows, job: Job) {
  const { x, answers, cost, loss, classes, tolerance, spare } = input;
  const random = createRandom(job.seed);
  // An empty row has no curvature, and with this little its step ends at the bound.
  const norms = input.norms.map((norm, i) => Math.max(norm, 1e-20 / cost[i]));
  const descent = rows.rivalDescent({ y: answers, cost, norms, loss }, OVERSHOOT);
  const closing = new Gap(sum(cost), spare ? FINEST : tolerance, job);
  const pass = x.rows * classes;
  let best: Float64Array[] | undefined;
  let scores = 0;
  let typical = 1 / DROP;

  function sweep(operation: Parameters<typeof descent.sweep>[0]) {
    const plan = { seed: random.below(2 ** 32), dropAbove: DROP * typical, skipBelow: SKIP * typical };
    const found = descent.sweep(operation, plan);
    scores += found.visits;
    typical = found.violation;
    return found;
  }

  const aim = () => (scores * (x.values.length / x.rows + SCORE_COST) < spare ? FINEST : tolerance);
  let stop: StopReason | undefined = closing.poll();
  let mark = { gap: 1, round: 0, scores };
  for (let round = 0; !stop; round++) {
    const goal = Math.max(CAUTION * aim(), MOST_GAIN * closing.gap) * closing.objective;
    const end = scores + ROUND_PASSES * pass;
    let found = sweep(round === 0 ? 'sweepAll' : 'sweepRivals');
    while (found.count > 0 && found.gap > goal && scores < end && !closing.poll())
      found = sweep('sweepRivals');
    found = sweep('measureRivals');
    const objective = descent.squaredNorm() / 2 + found.loss;
    closing.offerBound(objective - found.gap);
    if (objective < closing.objective) [closing.objective, best] = [objective, descent.weights()];
    stop = closing.gap <= aim() ? 'converged' : closing.poll();
    if (closing.gap < mark.gap / 2) mark = { gap: closing.gap, round, scores };
    const tired = scores - mark.scores > PATIENCE.scores && round - mark.round > PATIENCE.rounds;
    if (tired || !(found.violation > 0)) stop ??= 'stalled';
  }
  if (closing.gap <= tolerance) stop = 'converged';
  const ws = best ?? Array.from({ length: classes }, () => new Float64Array(x.columns + 1));
  return { ws, objective: closing.objective, gap: closing.gap, stop, steps: scores };
}

export const crammerSingerTask = defineTask(
  import.meta.url,
  'crammerSingerTask',
  async (input: RivalInput, job) => {
    const engine = await loadEngine(job.engine);
    const { rows, dispose } = engine.hold(input.x, input.one ? 1 : 0, 1, { rivals: input.classes });
    try {
      return { engine: (engine.host ?? engine).name, ...solve(input, rows, job) };
    } finally {
      dispose();
    }
  },
);
