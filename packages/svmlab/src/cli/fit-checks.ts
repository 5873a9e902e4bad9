/** What can be found wrong with the flags of a fit before it starts. */
import { checkOptions, rules } from '@svmlab/core';
import { badOption, pick, trainOptions, type TrainOptions } from '../options.js';
import type { Plan } from '../plan.js';
import { goalOf } from '../task.js';
import { readOptionsOf } from './inputs.js';
import type { FitFlags } from './flags.js';
import { onProgress } from './terminal.js';
import { flagName } from './values.js';

export interface TrainFlags extends FitFlags {
  readonly start?: string;
  readonly stream?: boolean;
  readonly validation?: string;
  readonly targetError?: number;
  readonly checkEvery?: number;
}

/** The flags that are the library's options too, checked before any file is read. */
export function optionsOf(command: string, flags: FitFlags): TrainOptions {
  const given = pick(
    {
      ...flags,
      target: undefined,
      targets: undefined,
      labelSeparator: undefined,
      text: undefined,
      start: undefined,
      stopAt: undefined,
    },
    trainOptions,
  );
  return checkOptions<TrainOptions>(command, { ...given, onProgress }, trainOptions);
}

export const wantsFolds = ({ folds, metric, positive, group, ordered, holdout, test }: FitFlags) =>
  folds !== undefined ||
  (holdout === undefined &&
    (group !== undefined || !!ordered || (test === undefined && (metric ?? positive) !== undefined)));

export function checkTogether(flags: TrainFlags): void {
  const { validation, targetError, checkEvery, folds, stream, metric } = flags;
  if ((validation === undefined) !== (targetError === undefined) || (checkEvery && validation === undefined))
    throw badOption('To stop at a target error, give both --validation FILE and --target-error X.');
  if (folds === 1) throw badOption('--folds is 1. Cross-validation needs 2 or more.');
  if (metric && (stream || !wantsFolds(flags)))
    throw badOption(
      '--metric is for folds, and a test is scored by every measure. Leave it out, or add --folds 5.',
    );
  const [forTables] = Object.keys(readOptionsOf({ ...flags, rows: undefined, format: undefined }));
  if (stream && (forTables || (flags.format ?? 'libsvm') !== 'libsvm'))
    throw badOption(
      `--stream reads only LIBSVM text, and the option ${flagName(forTables ?? 'format')} is for other files. Leave one of them out.`,
    );
}

/** A misspelt metric or class is refused before the fit, and not when its scores are due. */
export async function checkScoring(
  plan: Plan,
  { metric, positive, calibrate, loss, solver }: FitFlags,
): Promise<void> {
  if (metric === undefined && positive === undefined) return;
  const { data, task, multilabel } = plan;
  const { classificationScores } = await import('@svmlab/workflow');
  const known = Object.keys((await import('@svmlab/workflow/trials')).metricsFor[goalOf(plan)]);
  if (metric !== undefined) checkOptions(task, { metric }, { metric: rules.oneOf(...known) });
  if (metric === 'log-loss' && !calibrate && loss !== 'logistic' && (loss || solver !== 'newton'))
    throw badOption('The metric log-loss needs probabilities. Add --calibrate platt.');
  if (positive === undefined || task === 'one-class') return;
  if (multilabel) throw badOption('A model of several labels has no positive class. Leave --positive out.');
  if (goalOf(plan) === 'regression')
    throw badOption('A regression has no positive class. Leave --positive out.');
  classificationScores(data.y!, data.y!, { positive });
}
