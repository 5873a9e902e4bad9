/**
 * Threads in a page. A bundled worker cannot import a task when it is asked for, so each package that has tasks offers
 * a program that holds them all. Each program has a pool, and a task goes to the first program that knows its name.
 *
 * A page that is not cross-origin isolated has no shared memory. There a pool is one worker, and an abort ends it.
 */
import { SvmlabError, type Executor, type Job } from '@svmlab/core';
import type { TaskName } from '../threads/messages.js';
import { createPool, type Pool } from '../threads/pool.js';
import { sharesMemory } from '../threads/shared-memory.js';
import { helpers } from '../threads/team.js';
import { webWorkers, type WorkerFactory } from './web-worker.js';

/** Whether a module is in the bundles of dependencies that Vite's development server makes. */
export const isPrebundled = (url: string | undefined): boolean => !!url?.includes('/.vite/deps/');

/** In a worker's list of tasks: it can import any that is prebundled. */
export const ANY_PREBUNDLED = '**';

/** Whose program is tried first. A package that loads late must not displace a wider choice. */
const ranks = { user: 0, 'every package': 1, package: 2 };

interface Program {
  readonly pool: Pool;
  readonly rank: number;
  /** The names of its tasks, once any of its workers has started. */
  tasks?: readonly string[];
  /** Until then: what the first worker says, or why it did not start. */
  greeting?: Promise<readonly string[] | Error>;
  greeted?(tasks: readonly string[] | Error): void;
}

/** By rank, and then the latest first. */
const programs: Program[] = [];
/** The best guess at where the next task will go. */
let likeliest: Program | undefined;

export let threadPool: Executor | undefined;

export function threadsFor(wanted?: number): number {
  return sharesMemory && (threadPool || helpers()) ? (wanted ?? navigator.hardwareConcurrency ?? 1) : 1;
}

export function addProgram(create: WorkerFactory, source: keyof typeof ranks): void {
  if (typeof Worker !== 'function') return;
  threadPool ??= { submit: async (task, input, job) => submit(await poolFor(task), task, input, job) };
  const start = webWorkers(create, (tasks) => {
    if (!(tasks instanceof Error)) program.tasks = tasks;
    program.greeted?.(tasks);
  });
  const program: Program = { pool: createPool(start, threadsFor()), rank: ranks[source] };
  programs.unshift(program);
  [likeliest] = programs.sort((a, b) => a.rank - b.rank);
}

async function tasksOf(program: Program): Promise<readonly string[] | Error> {
  if (program.tasks) return program.tasks;
  return (program.greeting ??= new Promise((resolve) => {
    program.greeted = resolve;
    program.pool.startThreads(1);
  }));
}

export function startThreads(wanted: number): void {
  if (!likeliest) return;
  void tasksOf(likeliest);
  likeliest.pool.startThreads(wanted);
}

async function poolFor({ module, name }: TaskName): Promise<Pool> {
  const failed = new Map<Program, Error>();
  for (const program of [...programs]) {
    const tasks = await tasksOf(program);
    if (tasks instanceof Error) failed.set(program, tasks);
    else if (tasks.includes(name) || (isPrebundled(module) && tasks.includes(ANY_PREBUNDLED)))
      return (likeliest = program).pool;
  }
  // The network may be back by the next fit.
  for (const program of failed.keys()) program.greeting = undefined;
  const [reason] = failed.values();
  throw (
    reason ??
    new SvmlabError(
      'unavailable',
      `No worker has the task ${name}. Import its module in a worker script of your own, and pass that to addWorker().`,
    )
  );
}

function submit<Output>(pool: Pool, task: TaskName, input: unknown, job: Job): Promise<Output> {
  return pool.submit(task, input, sharesMemory ? job : { ...job, threads: 1 });
}

/** The input of the task that every worker has, which runs another task on each of several inputs. */
export interface Together extends TaskName {
  readonly inputs: readonly unknown[];
  readonly phase: string;
}

export const TOGETHER = '*';

/** Without shared memory, tasks travel in one message, so that the rows that they have in common are copied once. */
export const runTogether = sharesMemory
  ? undefined
  : async <Output>(
      task: TaskName,
      inputs: readonly unknown[],
      job: Job,
      phase: string,
    ): Promise<Output[]> => {
      const input: Together = { module: task.module, name: task.name, inputs, phase };
      return submit(await poolFor(task), { module: '', name: TOGETHER }, input, job);
    };
