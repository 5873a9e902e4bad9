/** The learners that prove how near the optimum they are. They differ only in the solver that each problem is given to. */
import {
  shareMatrix,
  toDataset,
  withJob,
  type Dataset,
  type Features,
  type Job,
  type Matrix,
  type Model,
  type Run,
} from '@svmlab/core';
import { announce } from '@svmlab/core/checks';
import { overall, type Ending } from '@svmlab/core/jobs';
import { allocate, shareArray, sum } from '@svmlab/core/numerics';
import type { OptionsOf } from '@svmlab/core/specs';
import { runTask } from '@svmlab/engine';
import { inlineJob, lossWarnings, startThreads, threadCount } from '@svmlab/engine/threads';
import { specs } from './contracts/specs.js';
import { exactTask, type ExactSolver, type Input } from './exact-task.js';
import { poseLabels, type PosedLabels } from './labels.js';
import { interceptOf, lossOf, penaltyOf, taskOf, toSettings, type Settings } from './options.js';
import { toModel, unpack, type LinearLearner, type LinearModel } from './outputs.js';
import { relativeGap } from './problem.js';
import { toTrainingSet } from './training-set.js';
import { usedColumns } from './used-columns.js';

/** @interface */
export type DualCdOptions = OptionsOf<typeof specs.dualCd.options>;
/** @interface */
export type NewtonOptions = OptionsOf<typeof specs.newton.options>;
/** @interface */
export type CuttingPlaneOptions = OptionsOf<typeof specs.cuttingPlane.options>;
export type ExactOptions = Omit<CuttingPlaneOptions, 'loss'>;

export interface ExactSettings extends Settings<ExactOptions> {
  /** For each class, a factor on C for its rows in its own problem only, which is how LIBLINEAR weighs classes. */
  readonly ownWeights?: readonly number[];
}

/** Up to this many values, over all problems, a fit is over sooner than a thread starts. */
const INLINE_VALUES = 5000;
const SMALL_CELLS = 20_000;
const TALL_ROWS_PER_COLUMN = 100;

/**
 * As many digits as come cheaply. At the optimum no more rows lie on the margin than there are columns, so on tall
 * data the last sweeps of coordinate descent visit few rows. On wide data each digit costs as much as the one before.
 */
function defaultTolerance(solver: ExactSolver, { rows, columns }: Matrix, l1: boolean): number {
  if (solver === 'cutting-plane') return 1e-3;
  if (rows * columns <= SMALL_CELLS) return 1e-9;
  // Under L1 the gap is of the first order in the error of w, so the objective is far nearer than it proves.
  if (solver === 'newton') return l1 ? 1e-3 : 1e-6;
  return rows >= TALL_ROWS_PER_COLUMN * columns ? 1e-5 : 1e-3;
}

/** Checks the data, and states its problems. */
export function pose(solver: ExactSolver, settings: ExactSettings, data: Dataset<Features>, start?: Model) {
  const { x, one, norms, answers, weights, outputs, warnings } = toTrainingSet(
    toDataset(data),
    settings,
    start,
  );
  const penalty = penaltyOf(settings, sum(weights));
  const cost = allocate(Float64Array, weights.length);
  for (let i = 0; i < cost.length; i++) cost[i] = penalty.C * weights[i];
  const columns = usedColumns(x, outputs.features);
  const l1 = settings.penalty === 'l1';
  const input: Omit<Input, 'threads'> = {
    solver,
    x: shareMatrix(columns.x),
    one,
    norms,
    answers: shareArray(answers),
    cost,
    ownWeights: settings.ownWeights,
    free: interceptOf(settings) === 'free',
    l1,
    loss: lossOf(settings),
    tolerance: settings.tolerance ?? defaultTolerance(solver, x, l1),
    problems: outputs.positives.map((positive, problem) => ({
      positive,
      start: outputs.start && shareArray(columns.narrow(unpack(outputs, problem, outputs.start, one))),
    })),
  };
  return { input, outputs, penalty, widen: columns.widen, warnings };
}

