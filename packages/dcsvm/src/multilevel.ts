/**
 * DC-SVM (Hsieh, Si and Dhillon, ICML 2014). Each level clusters the rows and solves each cluster by itself, starting
 * from the level below. The support vectors are then solved together, and last of all the whole problem: everything
 * before that is only a warm start, so it is solved loosely and cannot change the optimum.
 */
import { childSeed, gather, outOfTime, range, where, type Job } from '@svmlab/core';
import { defineTask, runTasks } from '@svmlab/engine';
import {
  blockTask,
  restrict,
  solveDual,
  solveEach,
  type DualProblem,
  type DualSolution,
} from '@svmlab/solvers-kernel/toolkit';
import { kernelKmeans, membersOf } from './kernel-kmeans.js';

const E = (name: string, value: number) => Number(process.env[name] ?? value);
/** A level that is only a start needs to place the margin to within this. A margin is 1 wide. */
const LOOSE = E('LOOSE', 0.3);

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
export async function solveParts(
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

/** The cluster counts, from the lowest level up, when the user gives none. */
export function defaultLevels(rows: number): number[] {
  if (process.env.LEVELS) return JSON.parse(process.env.LEVELS);
  return [64, 16, 4].filter((count) => rows / count >= 2000).slice(0, 1);
}

export async function solveByLevels(
  problem: DualProblem,
  job: Job,
  given?: readonly number[],
): Promise<DualSolution> {
  const { rows } = problem;
  // A warm start is already what the levels would be for.
  const levels = problem.start ? [] : (given ?? defaultLevels(rows.length));
  const beta = problem.start?.slice() ?? new Float64Array(rows.length);
  const support = () => where(range(rows.length), (v) => beta[v] !== 0);
  let steps = 0;
  let t0 = Date.now();
  const log = (...a: unknown[]) => {
    if (process.env.STAGES) console.log(...a, Date.now() - t0);
    t0 = Date.now();
  };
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
    log(
      'kmeans',
      membersOf(clustering, rows)
        .map((m) => m.length)
        .sort((a, b) => b - a)
        .slice(0, 8)
        .join(),
    );
    steps += await solveParts(problem, beta, membersOf(clustering, rows), job, `solving ${count} clusters`);
    log('level', support().length);
  }
  if (levels.length > 0 && !outOfTime(job) && E('REFINE', 1))
    steps += await solveParts(problem, beta, [support()], { ...job, progress: undefined }, 'refining');
  log('refine');
  const solution = await solveDual({ ...problem, start: beta }, job);
  return { ...solution, steps: steps + solution.steps };
}

export const dcsvmTask = defineTask(import.meta.url, 'dcsvmTask', solveEach(solveByLevels));
