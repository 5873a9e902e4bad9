import { checkOptions, rules, SvmlabError, type Learner, type Rule } from '@svmlab/core';
import type { ExpansionData, FittedSvmModel, RoutedData } from '@svmlab/model';
import type { SvcOptions } from '@svmlab/solvers-kernel';
import { fitWith, kernelLearner, toSettings } from '@svmlab/solvers-kernel/toolkit';
import { defaultClusters, fitEarly } from './early.js';
import { dcsvmTask } from './multilevel.js';

export interface DcsvmOptions extends SvcOptions {
  /** How many clusters each level has, from the lowest up. The paper's are [256, 64, 16, 4]. Default: by size. */
  readonly levels?: readonly number[];
}

export interface DcsvmEarlyOptions extends SvcOptions {
  /** Default: 64, or one for each 1,000 rows if that is fewer. */
  readonly clusters?: number;
}

const clusterCount = rules.whole(1, 1024);
const levelsRule: Rule = [
  (value) => Array.isArray(value) && value.length <= 16 && value.every(clusterCount[0]),
  'a list of cluster counts from 1 to 1024, such as [64, 16]',
];

function classifierSettings(name: string, options: SvcOptions) {
  const settings = toSettings(name, options);
  if (settings.task === 'svc') return settings;
  throw new SvmlabError(
    'invalid-option',
    `${name} solves the task svc, not ${settings.task}. Use the solver block.`,
  );
}

/** The exact kernel SVM, warm-started from the solutions of its clusters. */
export function dcsvm({ levels, ...options }: DcsvmOptions = {}): Learner<FittedSvmModel<ExpansionData>> {
  const settings = {
    ...classifierSettings('dcsvm', options),
    ...checkOptions('dcsvm', { levels }, { levels: levelsRule }),
  };
  return kernelLearner('dcsvm', settings, fitWith(dcsvmTask, levels));
}

/** DC-SVM stopped at one level of clusters: far quicker to fit and to predict with, and close in accuracy. */
export function dcsvmEarly({ clusters, ...options }: DcsvmEarlyOptions = {}): Learner<
  FittedSvmModel<RoutedData | ExpansionData>
> {
  const settings = {
    ...classifierSettings('dcsvm-early', options),
    ...checkOptions('dcsvm-early', { clusters }, { clusters: clusterCount }),
  };
  return kernelLearner('dcsvm-early', settings, (fit) =>
    fitEarly(fit, clusters ?? defaultClusters(fit.training.x.rows)),
  );
}
