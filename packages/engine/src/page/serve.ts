/** The worker's side, in a page. */
import type { Task } from '@svmlab/core';
import { loadedTask, loadedTasks } from '../threads/loaded-tasks.js';
import type { TaskName, ThreadData } from '../threads/messages.js';
import { sharesMemory } from '../threads/shared-memory.js';
import { inlineJob, runTasks } from '../threads/tasks.js';
import { serve, type TaskBody } from '../threads/thread.js';
import { ANY_PREBUNDLED, isPrebundled, TOGETHER, type Together } from './programs.js';
import type { Greeting } from './web-worker.js';

/** The name of a worker whose script is a prebundled entry. */
export const PREBUNDLED = 'svmlab (prebundled)';

export const runsPrebundled = (): boolean => Reflect.get(globalThis, 'name') === PREBUNDLED;

async function load({ module, name }: TaskName): Promise<Task<unknown, unknown>> {
  if (!loadedTasks.has(name) && runsPrebundled() && isPrebundled(module))
    await import(/* @vite-ignore */ /* webpackIgnore: true */ module);
  return loadedTask(name);
}

const together: TaskBody = async (input, job) => {
  const { inputs, phase, ...task } = input as Together;
  return runTasks(await load(task), inputs, (each) => each, job, phase);
};

async function find(task: TaskName): Promise<TaskBody> {
  const body = task.name === TOGETHER ? together : (await load(task)).run;
  // A lone worker runs a task's children itself, which saves copying their inputs out and back.
  return sharesMemory ? body : (input, job) => body(input, inlineJob(job));
}

function accept({ data, ports: [port] }: MessageEvent<ThreadData>): void {
  if (!data?.turn || !port) return;
  const receive = serve(data, (message) => port.postMessage(message), find);
  port.onmessage = (event) => receive(event.data);
  port.onmessageerror = () => reportError(new Error('its task could not be read'));
}

function greet(): void {
  const svmlabTasks = [...loadedTasks.keys(), ...(runsPrebundled() ? [ANY_PREBUNDLED] : [])];
  postMessage({ svmlabTasks } satisfies Greeting);
}

const SERVED = Symbol.for('svmlab.served');

/**
 * Makes this Web Worker a pool thread, with every task that its script loads. The `modules` are kept where a bundler
 * cannot prove them unused, so that the tasks that they import stay in the bundle.
 */
export function serveTasks(...modules: object[]): void {
  if (!('WorkerGlobalScope' in globalThis)) return;
  const served = Reflect.get(globalThis, SERVED) as object[] | undefined;
  Reflect.set(globalThis, SERVED, [...(served ?? []), ...modules]);
  if (served) return;
  addEventListener('message', accept);
  // The rest of the script may define more tasks.
  setTimeout(greet);
}
