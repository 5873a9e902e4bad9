/**
 * The fits of a search that have one kernel, as one task: on each fold, every C in rising order. It gives what the fits
 * say of the held-out rows, and makes no model.
 */
import {
  outOfTime,
  type CheckedDataset,
  type Job,
  type Label,
  type Scores,
  type StopReason,
} from '@svmlab/core';
import { worstStop } from '@svmlab/core/jobs';
import { isUserCode } from '@svmlab/core/kernel-traits';
import { union } from '@svmlab/core/numerics';
import { defineTask, runTask } from '@svmlab/engine';
import { withKernelStore, type KernelStore } from '@svmlab/engine/workspaces';
import { inlineJob } from '@svmlab/engine/threads';
import { labelsFrom, type ExpansionData, type Head } from '@svmlab/model';
import { overflow } from '@svmlab/kernels/products';
import { setUp } from '../dual/set-up.js';
import { coefficientsOf, constantOf, toFunction, type OutputFunction } from '../fit/assemble.js';
import type { KernelSettings } from '../fit/options.js';
import { outputsOf, toTraining, type Training } from '../fit/training.js';
import { startFrom } from '../fit/warm-start.js';
import { stepAlongC, type Point } from './along-c.js';
import { scoreHeldOut } from './held-out.js';

/** The α of a fit over its C, by row: where another fit may begin. */
type Shares = Pick<ExpansionData, 'trainingRows' | 'coefficients'>;

/** Rows of the data. */
interface Fold {
  readonly train: Int32Array;
  readonly test: Int32Array;
  readonly start?: Shares;
}

type Stored = Training & { readonly store?: KernelStore };

export interface PathInput {
  readonly data: CheckedDataset;
  readonly folds: readonly Fold[];
  /** The block solver's, which differ only in C. */
  readonly settings: readonly KernelSettings[];
  readonly wanted: { readonly scores: boolean; readonly shares: boolean };
  /** For each fit. Without it, a fit is limited by counted work. */
  readonly seconds?: number;
}

interface Fitted {
  readonly functions: OutputFunction[];
  readonly stop: StopReason;
  readonly seconds: number;
}

export interface HeldOut extends Omit<Fitted, 'functions'> {
  readonly head: Head;
  /** Absent in a regression, whose scores are its predictions. */
  readonly predicted?: Label[];
  readonly scores?: Scores;
  readonly shares?: Shares;
}

/** A fit may do this many multiply-adds, and the work of so many whole kernel matrices. An ordinary one does about 2. */
const MOST_WORK = { always: 1e10, matrices: 60 };

function mostWorkFor({ x, kernel }: Training, rows: number): number {
  const cost = isUserCode(kernel) ? 1000 : 16 + x.values.length / x.rows;
  return MOST_WORK.always + MOST_WORK.matrices * cost * rows ** 2;
}

const priceOf = (settings: KernelSettings) => ('C' in settings ? settings.C : 1);

function sharesOf(rows: number, { functions }: Fitted, settings: KernelSettings): Shares {
  const shares = coefficientsOf(rows, functions);
  const { values } = shares.coefficients;
  for (let k = 0; k < values.length; k++) values[k] /= priceOf(settings);
  return shares;
}

/** The fits that were finished by the job's deadline. */
async function fitPath(
  training: Stored,
  input: PathInput,
  { train, start }: Fold,
  job: Job,
): Promise<Fitted[]> {
  const { x, kernel, store } = training;
  const outputs = outputsOf(training, train);
  const samples = outputs.map((output) => ('size' in output ? output.sample() : undefined));
  const startOf = start && startFrom(x.rows, start);
  const points = new Array<Point | undefined>(outputs.length);
  const fits: Fitted[] = [];
  for (const [s, settings] of input.settings.entries()) {
    const began = performance.now();
    const deadline = Math.min(job.deadline, Date.now() + 1000 * (input.seconds ?? Infinity));
    const C = priceOf(settings);
    const functions = outputs.map(constantOf);
    for (const [o, sample] of samples.entries()) {
      if (!sample) continue;
      if (outOfTime(job)) return fits;
      const { terms, unit = 1, read } = setUp(settings, sample);
      const last = points[o] && { ...points[o], growth: C / priceOf(input.settings[s - 1]) };
      const problem = {
        x,
        kernel,
        store,
        ...terms,
        tolerance: settings.tolerance * unit,
        start: last ? undefined : startOf?.(o, terms).map((share) => C * share),
        mostWork: input.seconds ? undefined : mostWorkFor(training, sample.rows.length),
      };
      const { solution } = (points[o] = await stepAlongC(problem, { ...job, deadline }, last));
      const { intercept, scale } = read(solution);
      if (!Number.isFinite(solution.objective + solution.gap + intercept)) throw overflow();
      functions[o] = toFunction(terms.rows, solution.beta, intercept, scale);
    }
    const stop = worstStop(points.flatMap((point) => point?.solution.stop ?? []));
    if (stop === 'time-limit' && outOfTime(job)) break;
    fits.push({ functions, stop, seconds: (performance.now() - began) / 1000 });
  }
  return fits;
}

async function runFold(training: Stored, input: PathInput, fold: Fold, job: Job): Promise<HeldOut[]> {
  const { settings, wanted } = input;
  const { head, x } = training;
  const fits = await fitPath(training, input, fold, job);
  const answers = await scoreHeldOut(
    training,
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
  const { x, kernel } = whole;
  async function runFolds(store?: KernelStore): Promise<HeldOut[][]> {
    const results = [];
    for (const fold of input.folds) {
      const own = input.folds.length > 1 ? trainingOn(input, fold.train, x) : whole;
      results.push(await runFold({ ...own, kernel, store }, input, fold, job));
    }
    return results;
  }
  return rows.length > MOST_STORED ? runFolds() : withKernelStore({ kernel, x, rows }, job, runFolds);
});

/** Fewer rows are fitted sooner than a thread could start. */
const INLINE_ROWS = 200;

/** For each fold, a result for each of the settings that was finished by the job's deadline. */
export function runPath(input: PathInput, job: Job): Promise<HeldOut[][]> {
  const tied = isUserCode(input.settings[0].kernel) && !job.executor?.workers;
  const tiny = input.data.x.rows <= INLINE_ROWS && input.data.x.values.length <= 200 * INLINE_ROWS;
  return runTask(pathTask, input, tied || tiny ? inlineJob(job) : job);
}
