/** Where a block solve begins: a feasible β, its gradient, and the precision to work in. */
import type { Job } from '@svmlab/core';
import { gather, largestMagnitude, range, where } from '@svmlab/core/numerics';
import { MOST_BLOCK_ROWS, type Precision } from '@svmlab/engine/workspaces';
import { overflow } from '@svmlab/kernels/products';
import { feasibleStart } from '../dual/feasible.js';
import { withGram } from '../dual/gram.js';
import { objectiveOf } from '../dual/optimality.js';
import type { DualProblem } from '../dual/problem.js';
import { progressReporter } from '../pacer.js';
import { createPace } from './newton/pace.js';
import { createNewton, dropFace } from './newton/ridge.js';
import type { State } from './state.js';
import { createStrategist } from './strategy.js';
import { catchUp, update } from './update.js';
import { createChooser } from './working-set.js';

/** What is known from an earlier solve of a nearby problem, or about a later one. */
export interface StartOptions {
  /** The gradient at the problem's start, which is then within the bounds. */
  readonly gradient?: Float64Array;
  readonly precision?: Precision;
  readonly finalTolerance?: number;
  /** The shares in which the free variables mend a wrong sum. */
  readonly sensitivities?: Float64Array;
}

const FLOAT32_EPSILON = 2 ** -24;
/**
 * Float32 does the whole solve if one rounding is well under the tolerance. Near the usual tolerance it is also worth
 * having for the long first part alone, whose gap is over 1.
 */
const mostRounding = (tolerance: number) => Math.max(tolerance / 4, Math.min(3 * tolerance, 0.003));

/** Gives `work` the starting state of a problem whose variables are in `engineOrder`. */
export function withState<T>(
  problem: DualProblem,
  job: Job,
  options: StartOptions,
  work: (state: State) => Promise<T>,
): Promise<T> {
  const { tolerance, linear, lower, upper } = problem;
  const { finalTolerance = tolerance } = options;
  return withGram(problem, job, async (gram) => {
    const feasible = feasibleStart(problem, options.sensitivities);
    if (!(gram.workspace.roundoff < 1e150)) throw overflow();
    const beta = options.gradient ? problem.start!.slice() : feasible;
    const gradient = (options.gradient ?? linear).slice();
    const all = range(beta.length);
    const widest = Math.max(largestMagnitude(lower), largestMagnitude(upper));
    const rounding = widest * gram.workspace.roundoff * FLOAT32_EPSILON;
    const precision = options.precision ?? (rounding < mostRounding(finalTolerance) ? 'float32' : 'float64');
    const point = { problem, beta, gradient };
    const state: State = {
      ...point,
      gram,
      job,
      finalTolerance,
      chooser: createChooser(point, Math.min(beta.length, MOST_BLOCK_ROWS)),
      strategist: createStrategist(),
      newton: createNewton(),
      report: progressReporter(job, tolerance, () => state.objective),
      accuracy: { precision, neglect: finalTolerance * 1e-3 },
      objective: 0,
      steps: 0,
      lastMoved: 0,
      lastBlock: new Int32Array(0),
      zigzagged: false,
      work: 0,
      pace: createPace(),
      nextCheck: { work: 1e9, gap: Infinity },
    };
    if (options.gradient) {
      const variables = where(all, (v) => feasible[v] !== beta[v]);
      state.pending = variables.length > 0 ? { variables, beta: gather(feasible, variables) } : undefined;
    } else await catchUp(state, all, all, new Float64Array(beta.length));
    state.objective = objectiveOf(problem, beta, gradient);
    try {
      return await work(state);
    } finally {
      dropFace(state.newton);
    }
  });
}

/** Both lists ascend. */
function includesAll(list: Int32Array, wanted: Int32Array): boolean {
  let found = 0;
  for (let k = 0; k < list.length && found < wanted.length; k++) if (list[k] === wanted[found]) found++;
  return found === wanted.length;
}

/** Makes the pending move, unless shrinking keeps all its variables `near`, where it costs less. True if it moved. */
export async function restoreSums(state: State, active: Int32Array, near?: Int32Array): Promise<boolean> {
  const { pending } = state;
  if (!pending || (near && includesAll(near, pending.variables))) return false;
  state.pending = undefined;
  await update(state, active, pending);
  return true;
}
