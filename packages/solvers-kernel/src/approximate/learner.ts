/** What the approximate learners share: a report that claims no more than was confirmed. */
import { groupBy, range, where } from '@svmlab/core/numerics';
import type { SolverSpec } from '@svmlab/core/specs';
import type { ExpansionData, SvmLearner } from '@svmlab/model';
import { blockTask } from '../block/task.js';
import { fitWith, kernelLearner, type Fitted } from '../fit/learner.js';
import type { Fit } from '../fit/solve-outputs.js';
import type { KernelSettings, SvcOptions } from '../fit/options.js';
import type { Training } from '../fit/training.js';

export type ApproximateOptions = Omit<SvcOptions, 'task'>;
export type ApproximateLearner = SvmLearner<ExpansionData>;

/** A summary may say `converged` only of the whole problem. Any other fit reports no gap. */
export function approximateLearner(
  { name, options }: SolverSpec,
  settings: KernelSettings,
  solve: (fit: Fit) => Promise<Fitted<ExpansionData>>,
): ApproximateLearner {
  // Every fit is given a tolerance, but some methods have no use for one.
  const used = Object.entries(settings).filter(([key]) => key !== 'tolerance' || options.tolerance);
  return kernelLearner(name, settings, solve, { shown: Object.fromEntries(used), approximates: 'whole' });
}

/** The exact SVM under other weights, where 0 drops a row. It is the optimum that was asked for only if none changed. */
export async function fitReweighted(fit: Fit, weights: Float64Array): Promise<Fitted<ExpansionData>> {
  const { training } = fit;
  const whole = weights.every((weight, row) => weight === training.weights[row]);
  const fitted = await fitWith(blockTask)({ ...fit, training: { ...training, weights } });
  return { ...fitted, stop: whole ? 'converged' : 'budget' };
}

/** The rows of each class that have any weight, ascending. */
export function rowsByClass({ answers, weights }: Training): Int32Array[] {
  const weighted = where(range(answers.length), (row) => weights[row] > 0);
  return groupBy(weighted, (row) => answers[row]);
}
