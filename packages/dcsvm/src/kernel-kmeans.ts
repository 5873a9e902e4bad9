/** Two-step kernel k-means: cluster a sample, then send every row to its nearest centre in kernel space. */
import {
  createRandom,
  gather,
  range,
  type Job,
  type Matrix,
  type ResolvedKernel,
  type SparseMatrix,
} from '@svmlab/core';
import { defineTask, loadEngine, runTask, runTasks, spatialOrder } from '@svmlab/engine';
import { findCentres } from './centres.js';

const SAMPLE_ROWS = 1000;
/** Rows are assigned in tasks of this many, and scored this many at a time so that their scores stay in cache. */
const [TASK_ROWS, BATCH_ROWS] = [32768, 2048];

const NEGLECT = 1e-12;

interface Space {
  readonly x: Matrix;
  readonly kernel: ResolvedKernel;
}

/** Centres as a kernel expansion on the sampled rows, with an output for each: the highest is the nearest. */
export interface Router {
  readonly sample: Int32Array;
  readonly coefficients: SparseMatrix;
  readonly intercepts: Float64Array;
}

export const centresTask = defineTask(
  import.meta.url,
  'centresTask',
  async (input: Space & { sample: Int32Array; count: number; seed: number }, job: Job): Promise<Router> => {
    const { x, kernel } = input;
    const sample = spatialOrder(kernel, x, input.sample, true);
    const all = range(sample.length);
    const workspace = (await loadEngine(job.engine)).open(kernel, [{ x, rows: sample }], job);
    const K = await workspace.block(all, all, 'float64').finally(workspace.dispose);
    const { members, weights, intercepts } = findCentres(
      K,
      sample.length,
      input.count,
      kernel.name === 'rbf',
      createRandom(input.seed),
    );
    const values = Float64Array.from(members, (c) => weights[c]);
    const coefficients = {
      kind: 'sparse',
      rows: sample.length,
      columns: weights.length,
      values,
      indices: members,
      offsets: range(sample.length + 1),
    } as const;
    // Rows far from every centre all go to the first, and not wherever rounding sends them at the time.
    if (kernel.name === 'rbf') intercepts[0] = 1000 * NEGLECT;
    return { sample, coefficients, intercepts };
  },
);

function nearestCentres(scores: Float64Array, intercepts: Float64Array, into: Int32Array): void {
  for (let r = 0, at = 0; r < into.length; r++) {
    for (let c = 0, most = -Infinity; c < intercepts.length; c++, at++) {
      if (scores[at] + intercepts[c] <= most) continue;
      most = scores[at] + intercepts[c];
      into[r] = c;
    }
  }
}

export const assignTask = defineTask(
  import.meta.url,
  'assignTask',
  async ({ x, kernel, router, rows }: Space & { router: Router; rows: Int32Array }, job: Job) => {
    const { sample, coefficients, intercepts } = router;
    const order = spatialOrder(kernel, x, rows);
    const workspace = (await loadEngine(job.engine)).open(
      kernel,
      [
        { x, rows: order },
        { x, rows: sample },
      ],
      job,
      intercepts.length,
    );
    const precision = workspace.roundoff < 1e3 ? 'float32' : 'float64';
    const clusters = new Int32Array(order.length);
    const places = range(order.length + sample.length);
    try {
      for (let from = 0; from < order.length; from += BATCH_ROWS) {
        const to = Math.min(order.length, from + BATCH_ROWS);
        const scores = await workspace.product(
          places.subarray(from, to),
          places.subarray(order.length),
          coefficients,
          { precision, neglect: NEGLECT },
        );
        nearestCentres(scores, intercepts, clusters.subarray(from, to));
      }
      return { order, clusters };
    } finally {
      workspace.dispose();
    }
  },
);

export interface Clustering {
  readonly router: Router;
  /** By row of x. Only the rows that were clustered have an entry that means anything. */
  readonly clusterOf: Int32Array;
}

/** Splits `rows` into at most `count` clusters, with centres fitted to a sample of `candidates`. */
export async function kernelKmeans(
  { x, kernel }: Space,
  rows: Int32Array,
  candidates: Int32Array,
  count: number,
  seed: number,
  job: Job,
): Promise<Clustering> {
  const sample = gather(
    candidates,
    createRandom(seed).sample(candidates.length, Math.max(SAMPLE_ROWS, 2 * count)),
  );
  const router = await runTask(centresTask, { x, kernel, sample, count, seed }, job);
  const starts = range(Math.ceil(rows.length / TASK_ROWS)).map((s) => s * TASK_ROWS);
  const parts = await runTasks(
    assignTask,
    [...starts],
    (from) => ({ x, kernel, router, rows: rows.slice(from, from + TASK_ROWS) }),
    job,
    'clustering',
  );
  const clusterOf = new Int32Array(x.rows);
  for (const { order, clusters } of parts)
    for (let r = 0; r < order.length; r++) clusterOf[order[r]] = clusters[r];
  return { router, clusterOf };
}

/** For each cluster, the places in `rows` of its members. */
export function membersOf({ router, clusterOf }: Clustering, rows: Int32Array): Int32Array[] {
  const members = Array.from(router.intercepts, (): number[] => []);
  for (let k = 0; k < rows.length; k++) members[clusterOf[rows[k]]].push(k);
  return members.map((places) => Int32Array.from(places));
}
