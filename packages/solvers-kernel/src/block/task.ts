/** The block solver as a task, on a problem's islands if it has any. */
import type { Job } from '@svmlab/core';
import { runTasks } from '@svmlab/engine/threads';
import { engineOrder } from '../dual/gram.js';
import { inFirstOrder, restrict, type DualProblem, type DualSolution } from '../dual/problem.js';
import { mergeRepeats } from '../dual/repeats.js';
import { defineSolver } from '../dual/task.js';
import { findIslands } from './islands/find.js';
import { solveByIslands } from './islands/solve.js';
import { solve } from './solve.js';
import { withState } from './start.js';

async function solveWhole(problem: DualProblem, job: Job) {
  const order = engineOrder(problem);
  return { order, solution: await withState(restrict(problem, order), job, {}, solve) };
}

/** Fewer variables are solved in less time than it takes to look for repeats. */
const LEAST_TO_MERGE = 1000;

/** The optimum of any dual problem, from its `start` if it has one. */
export async function solveExactly(
  given: DualProblem,
  job: Job,
  leastIsland?: number,
): Promise<DualSolution> {
  const merged = given.rows.length >= LEAST_TO_MERGE ? mergeRepeats(given) : undefined;
  const problem = merged?.problem ?? given;
  const islands = findIslands(problem, leastIsland);
  const { order, solution } = await (islands
    ? solveByIslands(problem, islands, job)
    : solveWhole(problem, job));
  const { multipliers, objective, gap, stop, steps } = solution;
  const beta = inFirstOrder(solution.beta, order);
  return { beta: merged ? merged.split(beta) : beta, multipliers, objective, gap, stop, steps };
}

export const blockTask = defineSolver<undefined>(import.meta.url, 'blockTask', solveExactly);

/** Solves independent problems side by side. */
export async function solveAll(
  problems: readonly DualProblem[],
  job: Job,
  phase = 'solving',
): Promise<DualSolution[]> {
  return (await runTasks(blockTask, problems, (problem) => ({ problems: [problem] }), job, phase)).flat();
}
