/** The winner's own fit: on all the rows, or on as many as there is time for. */
import { type FitRun, type FittedModel } from '@svmlab/core';
import { isPrecomputed } from '@svmlab/core/kernel-traits';
import { counted, whole } from '@svmlab/core/wording';
import { sample, type Cell } from '@svmlab/workflow';
import type { CellOptions } from '../options.js';
import type { Plan } from '../plan.js';
import { learns } from '../task.js';

/** After an abort the fit is planned to take this many seconds, and is cut short at so many times the plan. */
const GRACE = { seconds: 2, overrun: 3 };
/** A search's fits start from each other and stop sooner, so a fit by itself takes this many times as long. */
const ALONE = 2;

export interface Refit {
  readonly model: FittedModel;
  readonly warnings: readonly string[];
}

const secondsPerFit = ({ seconds, scores }: Cell<CellOptions>) => (ALONE * seconds) / scores.length;

/** A finished fit on some of the rows is a better model than an unfinished one on all. Time goes as the rows squared. */
async function fitWithin(plan: Plan, best: Cell<CellOptions>, seconds: number, run: FitRun): Promise<Refit> {
  const { data, task } = plan;
  const rows = Math.ceil(best.rows * Math.max(1.25, Math.sqrt(seconds / secondsPerFit(best))));
  const learner = plan.learner(best.parameters);
  // The columns of a precomputed kernel are rows too.
  if (!(rows < 0.95 * data.x.rows) || isPrecomputed(plan.kernel))
    return { model: await learner.fit(data, run), warnings: [] };
  const some = sample(data, { rows, seed: run.seed, stratify: learns[task] === 'classification' });
  return {
    model: await learner.fit(some, run),
    warnings: [
      `There was time to fit the winner to only ${whole(rows)} of the ${counted(data.x.rows, 'row')}. Give its options to train for a model of them all.`,
    ],
  };
}

/** After an abort, before or during the fit, it still gives a model. */
export async function refit(plan: Plan, best: Cell<CellOptions>, run: FitRun): Promise<Refit> {
  const { signal, timeLimit = Infinity } = run;
  try {
    if (!signal?.aborted) return await fitWithin(plan, best, timeLimit, run);
  } catch (error) {
    if (!signal?.aborted) throw error;
  }
  const limit = GRACE.overrun * Math.max(GRACE.seconds, secondsPerFit(best));
  return fitWithin(plan, best, GRACE.seconds, { ...run, signal: undefined, timeLimit: limit });
}
