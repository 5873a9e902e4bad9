/** Views of models and of what their fits report. */
import type { FitReport, Level, Model } from '@svmlab/core';
import { counted, some, whole } from '@svmlab/core/wording';
import { describeModel, type ModelSummary } from '@svmlab/model/forms';
import { facts, table, title, warnings, type Block } from './blocks.js';
import { figure, percent, seconds, setting, settings } from './format.js';

const shapes: Record<string, string> = {
  linear: 'Linear model',
  expansion: 'Kernel model',
  routed: 'Kernel model for each cluster',
  mapped: 'Linear model on mapped features',
};

const heading = ({ shape, task }: ModelSummary) => title(`${shapes[shape] ?? 'Model'}: ${task}`);

const ruleFacts = ({ task, threshold, abstain, coverage, probabilities }: ModelSummary) => ({
  threshold:
    threshold &&
    `${threshold.positive} from a ${probabilities ? 'probability' : 'score'} of ${figure(threshold.at)}`,
  'no answer':
    abstain &&
    `under a confidence of ${figure(abstain.below)}, for about ${percent(abstain.share)} of ordinary rows`,
  coverage:
    coverage &&
    `${percent(coverage.share)}, by ${task === 'regression' ? `intervals of ± ${figure(coverage.cut)}` : 'sets of labels'}`,
});

const modelFacts = (model: ModelSummary) => ({
  target: model.target,
  [model.task === 'multilabel' ? 'labels' : 'classes']: some(model.classes),
  columns:
    model.columns && some(model.columns.map(({ name, type }) => (type === 'text' ? `${name} (text)` : name))),
  features: model.features !== undefined && whole(model.features) + (model.scaled ? ', scaled' : ''),
  kernel: model.kernel && setting(model.kernel),
  'support vectors': model.supportVectors !== undefined && whole(model.supportVectors),
  clusters: model.clusters !== undefined && whole(model.clusters),
  calibration: model.calibration,
  ...ruleFacts(model),
});

const fitFacts = (report: FitReport, options: object) => ({
  solver: report.solver,
  options: settings(options),
  objective: figure(report.objective, 8),
  stop: `${report.stop} after ${counted(report.steps, 'step')}${report.gap === null ? '' : `, with a gap of ${figure(report.gap, 2)}`}`,
  time: `${seconds(report.seconds)} (${report.engine}, ${counted(report.threads, 'thread')})`,
});

export const levelsView = (levels: readonly Level[] = []): Block[] => [
  table(
    ['clusters', 'objective', 'support vectors', 'time'],
    levels.map((level) => [
      whole(level.clusters),
      figure(level.objective, 8),
      whole(level.supportVectors.length),
      seconds(level.seconds),
    ]),
    { left: 0 },
  ),
];

export const modelSummaryView = (summary: ModelSummary): Block[] => [
  heading(summary),
  facts(modelFacts(summary)),
];

export const reportView = (report: FitReport): Block[] => [
  title('Fit'),
  facts({
    ...fitFacts(report, report.options),
    'support vectors': report.supportVectors !== null && whole(report.supportVectors),
  }),
  ...levelsView(report.levels),
  ...warnings(report.warnings),
];

export function modelView(model: Model): Block[] {
  const { report } = model;
  const summary = describeModel(model);
  if (!report) return modelSummaryView(summary);
  const options = { ...report.options, ...(summary.kernel && { kernel: undefined }) };
  return [
    heading(summary),
    facts({ ...modelFacts(summary), ...fitFacts(report, options) }),
    ...levelsView(report.levels),
    ...warnings(report.warnings),
  ];
}
