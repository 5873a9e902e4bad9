/** Views of evaluations, cross-validations, searches and comparisons. */
import { counted, isLoss, whole } from '@svmlab/core/wording';
import type {
  Cell,
  Coverage,
  CrossValidation,
  Evaluation,
  LabelSetScores,
  RankedScores,
  RegressionScores,
  Search,
} from '@svmlab/workflow';
import { note, table, title, warnings, type Block } from './blocks.js';
import { bytes, figure, more, percent, score, seconds, setting, settings } from './format.js';

const MOST_CLASSES = 30;
const MOST_CONFUSED_CLASSES = 12;
const MOST_FOLDS = 20;
const MOST_CELLS = 10;

/** Names over their values, leaving out those with none. */
function across(values: Readonly<Record<string, string | false | undefined>>): Block {
  const known = Object.entries(values).filter((entry): entry is [string, string] => !!entry[1]);
  return table(
    known.map(([name]) => name),
    [known.map(([, value]) => value)],
    { left: 0 },
  );
}

const regression = ({ rmse, mae, r2 }: RegressionScores) =>
  across({ RMSE: figure(rmse), MAE: figure(mae), 'R²': figure(r2) });

const amount = (weight: number) => (Number.isInteger(weight) ? whole(weight) : figure(weight));

/** A line for each class, beside what its rows were taken for. Of very many classes, those with the worst recall. */
function classification(scores: RankedScores): Block[] {
  const { classes, perClass, confusion, positive, roc, pr, logLoss, unanswered, outOfScope } = scores;
  const confused = classes.length <= MOST_CONFUSED_CLASSES;
  const all = perClass.map((entry, c) => ({ ...entry, c }));
  if (all.length > MOST_CLASSES)
    all.sort((a, b) => Number(!a.support) - Number(!b.support) || a.recall - b.recall);
  return [
    across({
      accuracy: percent(scores.accuracy),
      unanswered: unanswered !== undefined && percent(unanswered),
      'accuracy of the answered': unanswered !== undefined && percent(scores.answeredAccuracy!),
      'unanswered out of scope': outOfScope && percent(outOfScope.unanswered),
      balanced: percent(scores.balancedAccuracy),
      [positive === null ? 'mean F1' : `F1 of class ${positive}`]: percent(scores.f1),
      'ROC area': roc && figure(roc.area),
      'PR area': pr && figure(pr.area),
      'log loss': logLoss !== undefined && figure(logLoss),
    }),
    table(
      [
        'class',
        'rows',
        'recall',
        'precision',
        ...(confused ? classes.map((label) => `taken as ${label}`) : []),
      ],
      all
        .slice(0, MOST_CLASSES)
        .map(({ label, support, recall, precision, c }) => [
          String(label),
          amount(support),
          percent(recall),
          percent(precision),
          ...(confused ? confusion[c].map(amount) : []),
        ]),
    ),
    ...more(all.length, MOST_CLASSES, 'class', 'classes, those with the worst recall'),
  ];
}

const labelSets = ({ microF1, macroF1, exactMatch, perLabel }: LabelSetScores): Block[] => [
  across({
    'micro F1': percent(microF1),
    'macro F1': percent(macroF1),
    'all labels right': percent(exactMatch),
  }),
  table(
    ['label', 'rows', 'recall', 'precision', 'F1'],
    perLabel
      .toSorted((a, b) => b.support - a.support)
      .slice(0, MOST_CLASSES)
      .map(({ label, support, recall, precision, f1 }) => [
        String(label),
        amount(support),
        ...[recall, precision, f1].map(percent),
      ]),
  ),
  ...more(perLabel.length, MOST_CLASSES, 'label', 'labels, the commonest'),
];

export const pooledView = (scores: CrossValidation['pooled']): Block[] =>
  scores.perLabel ? labelSets(scores) : scores.classes ? classification(scores) : [regression(scores)];

function coverageNote(coverage: Coverage | undefined, scores: object): Block[] {
  if (!coverage) return [];
  const { asked, covered, size } = coverage;
  const kind =
    'rmse' in scores ? `Intervals ${figure(size)} wide` : `Sets of ${figure(size, 3)} labels on average`;
  return [
    note(`${kind} hold the answer for ${percent(covered)} of the rows, where ${percent(asked)} was asked.`),
  ];
}

