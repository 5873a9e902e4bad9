import type { Label } from '@svmlab/core';
import { aligned, counted } from '@svmlab/core/wording';
import { load, type LoadedModel } from '@svmlab/data-io';
import {
  topWords,
  type ColumnWeight,
  type PredictionExplanation,
  type Importances,
  type LinearWeights,
  type TopWords,
} from '@svmlab/workflow';
import { explain, type ExplainOptions, type ModelExplanation } from '../assess.js';
import { describeModel } from '@svmlab/model/forms';
import {
  badOption,
  importanceOptions,
  pick,
  pictureOptions,
  predictionOptions,
  runOptions,
} from '../options.js';
import { anomalyLines, dependenceLines, writeExplanation } from './explain-pictures.js';
import { anomaliesAsInFiles, asIndex, indexShift, renumbered } from './file-numbers.js';
import { readAndWarn, readForModel, readOptionsOf } from './inputs.js';
import type { ReadFlags } from './flags.js';
import { checkOutputs } from './report.js';
import { onProgress, print, printJson, unwarned, warn } from './terminal.js';
import { figure, score, section } from './text.js';

/** `row` is counted from 1. */
interface ExplainFlags extends ReadFlags, Omit<ExplainOptions, 'usual'> {
  readonly usual?: string;
  readonly report?: string;
  readonly columns?: readonly string[];
  readonly json?: boolean;
}

function columnAt(index: string, shift: number, model: LoadedModel): number {
  const last = describeModel(model).features! - 1 + shift;
  if (/^\d+$/.test(index) && Number(index) >= shift && Number(index) <= last) return Number(index) - shift;
  throw badOption(`--columns names "${index}", and the features are numbered from ${shift} to ${last}.`);
}

/** Features get the indices that they have in the file, and rows are counted from 1. */
function asInFiles(
  { weights, words, columnWeights, importance, prediction, dependence, anomalies }: ModelExplanation,
  shift: number | undefined,
): ModelExplanation {
  const rename = (name: string) => asIndex(name, shift);
  const renamed = <T extends { name: string }>(items: readonly T[]) => renumbered(items, shift);
  return {
    weights: weights && { ...weights, features: weights.features.map(rename) },
    words,
    columnWeights: columnWeights && renamed(columnWeights),
    importance: importance && { ...importance, columns: renamed(importance.columns) },
    prediction: prediction && {
      ...prediction,
      features: renamed(prediction.features),
      trainingRows: prediction.trainingRows.map((each) => ({ ...each, row: each.row + 1 })),
    },
    dependence: dependence && { ...dependence, columns: renamed(dependence.columns) },
    anomalies: anomalies && anomaliesAsInFiles(anomalies, shift),
  };
}

function weightLines({ features, outputs }: LinearWeights, top: number): string[] {
  return outputs.flatMap(({ label, against, intercept, weights, scaledWeights }) => {
    const largest = [...features.keys()]
      .filter((j) => scaledWeights[j] !== 0)
      .sort((a, b) => Math.abs(scaledWeights[b]) - Math.abs(scaledWeights[a]));
    const rows = largest
      .slice(0, top)
      .map((j) => [features[j], figure(weights[j]), figure(scaledWeights[j])]);
    const sides = label === undefined ? '' : `for ${label} against ${against ?? 'the rest'}, `;
    return section(
      'Weights',
      `${sides}intercept ${figure(intercept)}`,
      ...aligned([['feature', 'per unit', 'as scaled'], ...rows]),
      largest.length > top && `and ${counted(largest.length - top, 'smaller one')} (--top)`,
      features.length > largest.length &&
        `and ${counted(features.length - largest.length, 'feature')} of weight 0`,
    );
  });
}

/** A class among many is told by the words for it. With one score, those against it say as much. */
function wordLines(all: readonly TopWords[]): string[] {
  const list = (words: TopWords['highest']) =>
    words.map(({ word, weight }) => `${word} ${figure(Math.abs(weight), 2)}`).join('  ');
  return [...new Set(all.map(({ column }) => column))].flatMap((name) => {
    const rows = all
      .filter(({ column }) => column === name)
      .flatMap(({ label, against, highest, lowest }) => [
        [label ?? 'higher', list(highest)],
        ...(label === undefined || against !== undefined ? [[against ?? 'lower', list(lowest)]] : []),
      ]);
    return section(
      'Words',
      `of ${name}, each with what it adds to the score as a text by itself (--top)`,
      ...rows.map(([side, words]) => `${side}: ${words}`),
    );
  });
}

function columnLines(columns: readonly ColumnWeight[], top: number): string[] {
  const rows = columns
    .slice(0, top)
    .map(({ name, weight, compressed }) => [name, figure(weight, 3), compressed ? 'drawn in' : '']);
  const idle = columns.slice(top).filter(({ weight }) => weight === 0).length;
  return section(
    'Weights',
    'of the standardised columns in the kernel: the larger, the finer the differences that count',
    ...aligned([['column', 'weight', columns.some(({ compressed }) => compressed) ? 'tail' : ''], ...rows]),
    columns.length > top &&
      `and ${counted(columns.length - top, 'smaller one')}${idle > 0 ? `, ${idle} of them 0` : ''} (--top)`,
  );
}

