/** Several labels for a row: a score for each, and thresholds from rows that inner folds hold out. */
import {
  checkOptions,
  childSeed,
  rules,
  SvmlabError,
  toDataset,
  withJob,
  type Dataset,
  type Features,
  type FitRun,
  type FittedModel,
  type Job,
  type Label,
  type LabelSet,
  type Learner,
  type Run,
} from '@svmlab/core';
import { invalidData, named } from '@svmlab/core/checks';
import { worstStop } from '@svmlab/core/jobs';
import {
  onlySign,
  signsOf,
  toMemberships,
  type LabelSetLearner,
  type Memberships,
} from '@svmlab/core/label-sets';
import { gather, range } from '@svmlab/core/numerics';
import { createModel, type ExpansionData, type FittedSvmModel, type LinearData } from '@svmlab/model';
import type { Evidence } from '../decide/curves.js';
import type { Fold } from '../choose/dependence.js';
import { foldData } from '../choose/folds.js';
import { learnerRule, showList, takesKernelValues, weightedRows, type Rows } from '../data.js';
import { labelFolds } from '../decide/inner-folds.js';
import { secondsLeft } from '../lanes.js';
import { weightUnit } from '../prepare/weight-unit.js';
import { fitOneByOne } from './one-by-one.js';
import { binned, chooseThresholds, fitSigmoids, together, type Aim, type Sigmoid } from './thresholds.js';

type Scorer = LinearData | ExpansionData;

export interface MultilabelOptions {
  /** Gives a row each label whose probability is above this. */
  readonly threshold?: number;
  /** The score that each label's own threshold is to make highest. Default: the sum of the two. */
  readonly chooseThreshold?: 'micro-f1' | 'macro-f1';
  /** The rows are in time order, so the inner folds hold out stretches of them. */
  readonly ordered?: boolean;
}

const aims: Record<string, Aim> = { 'micro-f1': [1, 0], 'macro-f1': [0, 1], both: [1, 1] };

/** Few rows get more folds, so that the folds' models are more like the last. Many need only some of them held out. */
const FOLDS = { fewRows: 1000, ofFew: 5, ofMany: 3, enoughHeldOut: 20_000 };
/** With fewer rows, a label is learned too loosely to rely on. */
const LEAST_ROWS = 5;
/** Where nothing could be held out, the margins stand for probabilities of 12% and 88%. */
const UNVALIDATED: Sigmoid = { slope: 2, offset: 0 };

function innerFolds(data: Rows, seed: number, ordered?: boolean): Fold[] {
  const rows = weightedRows(data).length;
  const plan = labelFolds(data, { folds: rows < FOLDS.fewRows ? FOLDS.ofFew : FOLDS.ofMany, seed, ordered });
  const count = Math.min(plan.count, Math.ceil((FOLDS.enoughHeldOut * plan.count) / rows));
  return Array.from(range(count), (index) => plan.fold(index));
}

function fitScores(learner: Learner, data: Dataset, run: Run) {
  const { fitLabelSets } = learner as Partial<LabelSetLearner>;
  const fitted = fitLabelSets ? fitLabelSets(data, run) : fitOneByOne(learner, data, run);
  return fitted as Promise<FittedModel<Scorer>>;
}

/** What a fold says of each label. It says nothing of one that its training rows all have, or all lack. */
async function validate(
  learner: Learner,
  data: Rows,
  { labels, members }: Memberships,
  fold: Fold,
  run: Run,
) {
  const [train, test] = foldData(data, fold, takesKernelValues(learner));
  const trained = data.weights && gather(data.weights, fold.train);
  const unit = weightUnit(data.weights);
  const weights = Float64Array.from(fold.test, (i) => (data.weights?.[i] ?? 1) / unit);
  const teaches = members.map((own) => !onlySign(gather(signsOf(own, data.x.rows), fold.train), trained));
  if (!teaches.includes(true)) return { evidence: [], stop: 'converged' as const };
  const model = await fitScores(learner, train as Dataset, run);
  const { columns, values } = await model.decisionBatch(test.x, {
    ...run,
    timeLimit: undefined,
    onProgress: undefined,
  });
  const columnOf = new Map(model.classes.map((label, c) => [label, c]));
  const evidence = labels.map((label, c): Evidence | undefined => {
    if (!teaches[c]) return undefined;
    const signs = signsOf(members[c], data.x.rows);
    const column = columnOf.get(label)!;
    const scores = weights.map((_, r) => values[r * columns + column]);
    return binned({ scores, positive: Uint8Array.from(fold.test, (i) => Number(signs[i] > 0)), weights });
  });
  return { evidence, stop: model.report.stop };
}

/** Moves each label's threshold to a score of 0. A label that has one side only keeps its constant score. */
function withThresholds(
  scorer: Scorer,
  labels: readonly Label[],
  constant: readonly number[],
  evidence: readonly Evidence[],
  { threshold, chooseThreshold }: MultilabelOptions,
): Scorer {
  const fitted = fitSigmoids(evidence);
  const sigmoids = labels.map((_, c) =>
    constant[c] ? { slope: 8, offset: 0 } : (fitted?.[c] ?? UNVALIDATED),
  );
  const chosen =
    fitted && typeof threshold !== 'number'
      ? chooseThresholds(evidence, fitted, aims[chooseThreshold ?? 'both'])
      : [];
  const offsets = Float64Array.from(labels, (_, c) => {
    const p = constant[c] ? 0.5 : typeof threshold === 'number' ? threshold : (chosen[c] ?? 0.5);
    return Math.log(p / (1 - p));
  });
  const intercepts = scorer.intercepts.map(
    (b, c) => b - (offsets[c] - sigmoids[c].offset) / sigmoids[c].slope,
  );
  const moved = sigmoids.map(({ slope }, c) => ({ slope, offset: offsets[c] }));
  return { ...scorer, head: { kind: 'multilabel', labels, sigmoids: moved }, intercepts };
}

