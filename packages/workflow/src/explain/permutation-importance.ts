import {
  checkOptions,
  childSeed,
  createRandom,
  outOfTime,
  rules,
  subset,
  withJob,
  type AnyModel,
  type Dataset,
  type Features,
  type Run,
} from '@svmlab/core';
import { invalidData } from '@svmlab/core/checks';
import { range } from '@svmlab/core/numerics';
import { inputWarnings } from '@svmlab/model';
import { toRows, weightedRows } from '../data.js';
import { checkLabels } from '../judge/known-labels.js';
import { createJudge, metricRules, summarise, type MetricOptions } from '../judge/metric.js';
import { outputsOf } from '../judge/outputs.js';
import { rarerFor } from '../judge/positive.js';
import { runEach } from '../lanes.js';
import { chooseColumns, columnAt, partOf, withColumn } from './one-column.js';

export interface ImportanceOptions extends MetricOptions {
  /** Shuffles of each column. Default 5. */
  readonly repeats?: number;
  /** Names, or places in a matrix from 0. Default: all that the model uses. */
  readonly columns?: readonly (string | number)[];
}

export interface Importances {
  readonly metric: string;
  /** With nothing shuffled. */
  readonly score: number;
  /** Most important first. `importance` is how much worse the score gets, on average over the shuffles. */
  readonly columns: readonly {
    readonly name: string;
    readonly importance: number;
    readonly spread: number;
  }[];
  readonly warnings: readonly string[];
}

/** Each column costs several predictions of every row. */
const MOST_COLUMNS = 10_000;

/**
 * How much a model's score suffers when one column is shuffled among the rows. A category's levels move together.
 * Use rows that the model did not train on.
 */
export function permutationImportance(
  model: AnyModel,
  data: Dataset<Features>,
  options: ImportanceOptions = {},
  run: Run = {},
): Promise<Importances> {
  return withJob(run, async (job) => {
    const given = checkOptions('permutationImportance', options, {
      repeats: rules.whole(1, 1000),
      columns: [Array.isArray, 'a list of columns'],
      ...metricRules,
    });
    const all = toRows(data);
    const rows = all.weights ? subset(all, weightedRows(all)) : all;
    const { classes, warnings } = checkLabels(model, rows);
    warnings.push(...inputWarnings(model, rows.x));
    const judge = createJudge(
      model.task,
      classes,
      given,
      classes.length === 2 ? rarerFor(model, rows) : undefined,
    );
    const scoreOf = async (x: Features, { signal, threads, engine, executor }: Run) => {
      const outputs = await outputsOf(model, x, judge.metric.needs, { signal, threads, engine, executor });
      return judge.score({ y: rows.y!, weights: rows.weights }, outputs);
    };
    const chosen = chooseColumns(model, rows.x, given.columns, { most: MOST_COLUMNS, verb: 'shuffle' });
    const score = await scoreOf(rows.x, run);
    if (Number.isNaN(score))
      throw invalidData(
        `${judge.metric.name} is not defined on these rows, which are too few or too alike. Use another metric.`,
      );
    const sign = judge.metric.better === 'higher' ? 1 : -1;
    const work = { count: chosen.length, phase: 'shuffling columns' };
    const found = await runEach(job, run.signal, work, async (index, lane) => {
      const [name, place] = chosen[index];
      // The same shuffles for every column, so that their differences owe less to luck.
      const random = createRandom(childSeed(job.seed, 0));
      const column = columnAt(rows.x, place);
      const losses: number[] = [];
      while (losses.length < (given.repeats ?? 5)) {
        if (outOfTime(job)) return [];
        const shuffled = withColumn(rows.x, place, partOf(column, random.shuffle(range(rows.x.rows))));
        losses.push(sign * (score - (await scoreOf(shuffled, lane))));
      }
      const { score: importance, spread } = summarise(losses);
      return [{ name, importance, spread }];
    });
    const columns = found.flat().sort((a, b) => b.importance - a.importance);
    if (columns.length < chosen.length)
      warnings.push(
        `The time limit passed after ${columns.length} of ${chosen.length} columns. Raise it, or use fewer rows.`,
      );
    return { metric: judge.metric.name, score, columns, warnings };
  });
}
