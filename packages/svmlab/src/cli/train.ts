import { SvmlabError, type Progress } from '@svmlab/core';
import { isPrecomputed } from '@svmlab/core/kernel-traits';
import { whole } from '@svmlab/core/wording';
import { load, readBatches, save, type LoadedData, type LoadedModel, type Source } from '@svmlab/data-io';
import type { CrossValidation, Division } from '@svmlab/workflow';
import { badOption, pick, trialOptions, type TrainOptions } from '../options.js';
import { checkAhead } from '../choose-solver.js';
import { planFit } from '../plan.js';
import { crossValidate, fitPlan, streamTask, train, type TrainedModel } from '../train.js';
import { readTest } from './inputs.js';
import { checkScoring, checkTogether, optionsOf, wantsFolds, type TrainFlags } from './fit-checks.js';
import { choicesOf, modelJson, modelLines, type Choices } from './fit-report.js';
import { openReport } from './report.js';
import { foldLines, test, testJson, testLines, testSource } from './scores.js';
import { onProgress, printJson, unwarned, warn, warnOfNew } from './terminal.js';
import { percent, section } from './text.js';
import { dependenceOf, readTrainingRows } from './training-data.js';

type Given = TrainOptions & { readonly start?: LoadedModel };

interface Fitted {
  readonly choices: Choices;
  readonly model: TrainedModel;
  readonly fitSeconds: number;
  readonly options: TrainOptions;
  /** Absent for a stream. */
  readonly data?: LoadedData;
  readonly test?: LoadedData;
  readonly division?: Division;
}

type Begin = (choices: Choices) => void;

/** Up to here, five more fits are over in a few seconds. */
const SMALL_TABLE_ROWS = 10_000;

/** Adds the rows to watch the error on. */
async function withValidation(
  options: TrainOptions,
  like: Pick<LoadedData, 'source'>,
  flags: TrainFlags,
): Promise<TrainOptions> {
  const { validation, targetError: error = 0, checkEvery: every } = flags;
  if (validation === undefined) return options;
  return { ...options, stopAt: { data: await readTest(validation, like, flags), error, every } };
}

/** A file that never uses index 0 must still leave room for it, if the earlier model's file did. */
const likeStart = (start?: LoadedModel) =>
  start?.layout.firstIndex === 0 ? ({ firstIndex: 0 } as const) : undefined;

function checkSameIndices({ name, layout }: Source, start?: LoadedModel): void {
  if (layout.firstIndex === 0 && start?.layout.firstIndex === 1)
    throw badOption(
      `${name} counts its features from 0, and the file of the --start model counted from 1. Number them alike.`,
    );
}

const secondsSince = (began: number) => (performance.now() - began) / 1000;

async function fitWhole(file: string, flags: TrainFlags, given: Given, begin: Begin): Promise<Fitted> {
  await checkAhead(given);
  const { target = given.start?.layout.target?.name, kernel } = flags;
  const like = isPrecomputed({ name: kernel }) ? undefined : likeStart(given.start);
  const { data, test, division } = await readTrainingRows(file, { ...flags, target }, like);
  checkSameIndices(data.source, given.start);
  const options = await withValidation(given, data, flags);
  const began = performance.now();
  const plan = await planFit(data, options);
  await checkScoring(plan, flags);
  const choices = choicesOf(plan);
  begin(choices);
  const model = await fitPlan(plan, options);
  return { choices, model, fitSeconds: secondsSince(began), options, data, test, division };
}

async function fitStream(file: string, flags: TrainFlags, given: Given, begin: Begin): Promise<Fitted> {
  await checkAhead({ solver: 'pegasos', ...given });
  const batches = await readBatches(file, { rows: flags.rows, like: likeStart(given.start) });
  const { source } = batches;
  warn(source.warnings);
  checkSameIndices(source, given.start);
  const test =
    flags.test === undefined ? undefined : await readTest(flags.test, batches, flags, flags.testLabels);
  const options = await withValidation(given, batches, flags);
  const choices = {
    ...streamTask(batches, options),
    source,
    rows: source.rows,
    scale: 'none',
    scaleTarget: false,
  } as const;
  begin(choices);
  const began = performance.now();
  const model = await train(batches, options);
  return { choices, model, fitSeconds: secondsSince(began), options, test };
}

async function scoreFolds(
  { data, test, model, options }: Fitted,
  flags: TrainFlags,
): Promise<CrossValidation | undefined> {
  if (!data) return undefined;
  const asked = wantsFolds(flags);
  const small = data.x.kind === 'table' && data.x.rows <= SMALL_TABLE_ROWS;
  if (!asked && (test || !small || model.task === 'one-class' || model.report.stop === 'time-limit'))
    return undefined;
  try {
    const result = await crossValidate(data, {
      ...options,
      ...pick(flags, trialOptions),
      ...dependenceOf(data, flags),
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

async function score(fitted: Fitted, flags: TrainFlags, say: (lines: string[]) => void) {
  const { model, data } = fitted;
  const { engine, threads } = flags;
  let flagged: number | undefined;
  if (data && model.task === 'one-class') {
    const count = (await model.predictBatch(data.x, { engine, threads })).filter(
      (label) => label === -1,
    ).length;
    flagged = count / data.x.rows;
    say(
      section(
        'Flagged',
        `${percent(flagged)} of the training rows are outliers: ${whole(count)} of ${whole(data.x.rows)} (--nu)`,
      ),
    );
  }
  const folds = await scoreFolds(fitted, flags);
  if (folds) say(foldLines(folds, model.task, flags.group));
  const tested = fitted.test && (await test(model, fitted.test, flags));
  if (tested) say(testLines(tested, testSource(flags), fitted.division));
  if (!folds && !tested && data && model.task !== 'one-class')
    say(section('Score', 'not measured: add --test FILE, --holdout 0.25 or --folds 5'));
  return { folds, tested, flagged };
}

export async function trainCommand(file: string, flags: TrainFlags): Promise<void> {
  const { output, json } = flags;
  const report = openReport('train', file, flags, [flags.test, flags.validation, flags.weightsFile]);
  const { say } = report;
  checkTogether(flags);
  const given = {
    ...optionsOf('train', flags),
    start: flags.start === undefined ? undefined : await load(flags.start),
  };
  const fitted = await (flags.stream ? fitStream : fitWhole)(file, flags, given, report.begin);
  const { choices, model, fitSeconds } = fitted;
  warn(model.report.warnings);
  // Before the scores, so that neither their failure nor Ctrl-C can cost the fit.
  if (output !== undefined) await save(model, output);
  say([...modelLines(model, fitSeconds), ...section('Saved', output)]);

  const { folds, tested, flagged } = await score(fitted, flags, say).finally(report.close);
  await report.write(choices, { model, data: fitted.data, test: fitted.test, scores: tested?.scores, folds });
  if (!json) return;
  printJson({
    ...modelJson(choices, model, fitSeconds),
    flagged,
    ...(tested && testJson(tested)),
    ...(folds && { crossValidation: { ...unwarned(folds), predictions: undefined } }),
  });
}
