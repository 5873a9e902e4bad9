/** What `train` and `tune` say of their data, their choices and their model. */
import type { Kernel } from '@svmlab/core';
import { isLinearKernel, ofChiSquared } from '@svmlab/core/kernel-traits';
import { counted, some, whole } from '@svmlab/core/wording';
import type { Source } from '@svmlab/data-io';
import { pipelineOf } from '@svmlab/model';
import { describeModel } from '@svmlab/model/forms';
import { columnWeights, keptFeatures, type ColumnWeight } from '@svmlab/workflow/advice';
import type { TaskName } from '../options.js';
import type { Plan } from '../plan.js';
import type { TaskChoice } from '../task.js';
import type { TrainedModel } from '../train.js';
import { ruleLinesOf } from './decision-lines.js';
import { figure, seconds, section, settings } from './text.js';

export interface Choices extends TaskChoice, Pick<Plan, 'scale' | 'scaleTarget'> {
  readonly source: Source;
  /** Those that are fitted. */
  readonly rows: number;
  /** The model's columns are not centred. */
  readonly keepsSigns?: boolean;
}

export function choicesOf({ task, reason, multilabel, scale, scaleTarget, data, kernel }: Plan): Choices {
  const keepsSigns = ofChiSquared(kernel) || (task === 'one-class' && isLinearKernel(kernel));
  return {
    task,
    reason,
    multilabel,
    scale,
    scaleTarget,
    keepsSigns,
    source: data.source!,
    rows: data.x.rows,
  };
}

const taskWords: Record<TaskName, string> = {
  svc: 'classification',
  'nu-svc': 'classification',
  svr: 'regression',
  'nu-svr': 'regression',
  'one-class': 'outlier detection',
};

const scaleWords = { none: 'not scaled', standard: 'standardised', minmax: 'scaled by their range' };

export function choiceLines({
  source,
  rows,
  task,
  reason,
  multilabel,
  scale,
  scaleTarget,
  keepsSigns,
}: Choices): string[] {
  const scaled = keepsSigns && scale === 'standard' ? 'divided by their spread' : scaleWords[scale];
  const { columns, target } = source.layout;
  const texts = columns?.filter(({ text }) => text).map(({ name }) => name) ?? [];
  const size = rows < source.rows ? `${whole(rows)} of ${counted(source.rows, 'row')}` : counted(rows, 'row');
  const other =
    task === 'svr'
      ? '--task svc classifies'
      : target?.type === 'text'
        ? '--task changes it'
        : '--task svr regresses';
  return [
    ...section(
      'Data',
      `${source.name}: ${size}, ${counted(source.features, columns ? 'column' : 'feature')}`,
    ),
    ...section(
      'Task',
      multilabel
        ? `several labels a row, as ${reason}`
        : `${taskWords[task]} (${task})${reason ? `, as ${reason} (${other})` : ''}`,
    ),
    ...section(
      'Prepared',
      texts.length > 0 &&
        `${some(texts, MOST_NAMED)} read as text: TF-IDF of words, pairs of words and pieces of words`,
      texts.length !== columns?.length &&
        `${texts.length > 0 ? 'other ' : ''}columns ${columns ? 'imputed, encoded and ' : ''}${scaled} (--scale)`,
      scaleTarget &&
        'target standardised, so C and epsilon are in its standard deviations (--no-scale-target)',
    ),
  ];
}

export function kernelText({ name, ...parameters }: Kernel): string {
  return [`${name} kernel`, settings(parameters)].filter(Boolean).join(', ');
}

const stopWords = {
  converged: 'converged',
  'time-limit': 'met the time limit',
  budget: 'took its steps',
  stalled: 'stalled',
};

const partWords = { trend: 'trend', year: 'time of year', week: 'weekday', day: 'time of day' };

