/** A bundler loses a task's module, so a bundled thread finds it by its name. */
import type { Task } from '@svmlab/core';

/** The tasks that this thread has loaded. More than one under a name is a fault, if that name is asked for. */
export const loadedTasks = new Map<string, Task<never, unknown>[]>();

export function noteTask(task: Task<never, unknown>): void {
  loadedTasks.set(task.name, [...(loadedTasks.get(task.name) ?? []), task]);
}

export function loadedTask(name: string): Task<unknown, unknown> {
  const tasks = loadedTasks.get(name) ?? [];
  if (tasks.length === 1) return tasks[0] as Task<unknown, unknown>;
  throw new Error(`This worker has ${tasks.length} tasks named ${name}. It needs exactly one.`);
}
