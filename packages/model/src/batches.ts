/** The engine parts of the built-in kinds. The rest of each is in `kinds/`, which imports no engine. */
import { selectRows } from '@svmlab/core';
import { applyMap, kernelProduct } from '@svmlab/kernels/internal';
import type { Batch, Batches, Tagged } from './kind.js';
import { expansionRows, type ExpansionData } from './kinds/expansion.js';
import { inParts, type MappedData } from './kinds/mapped.js';
import { joinScores, rowsByExpert, type RoutedData } from './kinds/routed.js';

const useOf = {
  'one-vs-one': 'signs',
  'one-class': 'signs',
  'one-vs-rest': 'ranks',
  regression: 'values',
} as const;

const expansion: Batch<ExpansionData> = async (data, features, job) => {
  const x = expansionRows(data, features);
  return {
    rows: x.rows,
    columns: data.intercepts.length,
    values: await kernelProduct(data, x, job, useOf[data.head.kind]),
  };
};

const routed: Batch<RoutedData> = async (data, features, job) => {
  const x = expansionRows(data.router, features);
  const quiet = { ...job, progress: undefined };
  const routes = await kernelProduct(data.router, x, quiet, useOf[data.router.head.kind]);
  const rows = rowsByExpert(data, { rows: x.rows, columns: data.router.intercepts.length, values: routes });
  const parts = await Promise.all(
    data.experts.map((expert, e) =>
      kernelProduct(expert, selectRows(x, rows[e]), quiet, useOf[expert.head.kind]),
    ),
  );
  return joinScores(data, x, rows, parts);
};

const mapped: Batch<MappedData> = async (data, features, job, kinds) => {
  const { scores, parts } = inParts(data, features, kinds, 2 ** 24);
  const quiet = { ...job, progress: undefined };
  for (const { x, put } of parts)
    put(await kinds.decisionBatch(data.model, await applyMap(data.map, x, quiet), quiet));
  return scores;
};

export const batches: Batches = new Map<string, Batch<Tagged>>([
  ['expansion', expansion],
  ['routed', routed],
  ['mapped', mapped],
]);