/** What each date became, which is known only after the fit. */
function dateLines(model: TrainedModel): string[] {
  const dates = pipelineOf(model)?.columns?.filter((column) => column.type === 'date') ?? [];
  const unused = `not used, as ${model.task === 'one-class' ? 'there is no target for it to explain' : 'it explains nothing more than the other columns'}`;
  const lines = dates.map(
    ({ name, parts }) =>
      parts && `${name}: ${parts.map((part) => partWords[part]).join(', ') || unused} (--no-calendar)`,
  );
  return section('Dates', ...lines);
}

const MOST_NAMED = 5;

function learnedLines(model: TrainedModel): string[] {
  const columns = columnWeights(model) ?? [];
  const names = (test: (column: ColumnWeight) => boolean) => columns.filter(test).map(({ name }) => name);
  const long = names(({ compressed }) => compressed);
  const idle = names(({ weight }) => weight === 0);
  const used = names(({ weight }) => weight > 0);
  return section(
    'Learned',
    long.length > 0 && `long tails drawn in: ${some(long, MOST_NAMED)} (--no-compress-tails)`,
    pipelineOf(model)?.targetTail &&
      'the target is fitted as a logarithm, and predicted in its own units (--no-compress-target)',
    !!model.report.options.weighColumns &&
      `columns by weight: ${some(used, MOST_NAMED)}${idle.length > 0 ? `; ${whole(idle.length)} left out` : ''} (explain lists them; --no-weigh-columns)`,
  );
}

/** What the L1 penalty left. A matrix's features have only numbers, which `explain` gives as they are in the file. */
function keptLines(model: TrainedModel): string[] {
  const { penalty, kernel } = model.report.options;
  if (penalty !== 'l1' || kernel) return [];
  const { kept, features } = keptFeatures(model);
  const names = pipelineOf(model)?.columns && kept.length > 0 ? `: ${some(kept, MOST_NAMED)}` : '';
  const hint = kept.length > 0 ? 'explain lists them; a smaller -C keeps fewer' : 'a larger -C keeps some';
  return section('Kept', `${whole(kept.length)} of ${counted(features, 'feature')}${names} (${hint})`);
}

export function modelLines(fitted: TrainedModel, fitSeconds: number): string[] {
  const { report, classes } = fitted;
  const { solver, engine, threads, objective, gap, stop, steps, supportVectors, options } = report;
  const { kernel, C, lambda, nu, epsilon, loss, penalty, bias, classWeights, calibration } = options;
  const model = [
    kernel ? kernelText(kernel as Kernel) : 'linear',
    settings({ C, lambda, nu, epsilon, loss, penalty, 'class weights': classWeights }),
    bias === false && 'no bias',
    calibration && `${(calibration as { method: string }).method} probabilities`,
  ];
  const outcome = [
    `objective ${figure(objective, 8)}`,
    gap !== null && `gap ${figure(gap, 2)}`,
    supportVectors === null ? counted(steps, 'step') : counted(supportVectors, 'support vector'),
  ];
  return [
    ...dateLines(fitted),
    ...learnedLines(fitted),
    ...section(
      'Model',
      model.filter(Boolean).join(', '),
      classes.length > 0 && `${fitted.task === 'multilabel' ? 'labels' : 'classes'} ${some(classes)}`,
    ),
    ...ruleLinesOf(fitted),
    ...keptLines(fitted),
    ...section(
      'Fit',
      `${solver} ${stopWords[stop]} in ${seconds(fitSeconds)} (${engine} engine, ${counted(threads, 'thread')})`,
      outcome.filter(Boolean).join(', '),
    ),
  ];
}

export function modelJson(
  { source, rows, task, multilabel }: Choices,
  model: TrainedModel,
  fitSeconds: number,
): object {
  const { report, classes } = model;
  const { threshold, abstain, coverage } = describeModel(model);
  const { solver, engine, threads, objective, gap, stop, steps, supportVectors, options } = report;
  return {
    rows,
    features: source.features,
    classes: classes.length,
    labels: classes,
    task,
    multilabel,
    solver,
    engine,
    threads,
    fitSeconds,
    objective,
    gap,
    stop,
    steps,
    supportVectors,
    options,
    ...((threshold ?? abstain ?? coverage) && { rule: { threshold, abstain, coverage } }),
  };
}
