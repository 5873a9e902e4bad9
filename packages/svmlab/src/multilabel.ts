/** What the options of a fit mean when each row has a list of labels. */
import { toDataset, type Learner } from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { leanest } from '@svmlab/core/numerics';
import { createModel, type FittedSvmModel, type LinearData } from '@svmlab/model';
import { multilabel, type MultilabelOptions } from '@svmlab/workflow';
import { badOption, pick, type TrainOptions } from './options.js';

const refusals: Partial<Record<keyof TrainOptions, string>> = {
  start: 'cannot go on from a model, as their thresholds need rows that it has not seen',
  abstain: 'already leave a row with none when no label is likely',
  coverage: 'are a set already, with no promise of coverage',
  positive: 'have no positive class',
  stopAt: 'have no one error to stop at',
};

/**
 * A linear solver with a free intercept moves the rows to their medians, which leaves a table of flags very sparse. That can
 * cost more than the solve, so it is done here once for all the labels and folds.
 */
const movedOnce = (learner: Learner): Learner => ({
  ...learner,
  async fit(data, run) {
    const { findOrigin, interceptShift, moveTo } = await import('@svmlab/solvers-linear/fitting');
    const { x } = toDataset(data);
    const origin = findOrigin(x, undefined, true);
    const { x: moved } = moveTo(origin, { x, answers: new Float64Array() });
    const model = (await learner.fit({ ...data, x: leanest(moved) }, run)) as FittedSvmModel<LinearData>;
    const { weights, intercepts } = model.data;
    const restored = intercepts.map((b, c) => b - interceptShift(origin, weights.subarray(c * x.columns)));
    return createModel({ ...model.data, intercepts: restored }, model);
  },
});

/** Refuses what has no meaning, and gives what makes a solver's learner one of several labels. */
export function forLabelSets(options: TrainOptions): (learner: Learner) => Learner {
  for (const [name, fault] of Object.entries(refusals))
    if (options[name as keyof TrainOptions] !== undefined)
      throw badOption(`Several labels a row ${fault}. Leave ${named(name)} out.`);
  if (options.calibrate === 'isotonic')
    throw badOption(
      `Each of several labels always gets Platt's probabilities. Leave ${named('calibrate')} out.`,
    );
  const decisions = pick(options, {
    threshold: true,
    chooseThreshold: true,
    ordered: true,
  }) as MultilabelOptions;
  return (learner) => {
    if (learner.task === 'multilabel') return learner;
    const several = multilabel(learner, decisions);
    return learner.options?.intercept === 'free' && learner.options.bias !== false
      ? movedOnce(several)
      : several;
  };
}
