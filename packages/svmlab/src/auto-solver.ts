/** What `solver: 'auto'` means. Every solver that it picks is exact, so the choice changes only the wait. */
import type { Kernel } from '@svmlab/core';
import { isGaussian, isLinearKernel } from '@svmlab/core/kernel-traits';
import type { SolverName, SolverOptions, TaskName } from './options.js';
import type { DeclaredOptions } from './solver-table.js';

export interface Problem {
  readonly task: TaskName;
  readonly kernel: Kernel['name'];
  readonly loss?: string;
  readonly penalty?: string;
  readonly rows: number;
  /** 0 unless the task is to classify. */
  readonly classes: number;
  /** Whether the rows have a column of text. */
  readonly text?: boolean;
}

/**
 * Solving the clusters first costs time in proportion to the rows, and saves it in proportion to the rows times the
 * support vectors. Around half this size it wins or loses by how many of those there are (docs/performance.md).
 */
const DCSVM_ROWS = 100_000;

/**
 * What `auto` sets in the solver that it picked. The linear solvers penalise the intercept unless told not to, which
 * makes a model depend on where the origin lies. And where no line parts one class from all the rest, the hinge loss
 * is least with no weights at all, which the squared hinge is not. On text it is also the quicker.
 */
export function autoOptions(
  solver: SolverName,
  { bias, penalty }: SolverOptions,
  { classes = 0, text = false, task }: Partial<Problem> = {},
): Pick<DeclaredOptions, 'intercept' | 'loss'> {
  // Newton's method would otherwise take the logistic loss, which is no SVM.
  const squared = penalty || (text && solver === 'dual-cd');
  const loss = squared && task === 'svc' ? ({ loss: 'squared-hinge' } as const) : {};
  // Text has its own origin, the empty text, and moving that would take a copy of the rows.
  if (bias === false || text) return loss;
  if (solver === 'pegasos' || solver === 'crammer-singer') return { intercept: 'centred' };
  if (solver === 'dual-cd' && classes > 2) return { intercept: 'free', loss: 'squared-hinge' };
  return solver === 'dual-cd' || solver === 'newton' ? { intercept: 'free', ...loss } : {};
}

/** The kernel that `auto` takes in place of the Gaussian. Text has so many features that a line parts it as well as a curve. */
export function autoKernel({ kernel, gamma }: SolverOptions, { text }: Pick<Problem, 'text'>): SolverOptions {
  return text && kernel === undefined && gamma === undefined ? { kernel: 'linear' } : {};
}

export function autoSolver({ task, kernel, loss, penalty, rows, classes }: Problem): SolverName {
  if (loss === 'crammer-singer') return loss;
  if (penalty) return 'newton';
  if (isLinearKernel({ name: kernel }) && task === 'one-class') return 'linear-one-class';
  if (isLinearKernel({ name: kernel }) && (task === 'svc' || task === 'svr'))
    return loss === 'logistic' ? 'newton' : 'dual-cd';
  if (isGaussian({ name: kernel }) && task === 'svc' && classes === 2 && rows >= DCSVM_ROWS) return 'dcsvm';
  return 'block';
}
