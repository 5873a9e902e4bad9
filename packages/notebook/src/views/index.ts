/** Finds a value's view. svmlab's results are plain data, so each is known by its keys. */
import type { Matrix, Table } from '@svmlab/core';
import { isFrame } from '@svmlab/model/frames';
import { answersView } from './answers.js';
import { title, type Block } from './blocks.js';
import { dataView, scoresView } from './data.js';
import {
  anomaliesView,
  dependenceView,
  importanceView,
  predictionView,
  weightsView,
  wordsView,
} from './explanation.js';
import { levelsView, modelSummaryView, modelView, reportView } from './model.js';
import { frameView, rowsView, summaryView } from './rows.js';
import { comparisonView, crossValidationView, evaluationView, pooledView, searchView } from './scores.js';

type Keyed = Readonly<Record<string, unknown>>;
type View = (value: never) => Block[] | undefined;

const isObject = (value: unknown): value is Keyed => typeof value === 'object' && value !== null;
const has =
  (...keys: string[]) =>
  (value: unknown) =>
    isObject(value) && keys.every((key) => key in value);

const isFeatures = (value: unknown) =>
  has('rows', 'columns')(value) && ['dense', 'sparse', 'table'].includes((value as Keyed).kind as string);

const isData = ({ x, y }: Keyed) => isFeatures(x) || (!!y && Array.isArray(x) && Array.isArray(x[0]));

const EXPLAINED = [
  'weights',
  'words',
  'columnWeights',
  'importance',
  'prediction',
  'dependence',
  'anomalies',
];

/** What `explain` gives: some of those parts, and nothing else. */
const isExplained = (value: Keyed) =>
  Object.entries(value).every(([key, part]) => EXPLAINED.includes(key) && isObject(part));

/** One of `model.answers`. With no list in it, it is shown as any row object is. */
const isAnswer = (value: unknown) =>
  has('prediction')(value) && ['top', 'set', 'interval'].some((key) => Array.isArray((value as Keyed)[key]));

const MOST_PARTS = 4;

function partsView(parts: readonly unknown[]): Block[] | undefined {
  if (parts.length === 0 || parts.length > MOST_PARTS) return undefined;
  const found = parts.map((part) => (Array.isArray(part) ? undefined : viewOf(part)));
  return found.every((view) => !!view) ? found.flat() : undefined;
}

const views: readonly (readonly [(value: Keyed) => boolean, View])[] = [
  [isFrame, frameView],
  [has('predict', 'decision', 'task', 'classes'), modelView],
  [has('solver', 'engine', 'objective', 'stop', 'steps'), reportView],
  [isData, dataView],
  [isFeatures, (x: Matrix | Table) => dataView({ x })],
  [(value) => value.kind === 'data' && has('rows', 'features')(value), summaryView],
  [has('rows', 'columns', 'values'), scoresView],
  [(value) => value.kind === 'model' && has('task', 'shape')(value), modelSummaryView],
  [has('task', 'rows', 'warnings', 'accuracy'), evaluationView],
  [has('task', 'rows', 'warnings', 'rmse'), evaluationView],
  [has('task', 'rows', 'warnings', 'inliers'), evaluationView],
  [has('task', 'rows', 'warnings', 'microF1'), evaluationView],
  [has('perLabel', 'microF1'), pooledView],
  [has('perClass', 'confusion'), pooledView],
  [has('metric', 'scores', 'pooled'), crossValidationView],
  [has('metric', 'best', 'cells'), searchView],
  [has('metric', 'results'), comparisonView],
  [has('features', 'outputs'), weightsView],
  [has('metric', 'score', 'columns'), importanceView],
  [has('measure', 'rows', 'columns'), dependenceView],
  [has('scores', 'outliers', 'rows'), anomaliesView],
  [has('prediction', 'features', 'trainingRows'), predictionView],
  [(value) => Array.isArray(value) && has('clusterOf', 'objective')(value[0]), levelsView],
  [(value) => Array.isArray(value) && has('column', 'highest', 'lowest')(value[0]), wordsView],
  [(value) => Array.isArray(value) && value.length > 0 && value.slice(0, 50).every(isAnswer), answersView],
  [Array.isArray, (list: unknown[]) => partsView(list) ?? rowsView(list)],
  [
    (value) => Object.getPrototypeOf(value) === Object.prototype && isExplained(value),
    ({ columnWeights, words, ...parts }: Keyed) => {
      const learned = columnWeights ? rowsView(columnWeights as unknown[]) : undefined;
      const blocks = [
        ...(viewOf(words) ?? []),
        ...(partsView(Object.values(parts)) ?? []),
        ...(learned ? [title('Weights of the columns in the kernel'), ...learned] : []),
      ];
      return blocks.length > 0 ? blocks : undefined;
    },
  ],
];

export function viewOf(value: unknown): Block[] | undefined {
  if (!isObject(value)) return undefined;
  try {
    return views.find(([matches]) => matches(value))?.[1](value as never);
  } catch {
    // A user's own object can have the same keys and mean something else. It is shown as text.
    return undefined;
  }
}
