/** What a pool thread does in Node. */
import { parentPort, workerData } from 'node:worker_threads';
import type { Task } from '@svmlab/core';
import { loadedTask } from '../threads/loaded-tasks.js';
import type { FromThread, TaskName, ToThread } from '../threads/messages.js';
import { serve, type TaskBody } from '../threads/thread.js';
import type { NodeThreadData } from './flags.js';
import { importTasks, type Module } from './task-modules.js';

type Post = (message: FromThread) => void;

const toPool: Post = (message) => parentPort!.postMessage(message);

function bodyIn(exported: Module, { module, name }: TaskName): TaskBody {
  const task = exported[name] as Task<unknown, unknown> | undefined;
  if (!task)
    throw new Error(
      `${module} exports no task named ${name}. Export it, and leave that module out of any bundle.`,
    );
  return task.run;
}

/** Imports each task from its module. Gives the function that takes the pool's messages. */
export function serveModules(post = toPool): (message: ToThread) => unknown {
  const { preloads } = workerData as NodeThreadData;
  const modules = new Map<string, Module>();
  return serve(workerData, post, async (task) => {
    if (!modules.has(task.module)) modules.set(task.module, await importTasks(task.module, preloads));
    return bodyIn(modules.get(task.module)!, task);
  });
}

/** Makes this a pool thread with the tasks that it has loaded, and no others. */
export function serveLoaded(): void {
  parentPort!.on(
    'message',
    serve(workerData, toPool, ({ name }) => loadedTask(name).run),
  );
}

/** A bundle that has a copy of this module, and of some tasks. */
export interface Bundled {
  /** What loads the bundle's copy of a module, if it has one. */
  find(url: string): (() => Promise<Module>) | undefined;
  /** This module as it is outside the bundle. */
  importOriginal(): Promise<{ serveModules: typeof serveModules }>;
  finished(task: string): void;
}

/**
 * `serveModules` for a thread that starts from a bundle. Any other task imports the packages themselves, and must meet
 * their error class and their teams, so the original of this module serves it. The two meet only through the pool, and
 * the original's child tasks are told apart by negative numbers.
 */
export function serveBundle({ find, importOriginal, finished }: Bundled): (message: ToThread) => unknown {
  const own = serve(workerData, toPool, async (task) => {
    const body = bodyIn(await find(task.module)!(), task);
    return async (input, job) => {
      const output = await body(input, job);
      finished(task.name);
      return output;
    };
  });
  let original: Promise<(message: ToThread) => unknown> | undefined;
  const negated: Post = (message) =>
    toPool(message.type === 'submit' ? { ...message, child: -message.child } : message);

  async function toOriginal(message: ToThread): Promise<unknown> {
    original ??= importOriginal().then((module) => module.serveModules(negated));
    return (await original)(message);
  }

  return (message) => {
    if (message.type === 'child-done' && message.child < 0)
      return toOriginal({ ...message, child: -message.child });
    if (message.type !== 'run') return own(message);
    // No bundle has the GPU's engine.
    const { module, settings } = message.order;
    return settings.engine !== 'webgpu' && find(module) ? own(message) : toOriginal(message);
  };
}