export const jobFor = (x: Matrix, problems: number, job: Job): Job =>
  (x.values.length + x.rows) * problems <= INLINE_VALUES ? inlineJob(job) : job;

export function endingWarnings(
  { solver, engine, tolerance, gap, stop }: Ending & { solver: string; engine: string; tolerance: number },
  job: Job,
): string[] {
  const warnings = [...lossWarnings(engine, job)];
  const shortfall = `with a gap of ${gap.toPrecision(2)}, above the tolerance of ${tolerance}`;
  if (job.engine === 'webgpu')
    warnings.push(`${solver} works in float64, which WebGPU lacks, so the ${engine} engine did this fit.`);
  if (stop === 'time-limit') warnings.push(`The time limit ended the fit ${shortfall}. Allow more time.`);
  if (stop === 'stalled')
    warnings.push(`The fit stalled ${shortfall}. Standardise the columns, lower C or raise the tolerance.`);
  return warnings;
}

/** Gives the model, and how each of its problems ended. */
export async function fitExactly(
  solver: ExactSolver,
  settings: ExactSettings,
  data: Dataset<Features>,
  outer: Job,
  start?: Model,
  labels?: PosedLabels,
): Promise<{ model: LinearModel; endings: Ending[] }> {
  const began = performance.now();
  // Threads take as long to start as large data takes to check.
  if (!outer.executor && (data?.y?.length ?? 0) > INLINE_VALUES)
    startThreads(Math.min(2, threadCount(outer)));
  const { input, outputs, penalty, widen, warnings } = pose(solver, settings, data, start);
  announce(warnings, outer);

  const { x, tolerance } = input;
  const { problems } = labels ?? input;
  const job = solver === 'cutting-plane' ? outer : jobFor(x, problems.length, outer);
  const threads = Math.min(threadCount(job), problems.length);
  const { engine, solutions } = await (labels?.solve({ ...input, threads }, job) ??
    runTask(exactTask, { ...input, threads }, job));

  const endings = solutions.map((each) => ({ ...each, gap: relativeGap(each.objective, each.bound) }));
  const ending = overall(endings);
  warnings.push(...endingWarnings({ solver, engine, tolerance, ...ending }, job));
  const options = { ...settings, ...penalty, tolerance };
  const report = {
    solver,
    engine,
    threads,
    options,
    ...ending,
    seconds: (performance.now() - began) / 1000,
    warnings,
  };
  const ws = solutions.map(({ w }) => widen(w));
  return { model: (labels?.toModel ?? toModel)(outputs, ws, report), endings };
}

function exactLearner(name: ExactSolver, settings: ExactSettings): LinearLearner {
  return {
    name,
    task: taskOf(settings),
    options: { ...settings },
    fit: async (data, { start, ...run } = {}) =>
      withJob(run, async (job) => (await fitExactly(name, settings, data, job, start)).model),
    // Balanced weights differ from label to label, and the problems of one task share their costs.
    ...(!settings.classWeights && {
      fitLabelSets: (data: Dataset, run: Run) =>
        withJob(run, async (job) => {
          const labels = poseLabels(data);
          return (await fitExactly(name, settings, labels.first, job, undefined, labels)).model;
        }),
    }),
  } as LinearLearner;
}

/** Dual coordinate descent: the first choice for a linear SVM. */
export function dualCd(options: DualCdOptions = {}): LinearLearner {
  return exactLearner('dual-cd', toSettings(specs.dualCd, options));
}

/** Newton's method on the primal, for the smooth losses, with either penalty. */
export function newton(options: NewtonOptions = {}): LinearLearner {
  return exactLearner('newton', toSettings(specs.newton, options));
}

/** SVMperf's cutting planes, for the hinge loss. */
export function cuttingPlane(options: CuttingPlaneOptions = {}): LinearLearner {
  return exactLearner('cutting-plane', toSettings(specs.cuttingPlane, options));
}
