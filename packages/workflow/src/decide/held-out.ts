/** One model of all the rows, and each row's scores from a model that did not see it. Every decision is fitted to these. */
import {
  childSeed,
  SvmlabError,
  type Dataset,
  type Features,
  type FitRun,
  type FittedModel,
  type Job,
  type Learner,
  type Model,
  type Scores,
  type StopReason,
} from '@svmlab/core';
import { checkSize } from '@svmlab/core/checks';
import { worstStop } from '@svmlab/core/jobs';
import { partsOf, type Head } from '@svmlab/model';
import { classScores } from '@svmlab/model/forms';
import { foldData, type FoldPlan } from '../choose/folds.js';
import { takesKernelValues, type Rows } from '../data.js';
import { findHead } from '../inner-model.js';
import { runEach } from '../lanes.js';

export interface HeldOut {
  /** What `scores` mean. */
  readonly head: Head;
  /** A row for each row of the data. One that no fold tests has zeros. */
  readonly scores: Scores;
  /** The rows that each fold tests. */
  readonly folds: readonly Int32Array[];
  /** 1 for a row whose scores were `blankScores`. */
  readonly blank: Uint8Array;
}

/** A model's intercepts: what it gives a text with no known word, or a row that is far from every support vector. */
export function blankScores(model: Pick<Model, 'data'>): Scores | undefined {
  const { scorer } = partsOf(model);
  if (scorer.kind !== 'linear' && scorer.kind !== 'expansion') return undefined;
  return { rows: 1, columns: scorer.intercepts.length, values: scorer.intercepts };
}

function inFold(error: unknown): never {
  if (!(error instanceof SvmlabError) || error.code === 'aborted') throw error;
  const message = `In a calibration fold, which has only part of the rows: ${error.message}`;
  throw new SvmlabError(error.code, message, { cause: error });
}

interface Work {
  readonly learner: Learner;
  /** As the caller gave them, and checked. */
  readonly given: Dataset<Features>;
  readonly data: Rows;
  readonly plan: FoldPlan;
  /** Whether each pair's score is needed. If not, each class's is kept, which is far fewer. */
  readonly pairs: boolean;
}

export async function fitAndHoldOut(
  { learner, given, data, plan, pairs }: Work,
  { start, signal }: FitRun,
  job: Job,
): Promise<{ whole: FittedModel; held: HeldOut; stop: StopReason }> {
  const { rows } = data.x;
  const folds = new Array<Int32Array>(plan.count);
  const blank = new Uint8Array(rows);
  let whole!: FittedModel;
  let held!: HeldOut;
  const work = { count: plan.count + 1, phase: 'fitting and calibrating' };
  const stops = await runEach(job, signal, work, async (index, lane) => {
    if (index === 0) {
      whole = await learner.fit(given, { ...lane, seed: job.seed, ...(start && { start }) });
      return whole.report.stop;
    }
    const fold = plan.fold(index - 1);
    const [train, test] = foldData(data, fold, takesKernelValues(learner));
    const model = await learner.fit(train, { ...lane, seed: childSeed(job.seed, index) }).catch(inFold);
    const raw = await model.decisionBatch(test.x, { ...lane, timeLimit: undefined, onProgress: undefined });
    const own = findHead(model, test.x);
    const reduces = !pairs && own.kind === 'one-vs-one' && own.classes.length > 2;
    const { columns, values } = reduces ? classScores(own, raw) : raw;
    checkSize('values', rows * columns);
    held ??= {
      head: reduces ? { kind: 'one-vs-rest', classes: own.classes } : own,
      scores: { rows, columns, values: new Float64Array(rows * columns) },
      folds,
      blank,
    };
    const intercepts = blankScores(model)?.values;
    folds[index - 1] = fold.test;
    fold.test.forEach((i, r) => {
      held.scores.values.set(values.subarray(r * columns, (r + 1) * columns), i * columns);
      blank[i] = Number(!!intercepts?.every((b, c) => Math.abs(raw.values[r * raw.columns + c] - b) < 1e-9));
    });
    return model.report.stop;
  });
  return { whole, held, stop: worstStop(stops) };
}
