/** What the options of a fit mean when each row has a list of labels. */
import type { Learner } from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { multilabel, type MultilabelOptions } from '@svmlab/workflow';
import { badOption, pick, type TrainOptions } from './options.js';

const refusals: Partial<Record<keyof TrainOptions, string>> = {
  start: 'cannot go on from a model, as their thresholds need rows that it has not seen',
  abstain: 'already leave a row with none when no label is likely',
  coverage: 'are a set already, with no promise of coverage',
  positive: 'have no positive class',
  stopAt: 'have no one error to stop at',
};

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
  return (learner) => (learner.task === 'multilabel' ? learner : multilabel(learner, decisions));
}
