/**
 * The fits of a search that have one kernel, as one task: on each fold, every C in rising order. It gives what the fits
 * say of the held-out rows, and makes no model.
 */
import type { CheckedDataset, Job, Label, Scores } from '@svmlab/core';
import { isUserCode } from '@svmlab/core/kernel-traits';
import { union } from '@svmlab/core/numerics';
import { defineTask, runTask } from '@svmlab/engine';
import { inlineJob } from '@svmlab/engine/threads';
import { withKernelStore, type KernelStore } from '@svmlab/engine/workspaces';
import { labelsFrom, type ExpansionData, type Head } from '@svmlab/model';
import { coefficientsOf } from '../fit/assemble.js';
import type { KernelSettings } from '../fit/options.js';
import { toTraining, type Training } from '../fit/training.js';
import { startFrom } from '../fit/warm-start.js';
import { smallPairs } from '../pairs/solve.js';
import { fitPath, priceOf, type Fitted, type Path } from './fold.js';
import { scoreHeldOut } from './held-out.js';

/** The α of a fit over its C, by row: where another fit may begin. */
type Shares = Pick<ExpansionData, 'trainingRows' | 'coefficients'>;

/** Rows of the data. */
interface Fold {
  readonly train: Int32Array;
  readonly test: Int32Array;
  readonly start?: Shares;
}

export interface PathInput extends Pick<Path, 'settings' | 'seconds'> {
  readonly data: CheckedDataset;
  readonly folds: readonly Fold[];
  readonly wanted: { readonly scores: boolean; readonly shares: boolean };
}

export interface HeldOut extends Omit<Fitted, 'functions'> {
  readonly head: Head;
  /** Absent in a regression, whose scores are its predictions. */
  readonly predicted?: Label[];
  readonly scores?: Scores;
  readonly shares?: Shares;
}

function sharesOf(rows: number, { functions }: Fitted, settings: KernelSettings): Shares {
  const shares = coefficientsOf(rows, functions);
  const { values } = shares.coefficients;
  for (let k = 0; k < values.length; k++) values[k] /= priceOf(settings);
  return shares;
}

async function runFold(
  training: Training,
  store: KernelStore | undefined,
  input: PathInput,
  fold: Fold,
  job: Job,
): Promise<HeldOut[]> {
  const { settings, seconds, wanted } = input;
  const { head, x, kernel } = training;
  const start = fold.start && startFrom(x.rows, fold.start);
  const fits = await fitPath({ training, settings, store, start, seconds }, job);
  const answers = await scoreHeldOut(
    { x, kernel, store },
    fits.map(({ functions }) => functions),
    fold.test,
    job,
    (scores) => ({
      ...(head.kind !== 'regression' && { predicted: labelsFrom(head, scores) }),
      ...((head.kind === 'regression' || wanted.scores) && { scores }),
    }),
  );
  return fits.map((fit, s) => ({
    head,
    stop: fit.stop,
    seconds: fit.seconds,
    ...answers[s],
    ...(wanted.shares && { shares: sharesOf(x.rows, fit, settings[s]) }),
  }));
}

/** With no weight, the other rows have no say in a default γ or in balanced class weights. */
function trainingOn({ data, settings }: PathInput, rows: Int32Array, x = data.x): Training {
  const weights = new Float64Array(x.rows);
  for (const i of rows) weights[i] = data.weights?.[i] ?? 1;
  return toTraining({ ...data, x, weights }, settings[0]);
}

/** Each thread may hold a store, and one of this many rows takes 256 MiB. */
const MOST_STORED = 8192;

/** @task */
export const pathTask = defineTask(import.meta.url, 'pathTask', async (input: PathInput, job: Job) => {
  const rows = union(input.folds.map(({ train }) => train));
  const whole = trainingOn(input, rows);
  // The engine's routine for small pairs of classes computes its own values, and takes no start.
  const isPaired = !!smallPairs({ training: whole, settings: input.settings[0], job });
  const asked = isPaired ? { ...input, wanted: { ...input.wanted, shares: false } } : input;
  const { x, kernel } = whole;
  async function runFolds(store?: KernelStore): Promise<HeldOut[][]> {
    const results = [];
    for (const fold of input.folds) {
      const own = input.folds.length > 1 ? trainingOn(input, fold.train, x) : whole;
      results.push(await runFold({ ...own, kernel }, store, asked, fold, job));
    }
    return results;
  }
  return isPaired || rows.length > MOST_STORED
    ? runFolds()
    : withKernelStore({ kernel, x, rows }, job, runFolds);
});

/** Fewer rows are fitted sooner than a thread could start. */
const INLINE_ROWS = 200;

/** For each fold, a result for each of the settings that was finished by the job's deadline. */
export function runPath(input: PathInput, job: Job): Promise<HeldOut[][]> {
  const tied = isUserCode(input.settings[0].kernel) && !job.executor?.workers;
  const tiny = input.data.x.rows <= INLINE_ROWS && input.data.x.values.length <= 200 * INLINE_ROWS;
  return runTask(pathTask, input, tied || tiny ? inlineJob(job) : job);
}