function labelWarnings(
  { y, weights }: Rows,
  { labels, members }: Memberships,
  constant: readonly number[],
): string[] {
  const counts = members.map((rows) => rows.filter((i) => weights?.[i] !== 0).length);
  const always = labels.filter((_, c) => constant[c] > 0);
  const rare = labels.filter((_, c) => constant[c] <= 0 && counts[c] < LEAST_ROWS);
  return [
    always.length > 0 &&
      `Every row has ${showList(always)}, so the model gives that to any row. Add rows without it.`,
    rare.length > 0 &&
      `Fewer than ${LEAST_ROWS} rows have ${rare.length > 1 ? 'each of ' : ''}${showList(rare)}, which is too few to learn from. Add rows, or leave such labels out.`,
    Array.from(y as ArrayLike<unknown> as Label[][]).every(({ length }) => length === 1) &&
      'Each row has exactly one label, but this model may give a row none or several. To get one, give plain labels and no lists.',
  ].filter((warning) => warning !== false);
}

/** Fit number `index` of `count` in a row. It has its share of the time that is left, and of the progress. */
function turn(job: Job, run: Run, index: number, count: number): Run {
  const phase = index === 0 ? 'fitting each label' : 'choosing thresholds';
  const onProgress: Run['onProgress'] =
    job.progress &&
    (({ fraction, warning }) => {
      if (!warning || index === 0)
        job.progress!({ phase, fraction: (index + fraction) / count, ...(warning && { warning }) });
    });
  const timeLimit = secondsLeft(job, (index === 0 ? 2 : 1) / (count - index + Number(index === 0)));
  return { ...run, seed: index === 0 ? job.seed : childSeed(job.seed, index), timeLimit, onProgress };
}

/** It is a `Learner` too, so that it can go wherever one does. */
export type MultilabelLearner = {
  fit(data: Dataset<Features, LabelSet>, run?: FitRun): Promise<FittedSvmModel<Scorer, Label[]>>;
} & Learner<FittedSvmModel<Scorer>>;

/**
 * A learner for rows that each have a list of labels, from a classifier. Its model has a score and a probability for each
 * label, and predicts those whose score is above 0. Put a pipeline or a map around it, so that all labels share them.
 */
export function multilabel(learner: Learner, options: MultilabelOptions = {}): MultilabelLearner {
  checkOptions('multilabel', { learner: learner ?? null }, { learner: learnerRule });
  const given = checkOptions('multilabel', options, {
    threshold: [(value) => rules.fraction[0](value) && value !== 1, 'a probability between 0 and 1'],
    chooseThreshold: rules.oneOf('micro-f1', 'macro-f1'),
    ordered: rules.boolean,
  });
  if (given.threshold && given.chooseThreshold)
    throw new SvmlabError(
      'invalid-option',
      `${named('threshold')} sets what ${named('chooseThreshold')} would choose. Give one of them.`,
    );
  if (learner.task !== 'classification')
    throw new SvmlabError(
      'invalid-option',
      `Several labels need a classifier, and this task is ${learner.task}. Leave ${named('task')} out.`,
    );
  if (typeof learner.options?.classWeights === 'object')
    throw new SvmlabError(
      'invalid-option',
      `Each of several labels has its own threshold, and no named weight. Leave ${named('classWeights')} out, or use ${named('classWeights', 'balanced')}.`,
    );
  return {
    name: learner.name,
    task: 'multilabel',
    options: { ...learner.options, ...given },
    // A search hands on its last model as `start`. The folds may not see it, so it is passed over.
    fit(rows, whole = {}) {
      const run = { ...whole, start: undefined };
      return withJob(run, async (job) => {
        const began = performance.now();
        const data = { ...toDataset(rows), groups: rows.groups };
        const memberships = toMemberships(data.y);
        const { labels, members } = memberships;
        const constant = members.map((own) => onlySign(signsOf(own, data.x.rows), data.weights));
        if (!constant.includes(0))
          throw invalidData(
            `${labels.length > 0 ? 'Every row has the same labels' : 'No row has a label'}, so there is nothing to learn. Check the target.`,
          );
        const folds = innerFolds(data, job.seed, given.ordered);
        // One fit after another: its labels fill the threads, and it may hold a gigabyte of kernel values.
        const model = await fitScores(learner, data, turn(job, run, 0, folds.length + 1));
        const held: Awaited<ReturnType<typeof validate>>[] = [];
        for (const [k, fold] of folds.entries())
          held.push(
            await validate(learner, data, memberships, fold, turn(job, run, k + 1, folds.length + 1)),
          );
        const evidence = labels.map((_, c) =>
          binned(together(held.flatMap((fold) => fold.evidence[c] ?? []))),
        );
        const stop = worstStop([model.report.stop, ...held.map((fold) => fold.stop)]);
        const warnings = [...labelWarnings(data, memberships, constant), ...model.report.warnings];
        if (stop === 'time-limit' && model.report.stop !== stop)
          warnings.push(
            'The folds that choose the thresholds met the time limit, so those may be off. Raise the limit.',
          );
        const seconds = (performance.now() - began) / 1000;
        const report = {
          ...model.report,
          options: { ...model.report.options, ...given },
          stop,
          seconds,
          warnings,
        };
        return createModel(withThresholds(model.data, labels, constant, evidence, given), {
          report,
          plugins: (model as FittedSvmModel).plugins,
        });
      });
    },
  } satisfies Learner as MultilabelLearner;
}
