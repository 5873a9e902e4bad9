import type { Executor, Job, Task } from '@svmlab/core';
import { throwIfAborted } from '@svmlab/core/jobs';
import { runTogether, threadPool, threadsFor } from '#platform';
import { noteTask } from './loaded-tasks.js';
import { helpers } from './team.js';

/**
 * Names a function so that other threads can find it. Export the result from `module` under `name`. A bundler loses
 * the module, so in a bundle the name alone must tell it from every other task.
 */
export function defineTask<Input, Output>(
  module: string,
  name: string,
  run: Task<Input, Output>['run'],
): Task<Input, Output> {
  const task = { module, name, run };
  noteTask(task);
  return task;
}

/** How many threads a job may use. */
export function threadCount(job: { readonly threads?: number }): number {
  return threadsFor(job.threads);
}

/** Starts the threads that a job is about to need, so that they load while the caller prepares their work. */
export { startThreads } from '#platform';

/** Runs tasks one after another on the caller's thread. */
const inline: Executor = {
  async submit(task, input, job) {
    throwIfAborted(job);
    return task.run(input, job);
  },
};

/** The job, kept on the caller's thread with all its tasks: for tiny work, and for inputs that cannot be cloned. */
export function inlineJob(job: Job): Job {
  return { ...job, threads: 1, executor: inline };
}

/** A page's timers wait some milliseconds, so there a turn of the event loop costs more. */
const SLICE_MS = 'setImmediate' in globalThis ? 5 : 25;
let sliceEnd = 0;

/** For long loops to await. It throws after an abort, and on the caller's thread lets its event loop run now and then. */
export async function giveWay(job: Job): Promise<void> {
  if (!helpers() && Date.now() >= sliceEnd) {
    await new Promise((resolve) => (globalThis.setImmediate ?? setTimeout)(resolve));
    sliceEnd = Date.now() + SLICE_MS;
  }
  throwIfAborted(job);
}

const executorOf = (job: Job): Executor => job.executor ?? threadPool ?? inline;

/** Runs a task on the job's executor. A task may run tasks of its own: while it waits, its thread takes other work. */
export function runTask<Input, Output>(task: Task<Input, Output>, input: Input, job: Job): Promise<Output> {
  return executorOf(job).submit(task, input, job);
}

/**
 * Runs independent tasks, and gives their outputs in order. They start in that order too, so list the
 * largest first. One task reports its own progress; several report how many have finished, as `phase`.
 */
export async function runTasks<Item, Input, Output>(
  task: Task<Input, Output>,
  items: readonly Item[],
  toInput: (item: Item, index: number) => Input,
  job: Job,
  phase: string,
  /** With this, the reports also carry the sum of the finished tasks' objectives. */
  objectiveOf?: (output: Output) => number,
): Promise<Output[]> {
  if (items.length === 1) return [await runTask(task, toInput(items[0], 0), job)];
  if (runTogether && threadPool && !job.executor) return runTogether(task, items.map(toInput), job, phase);
  const quiet = { ...job, progress: undefined };
  const outputs = new Array<Output>(items.length);
  let next = 0;
  let finished = 0;
  let objective = 0;
  const lane = async () => {
    while (next < items.length) {
      const index = next++;
      outputs[index] = await runTask(task, toInput(items[index], index), quiet);
      objective += objectiveOf?.(outputs[index]) ?? 0;
      job.progress?.({ phase, fraction: ++finished / items.length, ...(objectiveOf && { objective }) });
    }
  };
  // A caller that is itself a task may be busy with one child when others finish, and could not refill the queue.
  const lanes = executorOf(job) === inline ? 1 : Math.min(items.length, 512 * threadCount(job));
  const running: Promise<void>[] = [];
  while (running.length < lanes && next < items.length) {
    running.push(lane());
    running.at(-1)!.catch(() => (next = items.length));
    // Hundreds of inputs take long to make, and meanwhile the first tasks finish.
    if (running.length < lanes) await giveWay(job);
  }
  await Promise.all(running);
  return outputs;
}

/** `Promise.all` for tasks that work on the caller's memory, which must outlast them all even when one has failed. */
export async function allOf<T>(tasks: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(tasks);
  return Promise.all(tasks);
}
