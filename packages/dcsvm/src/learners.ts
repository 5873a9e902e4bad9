import { SvmlabError } from '@svmlab/core';
import type { OptionsOf } from '@svmlab/core/specs';
import type { SvmLearner } from '@svmlab/model';
import type { SvcOptions } from '@svmlab/solvers-kernel';
import { kernelLearner, toSettings } from '@svmlab/solvers-kernel/fitting';
import { specs } from './contracts/specs.js';
import { defaultClusters, fitEarly, type DcsvmData } from './early.js';
import { fitExact } from './exact.js';

/** @interface */
export type DcsvmOptions = SvcOptions & OptionsOf<typeof specs.dcsvm.options>;
/** @interface */
export type DcsvmEarlyOptions = SvcOptions & OptionsOf<typeof specs.dcsvmEarly.options>;

/** The exact kernel SVM, warm-started from the solutions of its clusters. At a time limit it may give an early model. */
export function dcsvm(options: DcsvmOptions = {}): SvmLearner<DcsvmData> {
  const settings = toSettings(specs.dcsvm, options);
  return kernelLearner('dcsvm', settings, (fit) => fitExact(fit, settings.levels, settings.levelTolerance));
}

/** DC-SVM stopped at its last level of clusters: far quicker to fit and to predict with, and close in accuracy. */
export function dcsvmEarly(options: DcsvmEarlyOptions = {}): SvmLearner<DcsvmData> {
  const settings = toSettings(specs.dcsvmEarly, options);
  const { clusters, levels, levelTolerance, prediction } = settings;
  if (levels && (clusters !== undefined || levels.length === 0))
    throw new SvmlabError(
      'invalid-option',
      'dcsvm-early stops at the last of its levels. Give either clusters, or levels such as [256, 64].',
    );
  return kernelLearner('dcsvm-early', settings, (fit) =>
    fitEarly(fit, levels ?? [clusters ?? defaultClusters(fit)], { levelTolerance, prediction }),
  );
}
