import { checkOptions, SvmlabError, withJob, type Progress } from '@svmlab/core';
import { load, readBatches, save, type LoadedData } from '@svmlab/data-io';
import type { CrossValidation } from '@svmlab/workflow';
import { badOption, pick, trainRules, type TrainOptions } from '../options.js';
import { checkAhead, planFit } from '../plan.js';
import { crossValidate, fitPlan, streamTask, train, type TrainedModel } from '../train.js';
import { checkWritable, readOptionsOf } from './files.js';
import { choiceLines, choicesOf, modelJson, modelLines, type Choices } from './fit-report.js';
import type { FitFlags } from './flags.js';
import { foldLines, foldsName, test, testJson, testLines } from './scores.js';
import { onProgress, print, printJson, printSoon, warn, warningsSoFar, warnOfNew } from './terminal.js';
import { section } from './text.js';
import { readTest, readTrainingRows, type Part } from './training-data.js';

interface TrainFlags extends FitFlags {
  readonly start?: string;
  readonly stream?: boolean;
  readonly validation?: string;
  readonly targetError?: number;
  readonly checkEvery?: number;
}

interface Fitted {
  readonly choices: Choices;
  readonly model: TrainedModel;
  readonly fitSeconds: number;
  readonly options: TrainOptions;
  /** Absent for a stream. */
  readonly data?: Part;
  readonly test?: LoadedData;
}

/** Up to here, five more fits are over in a few seconds. */
const SMALL_TABLE_ROWS = 10_000;

/** The flags that are the library's options too, checked before any file is read. */
export async function optionsOf(flags: FitFlags): Promise<TrainOptions> {
  const given = pick({ ...flags, target: undefined, start: undefined, stopAt: undefined }, trainRules);
  const options = checkOptions<TrainOptions>('options', { ...given, onProgress }, trainRules);
  await withJob(pick(options, { timeLimit: true, seed: true, threads: true }), () => {});
  return options;
}

const wantsFolds = ({ folds, metric, group, ordered, holdout }: FitFlags) =>
  folds !== undefined ||
  metric !== undefined ||
  (holdout === undefined && (group !== undefined || !!ordered));

function checkTogether(flags: TrainFlags): void {
  const { validation, targetError, checkEvery, folds, stream, metric } = flags;
  if ((validation === undefined) !== (targetError === undefined) || (checkEvery && validation === undefined))
    throw badOption('To stop at a target error, give both --validation FILE and --target-error X.');
  if (folds === 1) throw badOption('--folds is 1. Cross-validation needs 2 or more.');
  if (stream && metric)
    throw badOption('--metric scores folds, and a stream has none. Leave it out, and use --test.');
  const [forTables] = Object.keys(readOptionsOf({ ...flags, rows: undefined, format: undefined }));
  if (stream && (forTables || (flags.format ?? 'libsvm') !== 'libsvm'))
    throw badOption(
      `--stream reads LIBSVM text, for which the option ${forTables ?? 'format'} is not. Leave one of them out.`,
    );
}

/** The options that are files: a model to go on from, and rows to watch the error on. */
async function withFiles(
  options: TrainOptions,
  like: Pick<LoadedData, 'source'>,
  flags: TrainFlags,
): Promise<TrainOptions> {
  const { start, validation, targetError: error = 0, checkEvery: every } = flags;
  return {
    ...options,
    ...(start !== undefined && { start: await load(start) }),
    ...(validation !== undefined && {
      stopAt: { data: await readTest(validation, like, flags), error, every },
    }),
  };
}

const secondsSince = (began: number) => (performance.now() - began) / 1000;

async function fitWhole(file: string, flags: TrainFlags, given: TrainOptions): Promise<Fitted> {
  await checkAhead(given);
  const { data, test } = await readTrainingRows(file, flags);
  const options = await withFiles(given, data, flags);
  const began = performance.now();
  const plan = await planFit(data, options);
  const choices = choicesOf(plan);
  if (!flags.json) printSoon(choiceLines(choices));
  const model = await fitPlan(plan, options);
  return { choices, model, fitSeconds: secondsSince(began), options, data, test };
}

async function fitStream(file: string, flags: TrainFlags, given: TrainOptions): Promise<Fitted> {
  await checkAhead({ solver: 'pegasos', ...given });
  const batches = await readBatches(file, { rows: flags.rows });
  const { source } = batches;
  warn(source.warnings);
  const test = flags.test === undefined ? undefined : await readTest(flags.test, batches, flags);
  const options = await withFiles(given, batches, flags);
  const choices = {
    ...streamTask(batches, options),
    source,
    rows: source.rows,
    scale: 'none',
    scaleTarget: false,
  } as const;
  if (!flags.json) printSoon(choiceLines(choices));
  const began = performance.now();
  const model = await train(batches, options);
  return { choices, model, fitSeconds: secondsSince(began), options, test };
}

async function scoreFolds(
  { data, test, model, options }: Fitted,
  flags: TrainFlags,
): Promise<CrossValidation | undefined> {
  if (!data) return undefined;
  const asked = wantsFolds(flags) || (!test && flags.positive !== undefined);
  const small = data.x.kind === 'table' && data.x.rows <= SMALL_TABLE_ROWS;
  if (!asked && (test || !small || model.task === 'one-class' || model.report.stop === 'time-limit'))
    return undefined;
  try {
    const result = await crossValidate(data, {
      ...options,
      ...pick(flags, { folds: true, ordered: true, metric: true, positive: true }),
      groups: data.groups,
      start: undefined,
      onProgress: (progress: Progress) =>
        progress.warning ? warnOfNew([progress.warning]) : onProgress(progress),
    });
    warnOfNew(result.warnings);
    return result;
  } catch (error) {
    // Nobody asked for this score, so too few rows for it are no reason to fail.
    if (asked || !(error instanceof SvmlabError)) throw error;
    warn([`The model has no cross-validated score. ${error.message}`]);
    return undefined;
  }
}

export const testSource = ({ test }: FitFlags) => (test === undefined ? 'held out of the fit' : `of ${test}`);

export async function trainCommand(file: string, flags: TrainFlags): Promise<void> {
  const { output, json } = flags;
  const say = json ? () => {} : print;
  checkTogether(flags);
  checkWritable(output, [file, flags.test, flags.validation, flags.weightsFile]);
  const fitted = await (flags.stream ? fitStream : fitWhole)(file, flags, await optionsOf(flags));
  const { choices, model, fitSeconds } = fitted;
  warn(model.report.warnings);
  // Before the scores, so that neither their failure nor Ctrl-C can cost the fit.
  if (output !== undefined) await save(model, output);
  say([...modelLines(model, fitSeconds), ...section('Saved', output)]);

  const folds = await scoreFolds(fitted, flags);
  if (folds) say(foldLines(folds, foldsName(flags)));
  const tested = fitted.test && (await test(model, fitted.test, flags));
  if (tested) say(testLines(tested, testSource(flags)));
  if (!folds && !tested && fitted.data && model.task !== 'one-class')
    say(section('Score', 'not measured: add --test FILE, --holdout 0.25 or --folds 5'));
  if (!json) return;
  printJson({
    ...modelJson(choices, model, fitSeconds),
    ...(tested && testJson(tested)),
    ...(folds && { crossValidation: { ...folds, predictions: undefined, warnings: undefined } }),
    warnings: warningsSoFar(),
  });
}
