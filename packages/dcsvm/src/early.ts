/** Early prediction: stop at one level of clusters, and score each new row by its nearest cluster's own SVM. */
import { gather, range, where } from '@svmlab/core';
import type { ExpansionData, RoutedData } from '@svmlab/model';
import {
  assemble,
  blockTask,
  fitWith,
  outputsOf,
  solveOutputs,
  vectorsOf,
  type Fit,
  type Fitted,
} from '@svmlab/solvers-kernel/toolkit';
import { kernelKmeans, membersOf, type Router } from './kernel-kmeans.js';

/** The paper's 64, unless that would leave a cluster too few rows to learn from. */
export const defaultClusters = (rows: number): number => Math.max(1, Math.min(64, Math.floor(rows / 1000)));

/** The router among just the listed clusters. */
function routerData(
  { training }: Fit,
  { sample, coefficients, intercepts }: Router,
  kept: number[],
): ExpansionData {
  const places = range(sample.length).filter((s) => kept.includes(coefficients.indices[s]));
  const trainingRows = gather(sample, places);
  const values = gather(coefficients.values as Float64Array, places);
  const indices = places.map((s) => kept.indexOf(coefficients.indices[s]));
  const shape = { kind: 'sparse', rows: places.length, offsets: range(places.length + 1) } as const;
  const common = {
    kind: 'expansion',
    head: { kind: 'one-vs-rest', classes: [...kept.keys()] },
    kernel: training.kernel,
    vectors: vectorsOf(training, trainingRows),
  } as const;
  if (kept.length > 2)
    return {
      ...common,
      coefficients: { ...shape, columns: kept.length, values, indices },
      intercepts: gather(intercepts, kept),
      trainingRows,
    };
  // Between two there is one score: the second's closeness less the first's.
  const signed = values.map((value, s) => (indices[s] === 1 ? value : -value));
  return {
    ...common,
    coefficients: { ...shape, columns: 1, values: signed, indices: indices.fill(0) },
    intercepts: Float64Array.of(intercepts[kept[1]] - intercepts[kept[0]]),
    trainingRows,
  };
}

export async function fitEarly(fit: Fit, count: number): Promise<Fitted<RoutedData | ExpansionData>> {
  const { training, job } = fit;
  const rows = where(range(training.x.rows), (row) => training.weights[row] > 0);
  const clustering = count > 1 ? await kernelKmeans(training, rows, rows, count, job.seed, job) : undefined;
  const members = clustering ? membersOf(clustering, rows) : [];
  const kept = [...members.keys()].filter((c) => members[c].length > 0);
  if (!clustering || kept.length < 2) return fitWith(blockTask, undefined)(fit);

  const outputs = kept.map((c) => outputsOf(training, gather(rows, members[c])));
  const each = outputs[0].length;
  const { functions, summaries } = await solveOutputs(
    { ...fit, start: undefined },
    outputs.flat(),
    blockTask,
    undefined,
    `solving ${kept.length} clusters`,
  );
  const experts = kept.map((_, e) => assemble(training, functions.slice(e * each, (e + 1) * each)));
  return {
    data: { kind: 'routed', router: routerData(fit, clustering.router, kept), experts },
    // Each cluster is at its own optimum, which is not the whole problem's.
    summaries: [...summaries, { objective: 0, gap: 0, steps: 0, stop: 'budget' }],
    supportVectors: experts.reduce((sum, { vectors }) => sum + vectors.rows, 0),
  };
}
