/** Threads in a page. In Node, none of this does anything. */
import { SvmlabError } from '@svmlab/core';
import { addProgram, isPrebundled } from './programs.js';
import { PREBUNDLED, runsPrebundled, serveTasks } from './serve.js';
import type { WorkerFactory } from './web-worker.js';

export type { WorkerFactory };

/**
 * Says how to start a worker, for a page whose bundler or policy does not suit svmlab's own way, or that has tasks of
 * its own. The worker's script imports a package's `/worker` entry. It is tried before the packages' own workers.
 */
export function addWorker(create: WorkerFactory): void {
  if (typeof create === 'function') return addProgram(create, 'user');
  throw new SvmlabError(
    'invalid-option',
    'addWorker takes a function that makes a worker: () => new Worker(...).',
  );
}

/**
 * `addWorker` for a package's browser entry, whose URL is `entry`.
 *
 * Vite's development server moves the entry to a bundle of dependencies, and leaves the worker's script behind or
 * unconverted. That bundle has none of the page's code, so there it is the worker's script too.
 */
export function addPackageWorker(
  entry: string | undefined,
  create: WorkerFactory,
  holds: 'package' | 'every package' = 'package',
): void {
  if (runsPrebundled()) return serveTasks();
  addProgram(
    isPrebundled(entry) ? () => new Worker(entry!, { type: 'module', name: PREBUNDLED }) : create,
    holds,
  );
}
