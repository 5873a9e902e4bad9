/** Chooses the figures that suit a task, and works out what they need. */
import { createRandom, subset, SvmlabError, type Run } from '@svmlab/core';
import { counted } from '@svmlab/core/wording';
import type { LoadedData } from '@svmlab/data-io';
import { pipelineOf, type FittedSvmModel } from '@svmlab/model';
import { hasText } from '@svmlab/model/encoding';
import * as viz from '@svmlab/viz';
import {
  evaluateModel,
  linearWeights,
  partialDependence,
  permutationImportance,
  rankAnomalies,
  topWords,
  type CrossValidation,
  type Evaluation,
} from '@svmlab/workflow';
import type { EvaluateOptions } from '../assess.js';
import type { Tuning } from '../tune.js';
import { anomaliesAsInFiles, asIndex, indexShift, renumbered } from './file-numbers.js';
import { onProgress, reworded } from './terminal.js';

export interface Findings {
  /** Absent after an interrupted search. */
  readonly model?: FittedSvmModel;
  /** The rows that were fitted. Absent for a stream. */
  readonly data?: LoadedData;
  readonly test?: LoadedData;
  /** Of `test`. */
  readonly scores?: Evaluation;
  readonly folds?: CrossValidation;
  readonly tuning?: Tuning;
  readonly flags: EvaluateOptions;
}

type Drawing = () => viz.Figure | Promise<viz.Figure>;

/** So that the report of a large fit takes seconds. */
const MOST = { scoredRows: 5000, shuffledRows: 1000, shuffledColumns: 60, variedRows: 200, curves: 8 };

const some = (data: LoadedData, rows: number) => subset(data, createRandom(0).sample(data.x.rows, rows));

const runOf = ({ engine, threads }: EvaluateOptions): Run => ({ engine, threads });

/** In the place of a figure, the reason for a note. */
const leftOut = (message: string) => (): never => {
  throw new SvmlabError('unavailable', message);
};

async function scoreDrawings(
  model: FittedSvmModel,
  rows: LoadedData,
  findings: Findings,
): Promise<Drawing[]> {
  const { data, test, folds, flags } = findings;
  const on = (title: string) => ({ title: `${title}, on the ${test ? 'test' : 'training'} rows` });
  const run = runOf(flags);
  const crossValidated = !test && folds;
  if (model.task === 'regression')
    return [
      () =>
        crossValidated
          ? viz.plotResiduals(folds, data!)
          : viz.plotResiduals(model, rows, on('Residuals'), run),
    ];

  const sample = some(rows, MOST.scoredRows);
  const scores = findings.scores ?? (await evaluateModel(model, sample, { positive: flags.positive }, run));
  if (scores.task === 'multilabel')
    return [
      () => (crossValidated ? viz.plotLabels(folds) : viz.plotLabels(scores, on('Recall and precision'))),
    ];
  const labelled = scores.task === 'one-class' ? scores.labelled : scores.task === 'classification' && scores;
  if (!labelled) return [leftOut('the figures of scores, as the rows are not labelled 1 and -1.')];
  const ranked: Evaluation[] = labelled.roc ? [scores] : [];
  if (!labelled.roc && model.classes.length <= MOST.curves) {
    const present = new Set(Array.from(sample.y!));
    for (const positive of model.classes)
      if (present.size > 1 && present.has(positive))
        ranked.push(await evaluateModel(model, sample, { positive }, run));
  }
  const positive = labelled.positive ?? undefined;
  const whyNoCurves =
    model.classes.length > MOST.curves
      ? `there are more than ${MOST.curves} classes`
      : 'they need rows of two classes';
  return [
    () => (crossValidated ? viz.plotConfusion(folds) : viz.plotConfusion(scores, on('Confusion matrix'))),
    ranked.length === 0 && leftOut(`the ROC and precision-recall curves, as ${whyNoCurves}.`),
    ranked.length > 0 && (() => viz.plotRoc(ranked, on('ROC curve'))),
    ranked.length > 0 && (() => viz.plotPrecisionRecall(ranked, on('Precision and recall'))),
    labelled.logLoss !== undefined &&
      (() => viz.plotReliability(model, rows, { ...on('Reliability'), positive }, run)),
  ].filter((drawing) => drawing !== false);
}