function importanceLines({ metric, score: base, columns }: Importances, top: number): string[] {
  const rows = columns
    .slice(0, top)
    .map((each) => [each.name, score(metric, each.importance), `± ${score(metric, each.spread)}`]);
  return section(
    'Importance',
    `${metric} is ${score(metric, base)}, and gets this much worse when one column is shuffled`,
    ...aligned([['column', 'loss', 'spread'], ...rows]),
    columns.length > top && `and ${counted(columns.length - top, 'lesser one')} (--top)`,
  );
}

const CELL_WIDTH = 24;

function cellText(cell: Label | null): string {
  if (typeof cell === 'number') return figure(cell, 6);
  const letters = [...String(cell ?? 'missing').replace(/\s+/g, ' ')];
  return letters.slice(0, CELL_WIDTH).join('') + (letters.length > CELL_WIDTH ? '…' : '');
}

function predictionLines(row: number, explanation: PredictionExplanation): string[] {
  const { prediction, label, against, features, words = [], trainingRows, reference } = explanation;
  const shown =
    typeof prediction === 'number' ? figure(prediction, 6) : [prediction].flat().join(', ') || 'no label';
  const byFeature = features.map(({ name, value, contribution }) => [
    name,
    cellText(value),
    figure(contribution),
  ]);
  const byWord = words.map(({ word, column, contribution }) => [word, column, figure(contribution)]);
  const byRow = trainingRows.map((each) => [each.row, figure(each.similarity), figure(each.contribution)]);
  return [
    ...section(
      `Row ${row}`,
      `predicted ${shown}${against === undefined ? '' : `, ahead of ${against}`}`,
      `its score ${label === undefined ? '' : `for ${label} `}is ${figure(explanation.score)}, and that of the reference row ${figure(reference)}`,
    ),
    ...(byFeature.length > 0
      ? section('Features', ...aligned([['feature', 'value', 'contribution'], ...byFeature], 2))
      : []),
    ...(byWord.length > 0 ? section('Words', ...aligned([['word', 'in', 'contribution'], ...byWord])) : []),
    ...(byRow.length > 0
      ? section('Vectors', ...aligned([['training row', 'similarity', 'contribution'], ...byRow]))
      : []),
  ];
}

export async function explainCommand(
  modelFile: string,
  file: string | undefined,
  flags: ExplainFlags,
): Promise<void> {
  const { row, top = predictionOptions.top.default } = flags;
  const [forFile] = Object.keys(readOptionsOf(flags));
  if (file === undefined && forFile)
    throw badOption(`The option ${forFile} is for reading a data file. Give one, or leave it out.`);
  checkOutputs(flags, [modelFile, file, flags.usual]);
  // Rows with no answer must keep their numbers.
  const reading = {
    ...readOptionsOf(flags),
    ...((row || flags.anomalies || flags.dependence) && { target: false as const }),
  };
  const { model, data } =
    file === undefined
      ? { model: await load(modelFile), data: undefined }
      : await readForModel(modelFile, file, reading);
  if (row && data && row > data.x.rows)
    throw badOption(`--row is ${row}, and ${file} has ${counted(data.x.rows, 'row')}.`);
  const shift = indexShift(model);
  const explained = await explain(model, data, {
    ...pick(flags, { ...importanceOptions, ...pictureOptions, ...runOptions }),
    usual:
      flags.usual === undefined
        ? undefined
        : await readAndWarn(flags.usual, { ...reading, rows: undefined, like: model }),
    ...(row && { row: row - 1 }),
    label: flags.label,
    ...((row || flags.anomalies || (!flags.dependence && topWords(model, 1))) && { top }),
    columns: flags.columns?.map((name) => (shift === undefined ? name : columnAt(name, shift, model))),
    onProgress,
  });
  const parts = asInFiles(explained, shift);
  const { weights, words, columnWeights, importance, prediction, dependence, anomalies } = parts;
  warn([importance, prediction, dependence, anomalies].flatMap((part) => part?.warnings ?? []));
  const lines = [
    ...(words ? wordLines(words) : []),
    ...(weights?.features.length ? weightLines(weights, top) : []),
    ...(columnWeights ? columnLines(columnWeights, top) : []),
    ...(importance ? importanceLines(importance, top) : []),
    ...(prediction ? predictionLines(row!, prediction) : []),
    ...(anomalies ? anomalyLines(anomalies) : []),
  ];
  const curves = dependence ? dependenceLines(dependence, top) : [];
  // The page draws the curves, and their tables would push the figures out of sight.
  const onPage = [...lines, ...curves.slice(0, 1)];
  if (flags.report)
    await writeExplanation(flags.report, `svmlab explain: ${modelFile}`, onPage, parts, flags.top);
  if (flags.json)
    return printJson({
      weights,
      words,
      columnWeights,
      importance: importance && unwarned(importance),
      prediction: prediction && unwarned(prediction),
      dependence: dependence && unwarned(dependence),
      anomalies: anomalies && unwarned(anomalies),
    });
  print([...lines, ...curves, ...section('Report', flags.report)]);
}
