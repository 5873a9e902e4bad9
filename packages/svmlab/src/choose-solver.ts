/** From the options to the solver, its kernel, and a way to make its learner. */
import type { Kernel, Learner } from '@svmlab/core';
import { autoKernel, autoOptions, autoSolver } from './auto-solver.js';
import {
  badOption,
  pick,
  solverOptions,
  type SolverName,
  type SolverOptions,
  type TaskName,
  type TrainOptions,
} from './options.js';
import { checkWarmStart, formOf, loadSolver, toKernel } from './solvers.js';
import { taskFromOptions } from './task.js';

interface SolverChoice {
  readonly solver?: SolverName;
  readonly kernel?: Kernel;
  readonly linear: boolean;
  create(changes?: SolverOptions): Learner;
}

export async function chooseSolver(
  options: TrainOptions,
  task: TaskName,
  size: { rows: number; classes: number; text?: boolean },
  wrap = (learner: Learner) => learner,
): Promise<SolverChoice> {
  const { solver = 'auto', loss, penalty, map } = options;
  const own = pick(options, solverOptions);
  if (typeof solver === 'object') {
    if (map)
      throw badOption(`To put a map before the learner ${solver.name}, use mapped(), or name the solver.`);
    const [stray] = Object.keys(own);
    if (stray)
      throw badOption(
        `The learner ${solver.name} brings its own options. Give ${stray} to it, or name the solver.`,
      );
    const kernel = solver.options?.kernel as Kernel | undefined;
    return { kernel, linear: !kernel, create: () => wrap(solver) };
  }
  const optionsOf = (name: SolverName, changes?: SolverOptions): SolverOptions => {
    const given = { ...own, ...changes };
    return solver === 'auto' ? { ...autoOptions(name, given, { ...size, task }), ...given } : given;
  };
  if (map) {
    const inner = solver === 'auto' ? autoSolver({ task, kernel: 'linear', loss, penalty, ...size }) : solver;
    const make = await (await import('./map.js')).loadMappedSolver(map, inner, wrap);
    return {
      kernel: toKernel('block', own),
      linear: false,
      create: (changes) => make(task, optionsOf(inner, changes)),
    };
  }
  if (solver === 'auto') Object.assign(own, autoKernel(own, size));
  const kernel = toKernel(solver, own);
  const name = solver === 'auto' ? autoSolver({ task, kernel: kernel.name, loss, penalty, ...size }) : solver;
  if (options.start) checkWarmStart(name, kernel);
  const make = await loadSolver(name, kernel);
  return {
    solver: name,
    kernel,
    linear: formOf(name, kernel).linear,
    create: (changes) => wrap(make(task, optionsOf(name, changes))),
  };
}

/** Finds the faults in the options that no data could mend, so that nobody waits for a large file to hear of them. */
export async function checkAhead(options: TrainOptions): Promise<void> {
  const task = taskFromOptions(options) ?? (options.epsilon === undefined ? 'svc' : 'svr');
  if (!options.task && options.nu !== undefined) return;
  const check = async (text: boolean) =>
    (await chooseSolver(options, task, { rows: 0, classes: 0, text })).create();
  // Text gets a linear solver, which takes other options.
  await check(false).catch((fault) => check(true).catch(() => Promise.reject(fault)));
}
