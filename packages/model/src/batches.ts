/**
 * The engine parts of the built-in kinds. The rest of each is in `kinds/`, which imports no engine.
 *
 * `decision` defines a model's answer. A batch gives its labels, and its scores to within a tolerance. A row for which
 * the engines cannot promise that is left as NaN, and then scored by `decision` itself.
 */
import { selectRows, type Job, type Matrix, type Scores } from '@svmlab/core';
import { isUserCode } from '@svmlab/core/kernel-traits';
import { range, where } from '@svmlab/core/numerics';
import type { Expansion } from '@svmlab/kernels';
import { applyMap } from '@svmlab/kernels/maps';
import { edgeTest, kernelProduct, type Demand } from '@svmlab/kernels/products';
import { calibratedBatch } from './calibrated-batch.js';
import { foldMap, weightNorm } from './folded-map.js';
import type { Batch, Batches, Tagged } from './kind.js';
import { expansionRows, expansionScores, type ExpansionData } from './kinds/expansion.js';
import type { LinearData } from './kinds/linear.js';
import { inParts, mappedRows, mapRows, type MappedData } from './kinds/mapped.js';
import { joinScores, rowsByExpert, type RoutedData } from './kinds/routed.js';
import { ruleBatch } from './rule-batch.js';
import { settle } from './settle.js';

/** A batch's score is within this much of `decision`'s, times the score's size if that is above 1. */
const TOLERANCE = 2e-3;
/** The same, for the second look at a row whose probabilities are in doubt. It takes float64. */
const FINE_TOLERANCE = 1e-7;
const FEATURES_AT_ONCE = 2 ** 24;

const useOf = {
  'one-vs-one': 'votes',
  'one-class': 'signs',
  'one-vs-rest': 'ranks',
  multilabel: 'signs',
  regression: 'values',
} as const;

const quiet = (job: Job): Job => ({ ...job, progress: undefined });

async function engineScores(expansion: Expansion, x: Matrix, job: Job, demand: Demand): Promise<Scores> {
  const columns = expansion.intercepts.length;
  // The engines would only call a user's function on this thread, as `decision` does.
  const values =
    isUserCode(expansion.kernel) && !job.executor?.workers
      ? new Float64Array(x.rows * columns).fill(NaN)
      : await kernelProduct(expansion, x, job, demand);
  return { rows: x.rows, columns, values };
}

/** Fastfood's features have a length of 1 and are held in float32, so that is all the rounding that a score can get. */
function dropDoubtful(scores: Scores, model: LinearData, tolerance: number): Scores {
  const { rows, columns, values } = scores;
  const norm = weightNorm(model);
  const isClear = edgeTest(useOf[model.head.kind], columns);
  const error =
    2 ** -23 * norm + 2 ** -51 * model.intercepts.reduce((most, b) => Math.max(most, Math.abs(b)), 0);
  const near = error <= tolerance * Math.min(1, norm);
  for (const i of where(range(rows), (i) => !(near && isClear(values, i * columns, error))))
    values[i * columns] = NaN;
  return scores;
}

function batchesWithin(tolerance: number): [string, Batch<Tagged>][] {
  async function settledScores(data: ExpansionData, x: Matrix, job: Job): Promise<Scores> {
    const scores = await engineScores(data, x, job, { use: useOf[data.head.kind], tolerance });
    return settle(scores, (rows) => expansionScores(data, selectRows(x, rows)), job);
  }

  const expansion: Batch<ExpansionData> = (data, features, job) =>
    settledScores(data, expansionRows(data, features), job);

  const routed: Batch<RoutedData> = async (data, features, job) => {
    const x = expansionRows(data.router, features);
    const rows = rowsByExpert(data, await settledScores(data.router, x, quiet(job)));
    const parts = await Promise.all(
      data.experts.map((expert, e) => settledScores(expert, selectRows(x, rows[e]), quiet(job))),
    );
    return joinScores(
      data,
      x,
      rows,
      parts.map((part) => part.values),
    );
  };

  const mapped: Batch<MappedData> = async (data, features, outer, kinds) => {
    const { map } = data;
    const job = quiet(outer);
    const x = mappedRows(map, features);
    const plainly = (rows: Int32Array) => kinds.decision(data, selectRows(x, rows));
    const linear = data.model.kind === 'linear' ? (data.model as LinearData) : undefined;
    if (linear && map.name === 'nystrom') {
      const { expansion: folded, mass } = foldMap(map, linear);
      const demand = { use: useOf[linear.head.kind], tolerance, mass };
      return settle(await engineScores(folded, x, job, demand), plainly, job);
    }
    const { scores, parts } = inParts(data, x, kinds, linear ? FEATURES_AT_ONCE : FEATURES_AT_ONCE / 16);
    // What rounded features would do to any other model is unknown, so it is given those that `decision` gives it.
    for (const { x: part, put } of parts)
      put(
        await kinds.decisionBatch(
          data.model,
          linear ? await applyMap(map, part, job) : mapRows(map, part),
          job,
        ),
      );
    return linear ? settle(dropDoubtful(scores, linear, tolerance), plainly, job) : scores;
  };

  return [
    ['expansion', expansion],
    ['routed', routed],
    ['mapped', mapped],
  ] as [string, Batch<Tagged>][];
}

/** A server must go on answering while it fits another model. */
const promptly = ([kind, batch]: [string, Batch<Tagged>]): [string, Batch<Tagged>] => [
  kind,
  (data, x, job, kinds) => batch(data, x, { lane: 'prediction', ...job }, kinds),
];

const fine = { tolerance: FINE_TOLERANCE, batches: new Map(batchesWithin(FINE_TOLERANCE)) };

export const batches: Batches = new Map([
  ...batchesWithin(TOLERANCE).map(promptly),
  promptly(['calibrated', calibratedBatch(TOLERANCE, fine) as Batch<Tagged>]),
  promptly(['svmlab.rule', ruleBatch(TOLERANCE, fine) as Batch<Tagged>]),
]);
