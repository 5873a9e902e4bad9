/** A data set as row objects, and the rows that a model gets most wrong. */
import {
  checkOptions,
  rules,
  SvmlabError,
  type AnyModel,
  type Dataset,
  type Label,
  type LabelSet,
  type Run,
  type Scores,
} from '@svmlab/core';
import { areRowObjects } from '@svmlab/core/checks';
import { runRules } from '@svmlab/core/jobs';
import { leftOutOf, sum } from '@svmlab/core/numerics';
import { fromRows } from '@svmlab/data-io';
import type { SvmModel } from '@svmlab/model';
import { headOf, pairPlace } from '@svmlab/model/forms';
import { isFrame } from '@svmlab/model/frames';
import { toColumns, type AnyRows, type Columns } from '@svmlab/viz/columns';
import { evaluateModel } from '@svmlab/workflow';
import { toTestRows } from './data.js';
import { badOption, runOptions, type TrainingData } from './options.js';

/** A cell is a number, a string, a boolean, a date, or null if it is missing. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- the columns' types are known only from the data
export type RowObject = Record<string, any>;

export interface MistakesOptions extends Run {
  /** How many rows to list. Default 10. */
  readonly top?: number;
}

const MOST_CELLS = 100_000_000;

function objectsOf(owner: string, { names, cells }: Columns, rows: readonly number[]): RowObject[] {
  if (rows.length * names.length > MOST_CELLS)
    throw new SvmlabError(
      'too-large',
      `${owner}: ${rows.length} rows of ${names.length} columns are too many for objects. Take a sample() first.`,
    );
  const columns = names.map((_, j) => {
    const column = cells(j);
    return rows.map((i) => column[i]);
  });
  return rows.map((_, k) => Object.fromEntries(names.map((name, j) => [name, columns[j][k]])));
}

/** An object for each row, with its features and its answer. `aq.from(toRows(data))` is a table of Arquero's. */
export function toRows(data: TrainingData): RowObject[] {
  const columns = toColumns('toRows', data as AnyRows);
  return objectsOf(
    'toRows',
    columns,
    Array.from({ length: columns.rows }, (_, i) => i),
  );
}

function freeName(name: string, taken: readonly string[]): string {
  return taken.includes(name) ? freeName(`${name}_`, taken) : name;
}

/** A data set's columns, and then those that its reader left out. */
function originalColumns(data: TrainingData): Columns {
  const own = toColumns('mistakes', data as AnyRows);
  const { columns = [], rows } = leftOutOf.get((data as Dataset).x) ?? {};
  const others = columns.filter(({ name }) => !own.names.includes(name));
  const width = own.names.length;
  return {
    rows: own.rows,
    names: [...own.names, ...others.map(({ name }) => name)],
    cells: (j) =>
      j < width
        ? own.cells(j)
        : Array.from({ length: own.rows }, (_, i) => others[j - width].cell(rows?.[i] ?? i)),
  };
}

/** The rows that have an answer, as the model reads them, with each one's place in the data. */
async function answeredRows(model: AnyModel, data: TrainingData, { names }: Columns) {
  if (!areRowObjects(data) && !isFrame(data))
    return { ...(await toTestRows(data, { like: model })).rows, places: undefined };
  const key = freeName('row', names);
  const numbered = toRows(data).map((row, i) => ({ ...row, [key]: String(i) }));
  const { x, y, kept } = await fromRows(numbered, { like: model, keep: [key] });
  return { x, y, places: kept![key].map(Number) };
}

/** How far the scores of row i favour one class over another. A class that the model never saw cannot be further off. */
function lead(model: AnyModel, { columns, values }: Scores, i: number, winner: Label, loser: Label): number {
  const [a, b] = [winner, loser].map((label) => model.classes.indexOf(label));
  if (b < 0) return Infinity;
  const score = (j: number) => values[i * columns + j];
  if (columns > 1 && headOf(model as SvmModel).kind === 'one-vs-rest') return score(a) - score(b);
  return Math.sign(a - b) * score(pairPlace(Math.min(a, b), Math.max(a, b), model.classes.length));
}

/** How far the scores of row i are on the wrong side, summed over its labels. Undefined if they are all right. */
function missedBy(
  { classes }: AnyModel,
  { columns, values }: Scores,
  i: number,
  actual: LabelSet,
): number | undefined {
  const wrong = classes.flatMap((label, c) => {
    const score = values[i * columns + c];
    return score > 0 === actual.includes(label) ? [] : Math.abs(score);
  });
  if (actual.some((label) => !classes.includes(label))) return Infinity;
  return wrong.length > 0 ? sum(wrong) : undefined;
}

/**
 * The rows that a model gets most wrong, worst first. Each has its own columns, after `row` (from 0), `actual`,
 * `predicted` and `by`: how far the score favours the wrong class or labels, or the prediction less the actual value.
 */
export async function mistakes(
  model: AnyModel,
  data: TrainingData,
  options: MistakesOptions = {},
): Promise<RowObject[]> {
  const { top = 10, ...run } = checkOptions('mistakes', options, { top: rules.whole(1), ...runRules });
  if (!runOptions.start[0](model))
    throw badOption('mistakes needs a fitted model first. Did you forget to await the fit?');
  if (model.task === 'one-class')
    throw badOption('A one-class model has no answers to miss. Use explain with { anomalies: true }.');
  const columns = originalColumns(data);
  const { x, y, places } = await answeredRows(model, data, columns);
  // It refuses answers that are absent, or are not of the model's kind.
  await evaluateModel(model, { x, y }, {}, run);
  const predicted = await model.predictBatch(x, run);
  const scores = model.task === 'regression' ? undefined : await model.decisionBatch(x, run);
  const worst = predicted
    .flatMap((label, i) => {
      if (label === y![i] || label === null) return [];
      const by = Array.isArray(label)
        ? missedBy(model, scores!, i, y![i] as never)
        : scores
          ? lead(model, scores, i, label as Label, y![i])
          : Number(label) - Number(y![i]);
      return by === undefined ? [] : { row: places?.[i] ?? i, actual: y![i], predicted: label, by };
    })
    .sort((a, b) => (scores ? b.by - a.by : Math.abs(b.by) - Math.abs(a.by)) || 0)
    .slice(0, top);
  const own = objectsOf(
    'mistakes',
    columns,
    worst.map(({ row }) => row),
  );
  return worst.map((found, k) => ({
    ...Object.fromEntries(
      Object.entries(found).map(([name, value]) => [freeName(name, columns.names), value]),
    ),
    ...own[k],
  }));
}
