/** The folds of a decision. A classifier's have to hold out every row once, and to train on every class each time. */
import { toClasses, type Label, type ModelTask } from '@svmlab/core';
import { invalidData, showValue } from '@svmlab/core/checks';
import { cutTimes, dependenceOf } from '../choose/dependence.js';
import { planFolds, type FoldPlan } from '../choose/folds.js';
import { weightedRows, type Rows } from '../data.js';
import { weightUnit } from '../prepare/weight-unit.js';

const STRETCHES_PER_FOLD = 3;
/** With fewer, an inner fit would see the class in one row or none, and its curves would be noise. */
const LEAST_CLASS_ROWS = 3;

/** The true answers. A regression has only `counts`. */
export interface Answers {
  readonly classes: readonly Label[];
  readonly codes: Int32Array;
  /** The rows of each class that have weight. */
  readonly members: readonly number[][];
  /** Each row's weight, as a count of rows. */
  readonly counts: Float64Array;
  /** The most folds in which each has a row of every class, where that is needed. */
  readonly mostFolds: number;
}

export function answersOf(data: Rows, task: ModelTask, calibrates: boolean): Answers {
  const unit = weightUnit(data.weights);
  const counts = data.weights?.map((weight) => weight / unit) ?? new Float64Array(data.x.rows).fill(1);
  if (task === 'regression')
    return { classes: [], codes: new Int32Array(), members: [], counts, mostFolds: Infinity };
  const { classes, codes } = toClasses(data);
  const members = classes.map((): number[] => []);
  for (const i of weightedRows(data)) members[codes[i]].push(i);
  const present = members.filter((rows) => rows.length > 0);
  if (present.length < 2)
    throw invalidData(
      `The data has only the class ${showValue(classes[members.indexOf(present[0])])}. Add rows of another class.`,
    );
  const rare = members.findIndex((rows) => rows.length > 0 && rows.length < LEAST_CLASS_ROWS);
  if (calibrates && rare >= 0)
    throw invalidData(
      `Probabilities need at least ${LEAST_CLASS_ROWS} rows of each class, and the class ${showValue(classes[rare])} has ${members[rare].length}. Add rows of it, or do without calibration.`,
    );
  const mostFolds = calibrates ? Math.min(...present.map((rows) => rows.length)) : Infinity;
  return { classes, codes, members, counts, mostFolds };
}

interface InnerOptions {
  readonly folds: number;
  readonly seed: number;
  readonly ordered?: boolean;
}

/** The data's groups, or stretches of its time: a row's neighbours would make its held-out score look too sure. */
function keysOf(data: Rows, { folds, ordered }: InnerOptions): ArrayLike<Label> | undefined {
  const { groups, times: dates } = dependenceOf('decided', data, { ordered });
  const times = ordered ? new Float64Array(data.x.rows).map((_, i) => i) : dates;
  if (groups || !times) return groups;
  const count = STRETCHES_PER_FOLD * folds;
  const cuts = cutTimes(
    weightedRows(data),
    times,
    Array.from({ length: count - 1 }, (_, k) => (k + 1) / count),
  );
  return times.map((time) => cuts.findLastIndex((cut) => cut <= time));
}

const distinctIn = (data: Rows, keys?: ArrayLike<Label>) =>
  keys ? new Set(Array.from(weightedRows(data), (i) => keys[i])).size : 0;

/** Groups give way only where they would leave a fold without a class. The only row of a class is never held out. */
function classFolds(all: Rows, { members, codes, counts }: Answers, asked: InnerOptions): FoldPlan {
  if (members.filter((rows) => rows.length > 1).length < 2)
    throw invalidData('A decision is set on held-out rows, so two classes need two rows or more. Add rows.');
  const data = { ...all, weights: counts.map((count, i) => (members[codes[i]].length > 1 ? count : 0)) };
  const { folds } = asked;
  const options = { ...asked, stratify: true, ordered: false };
  const groups = keysOf(data, asked);
  const distinct = distinctIn(data, groups);
  if (distinct >= 2) {
    const plan = planFolds('decided', data, { ...options, folds: Math.min(folds, distinct), groups });
    const keepsEveryClass = (index: number) => {
      const held = new Set(plan.fold(index).test);
      return members.every((rows) => rows.length === 0 || rows.some((i) => !held.has(i)));
    };
    if (Array.from({ length: plan.count }).every((_, index) => keepsEveryClass(index))) return plan;
  }
  const plan = planFolds('decided', data, { ...options, groups: false });
  if (!groups) return plan;
  const warning =
    'A class lies within one group or stretch of time, so the decision was set on shuffled rows, and may be too sure of new ones. Add rows of it from elsewhere.';
  return { ...plan, warning };
}

/** For several labels a row. Groups and stretches of time stay whole, and a fold may lack a label. */
export function labelFolds(data: Rows, options: InnerOptions): FoldPlan {
  const keys = keysOf(data, options);
  const distinct = distinctIn(data, keys);
  const folds = Math.min(options.folds, distinct > 1 ? distinct : weightedRows(data).length);
  return planFolds('multilabel', data, { ...options, folds, groups: distinct > 1 && keys, ordered: false });
}

/** A regression's are those of cross-validation, which in time order test only the future. */
export function innerFolds(data: Rows, answers: Answers, options: InnerOptions): FoldPlan {
  if (answers.classes.length > 0)
    return classFolds(data, answers, { ...options, folds: Math.min(options.folds, answers.mostFolds) });
  const groups = distinctIn(data, data.groups);
  const division = groups < 2 ? ({ groups: false } as const) : { folds: Math.min(options.folds, groups) };
  return planFolds('decided', data, { ...options, ...division, stratify: false });
}
