/** What cross-validation and search share: checked data, its folds, the metric, and the baseline to beat. */
import type { Dataset, Features, Label, ModelTask } from '@svmlab/core';
import { invalidData, showValue } from '@svmlab/core/checks';
import { showList, toRows, weightedRows, type Rows } from '../data.js';
import { createJudge, summarise, type Judge, type MetricName, type MetricOptions } from '../judge/metric.js';
import { rarerOf } from '../judge/positive.js';
import { planFolds, type FoldOptions, type FoldPlan } from './folds.js';
import { classTotals, goals } from './goals.js';

export interface Trial {
  readonly data: Rows & { readonly y: ArrayLike<Label> };
  /** Each row's stratum: its place in `judge.classes`, if there are any. */
  readonly codes: Int32Array;
  readonly plan: FoldPlan;
  readonly judge: Judge;
  /** The score of always predicting the training rows' commonest class or labels, or their mean. */
  readonly baseline: number;
  readonly warnings: readonly string[];
}

/** Refuses a fold that cannot be trained, and names the classes that it lacks. */
function missingClasses(
  classes: readonly Label[],
  sizes: Int32Array,
  totals: Float64Array,
  fold: number,
): number[] {
  const missing = classes.flatMap((_, c) => (sizes[c] > 0 && totals[c] === 0 ? c : []));
  if (totals.filter((total) => total > 0).length >= 2) return missing;
  if (missing.length === 0)
    throw invalidData(
      `The data has only the class ${showValue(classes[totals.findIndex(Boolean)])}. Add rows of another class.`,
    );
  const size = sizes[missing[0]];
  throw invalidData(
    `Fold ${fold + 1} would have one class to train on, as it has no row of the class ${showValue(classes[missing[0]])}, which has ${size === 1 ? '1 row' : `${size} rows`} in all. Add rows of that class${size > 1 ? ', or divide the rows another way' : ''}.`,
  );
}

/** Finds every fault that the data and options show before the first fit. */
export function setUpTrial(
  owner: string,
  task: ModelTask,
  given: Dataset<Features>,
  options: FoldOptions & MetricOptions,
  seed: number,
  defaultMetric?: (data: Rows) => MetricName | undefined,
): Trial {
  const { groups } = options;
  // A learner's own inner folds have to know of the groups too.
  const data = toRows(
    groups === undefined ? given : { ...given, groups: groups || undefined },
  ) as Trial['data'];
  const { strataOf, guess } = goals[task];
  const strata = strataOf(data);
  const { classes, codes } = strata;
  const rarer = classes.length === 2 ? rarerOf(data.y, data.weights) : undefined;
  const metric = options.metric ?? defaultMetric?.(data);
  const judge = createJudge(task, classes, { ...options, metric }, rarer);
  const plan = planFolds(owner, data, { ...options, seed, stratify: task !== 'regression' });
  const all = weightedRows(data);
  const sizes = new Int32Array(classes.length);
  if (classes.length > 0) for (const i of all) sizes[codes[i]]++;
  const untrained = new Set<number>();
  // Groups and time make a fold's training rows lean away from its test rows, which would leave a baseline too easy to beat.
  const leans = task !== 'regression' && (plan.division.grouped || plan.division.time !== undefined);
  const overall: number[] = [];
  const baselines = Array.from({ length: plan.count }, (_, index) => {
    const { train, test } = plan.fold(index);
    const { y, weights } = data;
    const answers = {
      y: Array.from(test, (i) => y[i]),
      weights: weights && Float64Array.from(test, (i) => weights[i]),
    };
    if (task === 'classification')
      for (const c of missingClasses(classes, sizes, classTotals(data, strata, train), index))
        untrained.add(c);
    if (leans) overall.push(judge.score(answers, guess(data, strata, all, test.length)));
    return judge.score(answers, guess(data, strata, train, test.length));
  });
  const guesses = (leans ? [baselines, overall] : [baselines]).map((scores) => summarise(scores).score);
  const baseline = (judge.metric.better === 'higher' ? Math.max : Math.min)(...guesses);
  const rare = classes.filter((_, c) => sizes[c] > 0 && sizes[c] < plan.count && !untrained.has(c));
  const warnings = plan.warning ? [plan.warning] : [];
  if (untrained.size > 0) {
    const labels = showList(classes.filter((_, c) => untrained.has(c)));
    warnings.push(
      `Some folds have no training row of the class ${labels}, and cannot predict it. Add rows of it.`,
    );
  }
  if (rare.length > 0 && plan.count < all.length) {
    warnings.push(
      `The class ${showList(rare)} has fewer rows than the ${plan.count} folds, so some folds do not test it. Use fewer folds, or add rows.`,
    );
  }
  return { data, codes, plan, judge, baseline, warnings };
}

/** What to say of folds in which the metric had no meaning. Throws if it had none in any. */
export function undefinedScores({ metric }: Judge, scores: readonly number[]): string[] {
  const count = scores.filter(Number.isNaN).length;
  const fault = `${metric.name} is not defined in ${count} of ${scores.length} folds, whose rows are too few or too alike`;
  if (count === scores.length) throw invalidData(`${fault}. Use fewer folds, or another metric.`);
  return count > 0 ? [`${fault}. The score is the mean of the others.`] : [];
}
