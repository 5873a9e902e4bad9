/** Views of what a model has learned, and of why it made one prediction. */
import type { PredictionExplanation, Importances, LinearWeights } from '@svmlab/workflow';
import { note, table, title, warnings, type Block } from './blocks.js';
import { cellValue, figure, more, score } from './format.js';

const MOST_FEATURES = 20;
const MOST_OUTPUTS = 10;

export function weightsView({ features, outputs: all }: LinearWeights): Block[] {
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
  const { prediction, against, features, trainingRows } = explanation;
  return [
    title(`Prediction: ${cellValue(prediction)}${against === undefined ? '' : `, and not ${against}`}`),
    note(
      `The score is ${figure(explanation.score)}. The reference row's is ${figure(explanation.reference)}.`,
    ),
    table(
      ['feature', 'value', 'contribution'],
      features
        .slice(0, MOST_FEATURES)
        .map(({ name, value, contribution }) => [name, cellValue(value), figure(contribution)]),
    ),
    ...more(features.length, MOST_FEATURES, 'feature'),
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
