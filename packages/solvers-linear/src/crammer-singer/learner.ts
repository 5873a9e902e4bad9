import { withJob, type Dataset, type Features, type Job } from '@svmlab/core';
import { announce, checkSize } from '@svmlab/core/checks';
import type { Ending } from '@svmlab/core/jobs';
import type { OptionsOf } from '@svmlab/core/specs';
import { runTask } from '@svmlab/engine';
import { specs } from '../contracts/specs.js';
import { endingWarnings, jobFor, pose, type ExactSettings } from '../exact-learners.js';
import { exactTask, type Input } from '../exact-task.js';
import { toSettings, withoutStart } from '../options.js';
import { toModel, type LinearLearner, type LinearModel } from '../outputs.js';
import { relativeGap } from '../problem.js';
import { crammerSingerTask } from './solve.js';

/** @interface */
export type CrammerSingerOptions = OptionsOf<typeof specs.crammerSinger.options>;

const solver = specs.crammerSinger.name;
/** With many classes each digit costs as much as all those before it, so by default only a brief fit seeks more than this. */
const TOLERANCE = 1e-3;
const BRIEF_WORK = 5e7;

/** Two classes have opposite weights, whose difference is the hinge loss's model at 2C, with twice the objective. */
async function solveTwo(input: Omit<Input, 'threads'>, job: Job) {
  const cost = input.cost.map((C) => 2 * C);
  const problems = input.problems.slice(-1);
  const { engine, solutions } = await runTask(
    exactTask,
    { ...input, solver: 'dual-cd', cost, problems, threads: 1 },
    job,
  );
  const [{ w, objective, bound, stop, steps }] = solutions;
  const ws = input.problems.length === 1 ? [w] : [-0.5, 0.5].map((share) => w.map((value) => share * value));
  return { engine, ws, objective: objective / 2, gap: relativeGap(objective, bound), stop, steps };
}

/** A class whose rows all weigh 0 has no problem, and takes no part. */
function solveMany({ problems, ...input }: Omit<Input, 'threads'>, job: Job, spare: number) {
  checkSize('values', input.x.rows * problems.length);
  const places = new Map(problems.map(({ positive }, place) => [positive, place]));
  const answers = input.answers.map((answer) => places.get(answer)!);
  return runTask(crammerSingerTask, { ...input, answers, classes: problems.length, spare }, job);
}

export async function fitCrammerSinger(
  settings: ExactSettings,
  data: Dataset<Features>,
  outer: Job,
): Promise<{ model: LinearModel; endings: Ending[] }> {
  const began = performance.now();
  const { input, outputs, penalty, widen, warnings } = pose('dual-cd', settings, data);
  announce(warnings, outer);
  const many = input.problems.length > 2;
  const tolerance = settings.tolerance ?? (many ? TOLERANCE : input.tolerance);
  const job = jobFor(input.x, input.problems.length, outer);
  const spare = settings.tolerance ? 0 : BRIEF_WORK;
  const { engine, ws, ...ending } = await (many ? solveMany : solveTwo)({ ...input, tolerance }, job, spare);
  const report = {
    solver,
    engine,
    threads: 1,
    options: { ...settings, ...penalty, tolerance },
    ...ending,
    seconds: (performance.now() - began) / 1000,
    warnings: [...warnings, ...endingWarnings({ solver, engine, tolerance, ...ending }, job)],
  };
  return { model: toModel(outputs, ws.map(widen), report), endings: [ending] };
}

/**
 * Crammer and Singer's SVM: one problem for all the classes, in which a row's own must beat every other by a margin. It
 * ignores `run.start`.
 */
export function crammerSinger(options: CrammerSingerOptions = {}): LinearLearner {
  const settings = toSettings(specs.crammerSinger, options);
  return {
    name: solver,
    task: 'classification',
    options: { ...settings },
    fit: async (data, run) =>
      withJob(withoutStart(run), async (job) => (await fitCrammerSinger(settings, data, job)).model),
  } as LinearLearner;
}
