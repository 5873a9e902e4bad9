/**
 * DC-SVM (Hsieh, Si and Dhillon, ICML 2014). Each level clusters the rows and solves each cluster by itself, starting
 * from the level below. The support vectors are then solved together, and last of all the whole problem: everything
 * before that is only a warm start, so it is solved loosely and cannot change the optimum.
 */
import { childSeed, gather, outOfTime, range, where, type Job } from '@svmlab/core';
import { defineTask, runTasks } from '@svmlab/engine';
import {
  blockTask,
  findIslands,
  restrict,
  solveDual,
  solveEach,
  type DualProblem,
  type DualSolution,
} from '@svmlab/solvers-kernel/toolkit';
import { kernelKmeans, membersOf } from './kernel-kmeans.js';

/** A level that is only a start needs to place the margin to within this. A margin is 2 wide. */
const LOOSE = 0.6;

/**
 * Parts have no bias, as in the paper. One that did would let it stand for its own majority class, which the whole
 * problem's one bias cannot. The last solve mends the sum.
 */
function partOf(problem: DualProblem, beta: Float64Array, variables: Int32Array): DualProblem {
  return {
    ...restrict({ ...problem, start: beta }, variables),
    sums: [],
    tolerance: Math.max(problem.tolerance, LOOSE),
  };
}

/** Solves each part by itself, and writes the results into β. Gives the steps taken. */
async function solveParts(
  problem: DualProblem,
  beta: Float64Array,
  parts: Int32Array[],
  job: Job,
  phase: string,
): Promise<number> {
  const largestFirst = parts.filter((part) => part.length > 0).sort((a, b) => b.length - a.length);
  const solved = await runTasks(
    blockTask,
    largestFirst,
    (part) => ({ problems: [partOf(problem, beta, part)], options: undefined }),
    job,
    phase,
  );
  solved.forEach(([solution], p) => largestFirst[p].forEach((v, k) => (beta[v] = solution.beta[k])));
  return solved.reduce((sum, [{ steps }]) => sum + steps, 0);
}

const CLUSTER_ROWS = 3500;
/** A problem that falls into islands smaller than this is divided well enough already, and exactly. */
const LEAST_ISLAND = 50_000;

/** Without a user's levels there is at most one. Each further level costs more than it saves the one above. */
function defaultLevels(problem: DualProblem): number[] {
  const count = Math.min(256, Math.floor(problem.rows.length / CLUSTER_ROWS));
  if (count < 2) return [];
  const largestIsland = findIslands(problem)?.[0].length ?? Infinity;
  return largestIsland >= LEAST_ISLAND ? [count] : [];
}

async function solveByLevels(
  problem: DualProblem,
  job: Job,
  given?: readonly number[],
): Promise<DualSolution> {
  const { rows } = problem;
  // A warm start is already what the levels would be for.
  const levels = problem.start ? [] : (given ?? defaultLevels(problem));
  if (levels.length === 0) return solveDual(problem, job);
  const beta = new Float64Array(rows.length);
  const support = () => where(range(rows.length), (v) => beta[v] !== 0);
  let steps = 0;
  for (const [level, count] of levels.entries()) {
    if (outOfTime(job)) break;
    // Only the kernel between support vectors matters in the end, so the centres are fitted to those known so far.
    const known = gather(rows, support());
    const clustering = await kernelKmeans(
      problem,
      rows,
      known.length >= 4 * count ? known : rows,
      count,
      childSeed(job.seed, level),
      job,
    );
    steps += await solveParts(problem, beta, membersOf(clustering, rows), job, `solving ${count} clusters`);
  }
  if (!outOfTime(job))
    steps += await solveParts(problem, beta, [support()], { ...job, progress: undefined }, 'refining');
  const solution = await solveDual({ ...problem, start: beta }, job);
  return { ...solution, steps: steps + solution.steps };
}

export const dcsvmTask = defineTask(import.meta.url, 'dcsvmTask', solveEach(solveByLevels));
