import { childSeed, createRandom, SvmlabError, type Job } from '@svmlab/core';
import { limits } from '@svmlab/core/checks';
import { settle, type OptionsOf } from '@svmlab/core/specs';
import { defineTask } from '@svmlab/engine';
import type { FastfoodData } from '@svmlab/kernels/fastfood';
import { checkGaussian, defaultFeatures, drawFastfood } from '@svmlab/kernels/maps';
import type { LinearData, MappedData, SvmLearner } from '@svmlab/model';
import { specs } from '../contracts/specs.js';
import { mappedLearner } from './learner.js';
import { solveHinge, type Lane } from './one-vs-rest.js';
import { SHARD_VALUES, storeFeatures } from './stored-features.js';

/** @task */
export const fastfoodTask = defineTask(
  import.meta.url,
  'fastfoodTask',
  async (lane: Lane & { map: FastfoodData }, job: Job) => {
    const shuffled = createRandom(childSeed(job.seed, 1)).shuffle(lane.rows.slice());
    const features = await storeFeatures(lane.map, lane.x, shuffled, job);
    try {
      const results = await solveHinge(lane, features.rows, features, job);
      if (features.rows.length === shuffled.length) return results;
      return results.map((result) => result && { ...result, stop: 'time-limit' as const });
    } finally {
      features.dispose();
    }
  },
);

/** @interface */
export type FastfoodOptions = OptionsOf<typeof specs.fastfood.options>;

function checkRoom(rows: number, features: number, most: number): void {
  if (features <= most) return;
  throw new SvmlabError(
    'too-large',
    `fastfood: ${features} features of ${rows} rows pass the limit of 8 GiB. Use at most ${most} features, or llsvm, which stores none.`,
  );
}

/** A linear SVM on Fastfood's random features of a Gaussian kernel (Le, Sarlós and Smola, ICML 2013). */
export function fastfood(options: FastfoodOptions = {}): SvmLearner<MappedData> {
  const settings = settle(specs.fastfood, options);
  checkGaussian('fastfood', settings.kernel);
  return mappedLearner('fastfood', settings, async ({ x, kernel, head, rows, job, solve }) => {
    const most = 2 * Math.floor(limits.values / rows.length / 2);
    const { features = Math.min(most, defaultFeatures(rows.length)) } = settings;
    checkRoom(rows.length, features, most);
    const map = drawFastfood(x.columns, features, (kernel as { gamma: number }).gamma, job.seed);
    // Each task holds its own copy of the features. Past one shard, a single task shares its shards out instead.
    const outputs = await solve(fastfoodTask, { map }, rows.length * features > SHARD_VALUES ? 1 : Infinity);
    const weights = new Float64Array(outputs.length * features);
    outputs.forEach(({ result }, c) => result && weights.set(result.w.subarray(0, features), c * features));
    const intercepts = Float64Array.from(outputs, ({ intercept }) => intercept);
    const model: LinearData = { kind: 'linear', head, features, weights, intercepts };
    return { data: { kind: 'mapped', map, model }, resolved: { features } };
  });
}
