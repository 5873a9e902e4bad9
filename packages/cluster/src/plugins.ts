/** The modules that a worker's operator lists, and the running of tasks that use the kernels in them. */
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { SvmlabError, type CustomKernel, type Job } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { defineTask } from '@svmlab/engine';
import { inlineJob } from '@svmlab/engine/threads';
import { isTask, type AnyTask } from './catalogue.js';
import { isUserKernel, withKernels, withoutKernels } from './user-kernels.js';

export interface Plugins {
  readonly modules: readonly string[];
  readonly tasks: readonly AnyTask[];
  readonly kernels: readonly CustomKernel[];
}

/** A file, or a package that is installed in the working folder. */
function locate(given: string): string {
  const path = given.startsWith('file:') ? fileURLToPath(given) : resolve(given);
  return pathToFileURL(createRequire(resolve('package.json')).resolve(existsSync(path) ? path : given)).href;
}

/** An export may be a list of kernels, or a tunable one, which stands for its variants. */
const exportsOf = async (module: string): Promise<unknown[]> =>
  Object.values(await import(module))
    .flat()
    .flatMap((value) => (isUserKernel(value) && (value as { variants?: unknown[] }).variants) || [value]);

export async function loadPlugins(listed: readonly string[]): Promise<Plugins> {
  const modules = [] as string[];
  const found = new Set<unknown>();
  for (const given of listed) {
    const refuse = (message: string) => new SvmlabError('invalid-option', `The plugin ${given} ${message}`);
    let values;
    try {
      modules.push(locate(given));
      values = await exportsOf(modules.at(-1)!);
    } catch (error) {
      const reason = String((error as Error)?.message ?? error).split('\n')[0];
      throw refuse(`did not load (${reason}). Name a JavaScript module that runs on this machine.`);
    }
    if (!values.some((value) => isTask(value) || isUserKernel(value)))
      throw refuse('exports nothing to run. Export what customKernel, defineLearner or defineTask gives.');
    for (const value of values) found.add(value);
  }
  const kernels = [...found].filter(isUserKernel);
  const twin = kernels.find(({ id }, k) => kernels.findIndex((other) => other.id === id) < k);
  if (twin)
    throw new SvmlabError(
      'invalid-option',
      `Two kernels have the id ${showValue(twin.id)}. Give each its own.`,
    );
  return { modules, kernels, tasks: [...found].filter(isTask) };
}

interface Hosted {
  readonly module: string;
  readonly name: string;
  readonly input: unknown;
  readonly plugins: readonly string[];
}

/** A function cannot be cloned, so the thread loads the kernels itself, and keeps the task's children too. */
export const hostTask = defineTask(import.meta.url, 'hostTask', async (hosted: Hosted, job: Job) => {
  const kernels = (await Promise.all(hosted.plugins.map(exportsOf))).flat().filter(isUserKernel);
  const task: AnyTask = (await import(hosted.module))[hosted.name];
  return withoutKernels(await task.run(withKernels(hosted.input, kernels), inlineJob(job))).bare;
});