export const evaluationView = (scores: Evaluation): Block[] => [
  title(`Evaluation on ${counted(scores.rows, 'row')}`),
  ...(scores.task === 'one-class'
    ? [
        across({ inliers: percent(scores.inliers) }),
        ...(scores.labelled ? classification(scores.labelled) : []),
      ]
    : pooledView(scores)),
  ...coverageNote(scores.coverage, scores),
  ...warnings(scores.warnings),
];

function baseline({ metric, baseline, division }: CrossValidation | Search): string {
  const { time, group } = division ?? {};
  return [
    time !== undefined && `Trained on the past and tested on the future, by ${time}.`,
    group !== undefined && `The rows of each ${group} stay on one side.`,
    `Always giving the same answer scores ${score(metric, baseline)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function crossValidationView(result: CrossValidation): Block[] {
  const { metric, scores } = result;
  const folds = scores.slice(0, MOST_FOLDS).map((value, k) => [`fold ${k + 1}`, score(metric, value)]);
  return [
    title(
      `Cross-validation: ${metric} ${score(metric, result.score)} ± ${score(metric, result.spread)} over ${counted(scores.length, 'fold')}`,
    ),
    across(Object.fromEntries(folds)),
    ...more(scores.length, MOST_FOLDS, 'fold'),
    note(`${baseline(result)} All the folds together:`),
    ...pooledView(result.pooled),
    ...coverageNote(result.coverage, result.pooled),
    ...warnings(result.warnings),
  ];
}

/** The winner, and then the cells that went furthest in a halving, by their scores. */
function ranked({ best, cells, metric }: Search): Cell[] {
  const shortfall = ({ score }: Cell) =>
    Number.isNaN(score) ? Number.MAX_VALUE : isLoss(metric) ? score : -score;
  const key = (cell: Cell) => `${cell.rows} ${settings(cell.parameters)}`;
  const others = cells.filter((cell) => key(cell) !== key(best));
  return [
    best,
    ...others.sort(
      (a, b) => b.rows - a.rows || b.scores.length - a.scores.length || shortfall(a) - shortfall(b),
    ),
  ];
}

export function searchView(search: Search): Block[] {
  const { metric, best, cells } = search;
  const names = Object.keys(best.parameters);
  const halved = cells.some(({ rows }) => rows !== best.rows);
  const early = search.stop === 'finished' ? '' : ` (${search.stop})`;
  return [
    title(`Search: ${metric} ${score(metric, best.score)} at ${settings(best.parameters)}`),
    table(
      [...names, metric, '±', ...(halved ? ['rows'] : []), 'time', 'stop'],
      ranked(search)
        .slice(0, MOST_CELLS)
        .map((cell) => [
          ...names.map((name) => setting(cell.parameters[name])),
          score(metric, cell.score),
          score(metric, cell.spread),
          ...(halved ? [whole(cell.rows)] : []),
          seconds(cell.seconds),
          cell.error ?? cell.stop,
        ]),
      { left: 0, marked: 0 },
    ),
    note(
      `The best ${Math.min(cells.length, MOST_CELLS)} of ${counted(cells.length, 'cell')}, in ${seconds(search.seconds)}${early}, with the one chosen first. Expect ${score(metric, search.expected)} on new rows. ${baseline(search)}`,
    ),
    ...warnings(search.warnings),
  ];
}

/** What svmlab's `compare` gives. */
export interface Comparison {
  readonly metric: string;
  readonly results: readonly {
    readonly name: string;
    readonly seconds: number;
    readonly predictSeconds: number;
    readonly score: number;
    readonly objective: number | null;
    readonly supportVectors: number | null;
    readonly modelBytes: number;
    readonly stop: string;
  }[];
  readonly skipped?: readonly { readonly name: string; readonly reason: string }[];
  readonly warnings?: readonly string[];
}

export const comparisonView = ({ metric, results, skipped = [], warnings: given }: Comparison): Block[] => [
  title(`Comparison of ${counted(results.length, 'solver')}`),
  table(
    ['solver', metric, 'fit', 'predict', 'objective', 'support vectors', 'model', 'stop'],
    results.map((result) => [
      result.name,
      score(metric, result.score),
      seconds(result.seconds),
      seconds(result.predictSeconds),
      figure(result.objective, 7),
      result.supportVectors === null ? '–' : whole(result.supportVectors),
      bytes(result.modelBytes),
      result.stop,
    ]),
  ),
  ...skipped.map(({ name, reason }) => note(`Skipped ${name}: ${reason}`)),
  ...warnings(given),
];