async function drawImportance(
  model: FittedSvmModel,
  rows: LoadedData | undefined,
  { test, flags }: Findings,
) {
  const shift = rows && indexShift(rows.source);
  try {
    const weights = linearWeights(model);
    return viz.plotImportance({ ...weights, features: weights.features.map((name) => asIndex(name, shift)) });
  } catch (error) {
    if (!(error instanceof SvmlabError) || !rows?.y) throw error;
  }
  if (rows.source.features > MOST.shuffledColumns)
    throw new SvmlabError(
      'too-large',
      `Feature importance: ${counted(rows.source.features, 'feature')} are slow to shuffle. Use svmlab explain.`,
    );
  const sample = some(rows, MOST.shuffledRows);
  const importances = await permutationImportance(
    model,
    sample,
    { repeats: 3 },
    { ...runOf(flags), seed: flags.seed, onProgress },
  );
  return viz.plotImportance(
    { ...importances, columns: renumbered(importances.columns, shift) },
    {
      title: `Feature importance, on ${counted(sample.x.rows, test ? 'test row' : 'training row')}`,
    },
  );
}

/** What the model has learned, and for a one-class model the rows that it finds oddest. */
function learningDrawings(
  model: FittedSvmModel,
  rows: LoadedData | undefined,
  findings: Findings,
): Drawing[] {
  const { data, test, flags } = findings;
  const run = { ...runOf(flags), seed: flags.seed, onProgress };
  const kind = test ? 'test' : 'training';
  const words = topWords(model);
  const hasOnlyText = pipelineOf(model)?.columns?.every(({ type }) => type === 'text');
  const drawAnomalies = async (all: LoadedData) => {
    const found = await rankAnomalies(model, all, { usual: test && data }, run);
    const title = `The most anomalous ${kind} rows, numbered from 1 among those`;
    return viz.plotAnomalies(anomaliesAsInFiles(found, indexShift(all.source)), { title });
  };
  const drawDependence = async (all: LoadedData) => {
    const found = await partialDependence(
      model,
      some(all, MOST.variedRows),
      { positive: flags.positive },
      run,
    );
    const title = `Partial dependence, on the ${kind} rows`;
    return viz.plotDependence(
      { ...found, columns: renumbered(found.columns, indexShift(all.source)) },
      { title },
    );
  };
  return [
    words && (() => viz.plotWords(words)),
    model.task !== 'one-class' && !hasOnlyText && (() => drawImportance(model, rows, findings)),
    model.task === 'one-class' && rows && (() => drawAnomalies(rows)),
    rows && rows.source.features <= MOST.shuffledColumns && !hasOnlyText && (() => drawDependence(rows)),
  ].filter((drawing) => !!drawing);
}

/** A figure that this model or data cannot give becomes a note, since the others are still worth having. */
export async function reportFigures(findings: Findings): Promise<{ figures: viz.Figure[]; notes: string[] }> {
  const { model, data, test, tuning, flags } = findings;
  const drawings: Drawing[] = tuning ? [() => viz.plotSearch(tuning)] : [];
  const notes: string[] = [];
  if (model) {
    const rows = test ?? data;
    if (rows) drawings.push(...(await scoreDrawings(model, rows, findings)));
    else drawings.push(leftOut('the figures that need rows, as a stream keeps none. Add --test FILE.'));
    if (rows && model.task !== 'regression' && model.task !== 'multilabel' && !hasText(rows.x))
      drawings.push(() => viz.plotBoundary(model, data ?? rows, {}, runOf(flags)));
    drawings.push(...learningDrawings(model, rows, findings));
    if (data && model.report.levels?.some(({ clusters }) => clusters > 1))
      drawings.push(
        () => viz.plotClusters(model, data),
        () => viz.plotLevels(model),
      );
    if (!test && model.task !== 'one-class')
      notes.push(
        'Those drawn on the training rows flatter the model. For fair ones, add --test FILE or --holdout 0.25.',
      );
  }
  if (!model) drawings.push(leftOut('the figures of a model, as the search ended before it had one.'));
  const figures = [];
  for (const draw of drawings) {
    try {
      figures.push(await draw());
    } catch (error) {
      if (!(error instanceof SvmlabError) || error.code === 'aborted') throw error;
      notes.push(`Left out: ${reworded(error.message)}`);
    }
  }
  return { figures, notes };
}
