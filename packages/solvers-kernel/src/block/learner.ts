import type { ExpansionData, SvmLearner } from '@svmlab/model';
import { specs } from '../contracts/specs.js';
import { withLabelSets } from '../fit/labels.js';
import { kernelLearner } from '../fit/learner.js';
import { toSettings, type KernelOptions } from '../fit/options.js';
import { fitExactly } from '../pairs/solve.js';

/** The exact kernel SVM, by the block solver. Many classes are one against one. */
export function block(options: KernelOptions = {}): SvmLearner<ExpansionData> {
  const settings = toSettings(specs.block, options);
  return withLabelSets(kernelLearner('block', settings, fitExactly), settings);
}
