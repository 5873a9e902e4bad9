import type { Job } from '@svmlab/core';
import { defineTask } from '@svmlab/engine';
import {
  inFirstOrder,
  restrict,
  solveEach,
  type DualProblem,
  type DualSolution,
  type SolverTask,
} from '../dual.js';
import { solveByIslands } from './by-islands.js';
import { descend } from './descent.js';
import { engineOrder } from './gram.js';
import { findIslands } from './islands.js';

async function solveWhole(problem: DualProblem, job: Job) {
  const order = engineOrder(problem);
  return { order, solution: await descend(restrict(problem, order), job) };
}

/** The block solver: the exact optimum of any dual problem, from its `start` if it has one. */
export async function solveDual(
  problem: DualProblem,
  job: Job,
  islands = findIslands(problem),
): Promise<DualSolution> {
  const { order, solution } = await (islands
    ? solveByIslands(problem, islands, job)
    : solveWhole(problem, job));
  const { levels, objective, gap, stop, steps } = solution;
  return { beta: inFirstOrder(solution.beta, order), levels, objective, gap, stop, steps };
}

export const blockTask: SolverTask = defineTask(
  import.meta.url,
  'blockTask',
  solveEach<undefined>(solveDual),
);
