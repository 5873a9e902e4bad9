/** Lets a long run go on after its process has been killed. */
import { openCheckpoints } from '#checkpoints';
import type { Executor, FitRun, FittedModel, Learner } from '@svmlab/core';
import { mayHaveHurried } from '@svmlab/core/jobs';
import { isUserCode } from '@svmlab/core/kernel-traits';
import { runTask } from '@svmlab/engine';
import { deserialize, serialize, type SvmModel } from '@svmlab/model';
import { decides } from '../decision-options.js';
import type { CheckpointFolder } from '../node/checkpoint-folder.js';
import { checkpointOptions, pick, runOptions, type TrainOptions } from '../options.js';
import type { Plan } from '../plan.js';
import { formOf } from '../solvers.js';

/** Going on from a model has a cost, so a slice is at least this share of the time so far. */
const LEAST_SLICE = 0.2;

const openFolder = ({ checkpoint, onProgress }: TrainOptions) =>
  openCheckpoints(checkpoint!, (warning) =>
    onProgress?.({ phase: 'checkpointing', fraction: 0, seconds: 0, warning }),
  );

/** Tasks are pure and seeded, so a run that is repeated asks for the same ones, and finds those that had finished. */
function remembering(folder: CheckpointFolder, inner?: Executor): Executor {
  return {
    get workers() {
      return inner?.workers;
    },
    async submit(task, input, job) {
      const entry = folder.entry({ task: task.name, input, seed: job.seed, engine: job.engine });
      const kept = await entry.read();
      if (kept !== undefined) return kept as never;

      const began = Date.now();
      const output = await runTask(task, input, { ...job, executor: inner });
      if (!mayHaveHurried(job, began)) await entry.write(output);
      return output;
    },
  };
}

/** Runs `work` with an executor that keeps each finished task, until the work as a whole is finished. */
export async function keepingTasks<Result>(
  options: TrainOptions,
  work: (executor: Executor) => Promise<Result>,
  isFinished: (result: Result) => boolean,
): Promise<Result> {
  const folder = await openFolder(options);
  const result = await work(remembering(folder, options.executor));
  if (isFinished(result)) await folder.clear();
  return result;
}

/** Fits in slices of time, each going on from the model that the last one saved. */
async function fitInSlices(learner: Learner, plan: Plan, options: TrainOptions): Promise<FittedModel> {
  const {
    checkpointSeconds = checkpointOptions.checkpointSeconds.default,
    timeLimit = Infinity,
    onProgress,
  } = options;
  const { data, kernel, scale, scaleTarget } = plan;
  const folder = await openFolder(options);
  const { x, y, weights } = data;
  const entry = folder.entry({
    x,
    y,
    weights,
    scale,
    scaleTarget,
    name: learner.name,
    options: learner.options,
  });
  const saved = (await entry.read()) as Uint8Array | undefined;
  const plugins = isUserCode(kernel) ? [kernel] : [];
  let start = saved ? deserialize(saved, { plugins }) : options.start;

  const began = performance.now();
  const elapsed = () => (performance.now() - began) / 1000;
  for (let steps = 0; ;) {
    const slice = Math.max(checkpointSeconds, LEAST_SLICE * elapsed());
    const left = timeLimit - elapsed();
    const model = await learner.fit(data, {
      ...pick(options, runOptions),
      start,
      timeLimit: Math.max(1e-3, Math.min(slice, left)),
      onProgress: onProgress && ((progress) => onProgress({ ...progress, seconds: elapsed() })),
    });
    steps += model.report.steps;
    const cutShort = model.report.stop === 'time-limit';
    await (cutShort ? entry.write(serialize(model as unknown as SvmModel)) : folder.clear());
    if (!cutShort || elapsed() >= timeLimit)
      return { ...model, report: { ...model.report, steps, seconds: elapsed() } };
    start = model;
  }
}

export function fitWithCheckpoints(
  learner: Learner,
  plan: Plan,
  options: TrainOptions,
): Promise<FittedModel> {
  const resumes = plan.solver && formOf(plan.solver, plan.kernel!).start === 'resumes';
  if (resumes && !plan.multilabel && !decides(options) && !options.steps)
    return fitInSlices(learner, plan, options);
  const fit = (executor: FitRun['executor']) =>
    learner.fit(plan.data, { ...pick(options, runOptions), executor });
  return keepingTasks(options, fit, ({ report }) => report.stop !== 'time-limit');
}
