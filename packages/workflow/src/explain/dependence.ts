/** Partial dependence (Friedman 2001): a model's mean answer when every row is given the same value in one column. */
import {
  checkOptions,
  createRandom,
  outOfTime,
  rules,
  subset,
  SvmlabError,
  withJob,
  type AnyModel,
  type Dataset,
  type Features,
  type Label,
  type Run,
} from '@svmlab/core';
import { invalidData, named, showValue } from '@svmlab/core/checks';
import { dotProduct, sum } from '@svmlab/core/numerics';
import { inputWarnings, pipelineOf } from '@svmlab/model';
import { toRows, weightedRows } from '../data.js';
import { metricRules } from '../judge/metric.js';
import { columnOf, hasProbabilities, outputsOf } from '../judge/outputs.js';
import { findPositive } from '../judge/positive.js';
import { runEach } from '../lanes.js';
import { chooseColumns, columnAt, withColumn } from './one-column.js';
import { sweepsOf, type Points } from './sweeps.js';

export interface PartialDependenceOptions {
  /** Names, or places in a matrix from 0. Default: all that the model uses, except text. */
  readonly columns?: readonly (string | number)[];
  /** The most values of each column. Default 20. */
  readonly points?: number;
  /** The class or label to follow. Default: of two classes, the one that `evaluate` speaks of; otherwise all. */
  readonly positive?: Label;
}

export interface PartialDependence {
  /**
   * What the curves are means of: a regression's `prediction`, a class's `probability` if the model has them, or else a
   * `score` whose boundary is at 0. Among many classes it is the `share` of the rows that are given each.
   */
  readonly measure: 'prediction' | 'probability' | 'score' | 'share';
  /** The name of the column that the model predicts. */
  readonly target?: string;
  /** How many rows each mean is over. */
  readonly rows: number;
  /** The strongest first. */
  readonly columns: readonly (Points & {
    readonly name: string;
    /** The standard deviation of a curve over the rows' own values; of several, the largest. */
    readonly strength: number;
    /** A mean for each value. `label` is absent in a regression, and in a one-class model, where above 0 is an inlier. */
    readonly curves: readonly { readonly label?: Label; readonly means: readonly number[] }[];
  })[];
  readonly warnings: readonly string[];
}

/** Each point of each column costs a prediction of these rows. */
const MOST = { rows: 400, columns: 200 };

/** What to follow, and how to get a list of it for each curve. */
function measureOf(model: AnyModel, wanted: Label | undefined) {
  if (model.classes.length === 0) {
    if (wanted !== undefined)
      throw new SvmlabError('invalid-option', `This model has no classes. Leave out ${named('positive')}.`);
    return {
      measure: model.task === 'regression' ? ('prediction' as const) : ('score' as const),
      labels: [undefined],
      read: async (x: Features, run: Run) => [(await model.decisionBatch(x, run)).values],
    };
  }
  const followsAll = model.task === 'multilabel' && wanted === undefined;
  const positive = followsAll ? null : findPositive(model.classes, wanted, () => pipelineOf(model)?.rarer);
  const labels = positive === null ? model.classes : [positive];
  const measure = hasProbabilities(model) ? 'probability' : model.classes.length > 2 ? 'share' : 'score';
  async function read(x: Features, run: Run): Promise<Float64Array[]> {
    const needs = ({ probability: 'probabilities', score: 'scores', share: undefined } as const)[measure];
    const { predicted, scores } = await outputsOf(model, x, needs, run);
    return labels.map((label) =>
      scores ? columnOf(scores, label) : Float64Array.from(predicted, (given) => Number(given === label)),
    );
  }
  return { measure, labels, read } as const;
}

function spreadOf(means: readonly number[], shares: readonly number[]): number {
  const mean = (values: readonly number[]) => sum(values.map((value, k) => value * shares[k])) / sum(shares);
  const centre = mean(means);
  return Math.sqrt(mean(means.map((value) => (value - centre) ** 2)));
}

/** How a model's answer moves with each column, in that column's own units. The rows need no answers. */
export function partialDependence(
  model: AnyModel,
  data: Dataset<Features>,
  options: PartialDependenceOptions = {},
  run: Run = {},
): Promise<PartialDependence> {
  return withJob(run, async (job) => {
    const given = checkOptions('partialDependence', options, {
      columns: [Array.isArray, 'a list of columns'],
      points: rules.whole(2, 200),
      positive: metricRules.positive,
    });
    const checked = toRows({ x: data?.x, weights: data?.weights });
    const all = checked.weights ? subset(checked, weightedRows(checked)) : checked;
    const warnings = [...inputWarnings(model, all.x)];
    const some = subset(all, createRandom(job.seed).sample(all.x.rows, MOST.rows));
    const weights = some.weights ?? new Float64Array(some.x.rows).fill(1);
    const { measure, labels, read } = measureOf(model, given.positive);
    const { columns: trained, target } = pipelineOf(model) ?? {};

    const chosen = chooseColumns(model, all.x, given.columns, { most: MOST.columns, verb: 'vary' });
    const sweeps = chosen.flatMap(([name, place]) => {
      const known = trained?.find((column) => column.name === name);
      const found = sweepsOf(
        columnAt(all.x, place),
        given.points ?? 20,
        known?.type === 'date' ? known.parts : undefined,
      );
      if (found.length === 0 && given.columns)
        throw invalidData(
          `Column ${showValue(name)} has no numbers, dates or categories to vary. Leave it out.`,
        );
      return found.map((sweep) => ({ name, place, sweep }));
    });
    if (sweeps.length === 0)
      throw new SvmlabError('unavailable', 'The rows have no numbers, dates or categories to vary.');

    const work = { count: sweeps.length, phase: 'varying columns' };
    const found = await runEach(
      job,
      run.signal,
      work,
      async (index, { signal, threads, engine, executor }) => {
        const { name, place, sweep } = sweeps[index];
        const { moved, ...points } = sweep;
        const cells = columnAt(some.x, place);
        const curves = labels.map((label) => ({
          ...(label !== undefined && { label }),
          means: [] as number[],
        }));
        for (const k of points.values.keys()) {
          if (outOfTime(job)) return [];
          const lists = await read(withColumn(some.x, place, moved(cells, k)), {
            signal,
            threads,
            engine,
            executor,
          });
          lists.forEach((list, c) => curves[c].means.push(dotProduct(list, weights) / sum(weights)));
        }
        const strength = Math.max(...curves.map(({ means }) => spreadOf(means, points.shares)));
        return [{ name, ...points, strength, curves }];
      },
    );
    const columns = found.flat().sort((a, b) => b.strength - a.strength);
    if (columns.length < sweeps.length)
      warnings.push(`The time limit passed after ${columns.length} of ${sweeps.length} columns. Raise it.`);
    return { measure, ...(target !== undefined && { target }), rows: some.x.rows, columns, warnings };
  });
}
