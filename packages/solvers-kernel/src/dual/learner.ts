/** A user's solver, or a user's problem, with all else that a learner needs: the tasks, the classes and the report. */
import { checkOptions, outOfTime, rules, SvmlabError, type Job } from '@svmlab/core';
import { kernelRows } from '@svmlab/core/kernel-traits';
import { giveWay } from '@svmlab/engine';
import { inlineJob } from '@svmlab/engine/threads';
import type { ExpansionData, SvmLearner } from '@svmlab/model';
import { blockTask } from '../block/task.js';
import { anyTask } from '../contracts/specs.js';
import { vectorsOf } from '../fit/assemble.js';
import { fitWith, kernelLearner } from '../fit/learner.js';
import { toSettings, type KernelOptions } from '../fit/options.js';
import { check } from './check.js';
import { feasibleStart } from './feasible.js';
import { refusal, withTerms, type DualTerms } from './input.js';
import type { DualProblem, DualSolution } from './problem.js';
import { solveEach } from './task.js';

/** Gives a feasible β. The problem's `start` is one, and is the solver's to change, as are its other terms. */
export type DualSolver = (
  problem: DualProblem & { readonly start: Float64Array },
  tools: DualTools,
) => Found | Promise<Found>;

interface Found {
  readonly beta: ArrayLike<number>;
  readonly steps?: number;
}

export interface DualTools {
  /** The kernel between variable v and every variable, in float64. Each call computes it afresh. */
  kernelRow(v: number): Float64Array;
  /** Whether the time limit has passed. It throws after an abort. */
  outOfTime(): boolean;
  readonly seed: number;
}

export interface DualMethod {
  readonly name: string;
  /** Gives the terms that differ from those of the task's own problem. */
  readonly pose?: (problem: DualProblem) => Partial<DualTerms>;
  /** Default: the block solver. Any other runs on the calling thread. */
  readonly solve?: DualSolver;
}

const methodRules = { name: rules.text, pose: rules.function, solve: rules.function };

function copyOf({ x, kernel, rows, linear, lower, upper, sums, tolerance }: DualProblem): DualProblem {
  return {
    x,
    kernel,
    rows: rows.slice(),
    linear: linear.slice(),
    lower: lower.slice(),
    upper: upper.slice(),
    sums: [...sums],
    tolerance,
  };
}

function restate(name: string, pose: Required<DualMethod>['pose'], given: DualProblem): DualProblem {
  const changes = pose(copyOf(given));
  if (!rules.object[0](changes) || changes instanceof Promise)
    throw refusal(
      name,
      'pose must return the terms that it changes, such as { lower, upper }, and not a promise.',
    );
  const problem = withTerms(name, given, changes);
  // The intercept is read from the multipliers.
  if (problem.sums.length === given.sums.length) return problem;
  throw refusal(
    name,
    `pose gave ${problem.sums.length} sums, and the task has ${given.sums.length}. Choose another task or bias.`,
  );
}

/** Nothing but β and the steps is taken on the solver's word. */
async function solveAndCheck(
  name: string,
  solve: DualSolver,
  problem: DualProblem,
  job: Job,
): Promise<DualSolution> {
  const { x, kernel, rows } = problem;
  let rowOf: ReturnType<typeof kernelRows> | undefined;
  const kernelRow = (v: number) => {
    if (rows[v] === undefined)
      throw refusal(name, `kernelRow was given ${v}. The variables are 0 to ${rows.length - 1}.`);
    rowOf ??= kernelRows(kernel, x, vectorsOf(problem, rows));
    return rowOf(rows[v]).slice();
  };
  await giveWay(job);
  const tools = { kernelRow, outOfTime: () => outOfTime(job), seed: job.seed };
  const found = await solve({ ...copyOf(problem), start: feasibleStart(problem) }, tools);
  const late = outOfTime(job);
  const { beta, multipliers, objective, gap, optimal } = await check(name, problem, found?.beta, job);
  const stop = optimal ? 'converged' : late ? 'time-limit' : 'budget';
  return { beta, multipliers, objective, gap, stop, steps: found.steps ?? 0 };
}

/** A learner with the options and tasks of `block`, on your own solver, your own problem, or both. */
export function dualLearner(method: DualMethod, options: KernelOptions = {}): SvmLearner<ExpansionData> {
  const { name, pose, solve } = checkOptions('dualLearner', method, methodRules);
  if (!name)
    throw new SvmlabError(
      'invalid-option',
      "dualLearner: name is missing. Give one, as in { name: 'mine', solve }.",
    );
  // Other terms mean another loss, and the report says so to whatever compares objectives.
  const settings = { ...toSettings({ name, options: anyTask }, options), ...(pose && { loss: name }) };
  const task = solve
    ? {
        module: import.meta.url,
        name,
        run: solveEach((problem, job) => solveAndCheck(name, solve, problem, job)),
      }
    : blockTask;
  const learner = kernelLearner(name, settings, (fit) =>
    fitWith(task)({
      ...fit,
      job: solve ? inlineJob(fit.job) : fit.job,
      restate: pose && ((problem) => restate(name, pose, problem)),
    }),
  );
  return solve ? { ...learner, fit: (data, run) => learner.fit(data, { ...run, threads: 1 }) } : learner;
}
