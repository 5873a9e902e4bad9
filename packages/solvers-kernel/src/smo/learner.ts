import type { ExpansionData, SvmLearner } from '@svmlab/model';
import { specs } from '../contracts/specs.js';
import { toSettings, type ByTask } from '../fit/options.js';
import { fitWith, kernelLearner } from '../fit/learner.js';

export type SmoOptions = ByTask<typeof specs.smo.options>;

/** The exact kernel SVM, two variables at a time. It finds what `block` finds, more slowly. */
export function smo(options: SmoOptions = {}): SvmLearner<ExpansionData> {
  const settings = toSettings(specs.smo, options);
  return kernelLearner('smo', settings, async (fit) => {
    const { smoTask } = await import('./solver.js');
    return fitWith(smoTask, settings.steps)(fit);
  });
}
