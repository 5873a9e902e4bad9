/**
 * Whether to divide at all. Clusters cost time in proportion to the rows. They save it where little of the kernel lies
 * between them (the paper's Theorem 1), and the whole problem would be long: many support vectors, many of them free.
 */
import { createRandom, type Job } from '@svmlab/core';
import { decays } from '@svmlab/core/kernel-traits';
import { gather, sum } from '@svmlab/core/numerics';
import { withWorkspace } from '@svmlab/engine/workspaces';
import type { DualProblem } from '@svmlab/solvers-kernel';
import {
  findIslands,
  mergeRepeats,
  problemsOf,
  restrict,
  solveAll,
  type Fit,
} from '@svmlab/solvers-kernel/fitting';
import { mostClusters } from './levels.js';

const CLUSTER_ROWS = 3500;
/** A problem that falls into islands smaller than this is divided well enough already, and exactly. */
const LEAST_ISLAND = 50_000;
const MOST_MEAN_KERNEL = 0.1;
/** A trial on so many rows shows the numbers of free vectors and of all, and their product must come to this. */
const TRIAL_ROWS = 2000;
const LEAST_PRODUCT = 1e8;
/** Both numbers grow a little more slowly than the rows. */
const GROWTH = 0.8;

function isLocal({ kernel, x, rows }: DualProblem, job: Job): Promise<boolean> {
  const sets = [rows.subarray(0, 64), rows.subarray(64, 320)].map((some) => ({ x, rows: some }));
  return withWorkspace({ kernel, sets }, job, async (workspace, some, others) => {
    const values = await workspace.block(some, others, 'float64');
    return sum(values) <= MOST_MEAN_KERNEL * values.length;
  });
}

async function paysToDivide(problem: DualProblem, job: Job): Promise<boolean> {
  const size = problem.rows.length;
  if (!decays(problem.kernel) || size ** 2 < LEAST_PRODUCT) return false;
  const random = createRandom(job.seed);
  const drawn = random.sample(size, TRIAL_ROWS);
  const rows = gather(problem.rows, drawn);
  random.shuffle(rows);
  if (!(await isLocal({ ...problem, rows }, job))) return false;
  const trial = { ...restrict(problem, drawn), tolerance: 0.1 };
  const [{ beta }] = await solveAll([trial], { ...job, progress: undefined });
  const vectors = beta.filter((value) => value !== 0).length;
  const free = beta.filter((value, v) => value > trial.lower[v] && value < trial.upper[v]).length;
  const pays = ({ rows }: DualProblem) =>
    vectors * free * (rows.length / TRIAL_ROWS) ** (2 * GROWTH) >= LEAST_PRODUCT;
  return pays(problem) && pays(mergeRepeats(problem)?.problem ?? problem);
}

/** At most one. Each further level costs more than it saves the one above. */
export async function defaultLevels(fit: Fit): Promise<number[]> {
  if (fit.training.x.rows < 2 * CLUSTER_ROWS) return [];
  const [largest] = problemsOf(fit).sort((a, b) => b.size - a.size);
  const count = Math.min(256, mostClusters(fit), Math.floor((largest?.size ?? 0) / CLUSTER_ROWS));
  if (count < 2) return [];
  const { problem } = largest.pose();
  // Workers elsewhere can share the whole problem only from a start.
  const wanted = (fit.job.executor?.workers ?? 1) > 1 || (await paysToDivide(problem, fit.job));
  return wanted && (findIslands(problem)?.[0].length ?? Infinity) >= LEAST_ISLAND ? [count] : [];
}
