/** Views of what a model has learned, and of why it made one prediction. */
import { extent } from '@svmlab/core/tallies';
import { columnName, counted, whole } from '@svmlab/core/wording';
import type {
  Anomalies,
  Importances,
  LinearWeights,
  PartialDependence,
  PredictionExplanation,
  TopWords,
} from '@svmlab/workflow';
import { note, table, title, warnings, type Block } from './blocks.js';
import { cellValue, figure, more, percent, score } from './format.js';

const MOST_FEATURES = 20;
const MOST_OUTPUTS = 10;
const MOST_ROWS = 50;

export function weightsView({ features, outputs: all }: LinearWeights): Block[] {
  // A model of text alone has words instead.
  if (features.length === 0) return [];
  const outputs = all.slice(0, MOST_OUTPUTS);
  const sizes = features.map((_, j) =>
    Math.max(...outputs.map((output) => Math.abs(output.scaledWeights[j]))),
  );
  const order = [...sizes.keys()].sort((a, b) => sizes[b] - sizes[a]).slice(0, MOST_FEATURES);
  const names = outputs.map(({ label, against }) =>
    label === undefined ? 'weight' : `${label} against ${against ?? 'the rest'}`,
  );
  return [
    title("Weights in the data's units, most telling first"),
    table(
      ['feature', ...names],
      [
        ...order.map((j) => [features[j], ...outputs.map(({ weights }) => figure(weights[j]))]),
        ['(intercept)', ...outputs.map(({ intercept }) => figure(intercept))],
      ],
    ),
    ...more(features.length, MOST_FEATURES, 'feature'),
    ...more(all.length, MOST_OUTPUTS, 'output'),
  ];
}

export function wordsView(lists: readonly TopWords[]): Block[] {
  const several = lists.some(({ column }) => column !== lists[0].column);
  const joined = (words: TopWords['highest']) => words.map(({ word }) => word).join(', ');
  const lines = lists
    .slice(0, MOST_ROWS)
    .map(({ column, label, against, highest, lowest }) => [
      ...(several ? [column] : []),
      against === undefined ? String(label ?? 'prediction') : `${label} against ${against}`,
      joined(highest),
      joined(lowest),
    ]);
  return [
    title(`Words${several ? '' : ` of ${lists[0].column}`}, strongest first`),
    table([...(several ? ['column'] : []), 'score', 'raised by', 'lowered by'], lines, { left: 4 }),
    ...more(lists.length, MOST_ROWS, 'list'),
  ];
}

export const importanceView = ({ metric, columns, ...rest }: Importances): Block[] => [
  title(`Importance: how much ${metric} worsens from ${score(metric, rest.score)} when a column is shuffled`),
  table(
    ['column', 'importance', '±'],
    columns
      .slice(0, MOST_FEATURES)
      .map(({ name, importance, spread }) => [name, score(metric, importance), score(metric, spread)]),
  ),
  ...more(columns.length, MOST_FEATURES, 'column'),
  ...warnings(rest.warnings),
];

export function predictionView(explanation: PredictionExplanation): Block[] {
  const { prediction, label, against, features, words = [], trainingRows } = explanation;
  return [
    title(`Prediction: ${cellValue(prediction)}${against === undefined ? '' : `, and not ${against}`}`),
    note(
      `The score ${label === undefined ? '' : `for ${label} `}is ${figure(explanation.score)}. The reference row's is ${figure(explanation.reference)}.`,
    ),
    table(
      ['feature', 'value', 'contribution'],
      features
        .slice(0, MOST_FEATURES)
        .map(({ name, value, contribution }) => [name, cellValue(value), figure(contribution)]),
    ),
    ...more(features.length, MOST_FEATURES, 'feature'),
    table(
      ['word', 'in', 'contribution'],
      words
        .slice(0, MOST_FEATURES)
        .map(({ word, column, contribution }) => [word, column, figure(contribution)]),
    ),
    ...more(words.length, MOST_FEATURES, 'word'),
    table(
      ['training row', 'similarity', 'contribution'],
      trainingRows
        .slice(0, MOST_FEATURES)
        .map(({ row, similarity, contribution }) => [String(row), figure(similarity), figure(contribution)]),
    ),
    ...more(trainingRows.length, MOST_FEATURES, 'training row'),
    ...warnings(explanation.warnings),
  ];
}

/** A line for each column, with the ends of the curve that moves most. The curves themselves are for `plotDependence`. */
export function dependenceView({ measure, rows, columns, ...rest }: PartialDependence): Block[] {
  const write = measure === 'probability' || measure === 'share' ? percent : figure;
  const hasClasses = columns[0]?.curves[0].label !== undefined;
  const lines = columns.slice(0, MOST_FEATURES).map(({ name, by, texts, curves }) => {
    const [{ label, means, ends }] = curves
      .map((curve) => ({ ...curve, ends: extent(curve.means) }))
      .sort((a, b) => b.ends[1] - b.ends[0] - (a.ends[1] - a.ends[0]));
    return [
      by ? `${name}, by ${by}` : columnName(name),
      ...(hasClasses ? [String(label)] : []),
      ...ends.flatMap((end) => [write(end), texts[means.indexOf(end)]]),
    ];
  });
  return [
    title(
      `Partial dependence of the ${measure === 'share' ? 'share of rows in a class' : measure}, over ${counted(rows, 'row')}`,
    ),
    table(['column', ...(hasClasses ? ['class'] : []), 'lowest', 'at', 'highest', 'at'], lines, { left: 6 }),
    ...more(columns.length, MOST_FEATURES, 'column'),
    ...warnings(rest.warnings),
  ];
}

export function anomaliesView({ scores, outliers, rows, ...rest }: Anomalies): Block[] {
  const keyName = rows.find(({ key }) => key)?.key?.name;
  const ifKeyed = (text = '') => (keyName === undefined ? [] : [text]);
  const lines = rows.slice(0, MOST_ROWS).flatMap(({ row, key, score, reasons }) => {
    const start = [String(row), ...ifKeyed(key?.value), figure(score)];
    if (reasons.length === 0) return [[...start, '–']];
    return reasons.map(({ name, text }, r) => [
      ...start.map((cell) => (r === 0 ? cell : '')),
      `${columnName(name)} ${text}`,
    ]);
  });
  return [
    title(`Anomalies: ${whole(outliers)} of ${counted(scores.length, 'row')} score below 0`),
    table(['row', ...ifKeyed(keyName), 'score', 'why'], lines, { left: 4 }),
    ...more(rows.length, MOST_ROWS, 'row'),
    ...warnings(rest.warnings),
  ];
}
