/** The rows that each fold of a round trains and tests on, made once for all its cells. */
import { childSeed, createRandom } from '@svmlab/core';
import { gather, range, where } from '@svmlab/core/numerics';
import type { Rows } from '../data.js';
import type { MetricInput } from '../judge/metric.js';
import { prepareOnce } from '../prepare/pipeline.js';
import type { Fold } from './dependence.js';
import { foldData } from './folds.js';
import { draw, rowsByKey } from './sampling.js';
import type { Trial } from './trial.js';

/** A round on part of the rows tops each class up to this many. */
export const LEAST_CLASS_ROWS = 20;

/** Each kept fold is nearly a copy of the data, so past this many they are made again for each fit. */
const MOST_KEPT_FOLDS = 10;
const MOST_SLICES = 5;
/** Of the second class, or of a regression. */
const LEAST_SLICE_ROWS = 10;

type Answers = Pick<MetricInput, 'y' | 'weights'>;

export interface Sides extends Fold {
  /** Of the test rows. */
  readonly answers: Answers;
  /** The test rows in parts that are alike, which show how much of a score is luck. */
  readonly slices: readonly (Answers & { readonly places: Int32Array })[];
  data(precomputed: boolean): readonly [train: Rows, test: Rows];
}

export interface Sampling {
  /** Of each fold's training rows. */
  readonly share: number;
  /** For each fold. */
  readonly mostTested?: number;
  readonly sliced?: boolean;
}

/** Rows of a group, or of one time, are not independent, so such a fold stays whole. */
function slicesOf({ codes, plan, judge }: Trial, test: Int32Array): Int32Array[] {
  const { grouped, ordered, time } = plan.division;
  if (grouped || ordered || time !== undefined) return [];
  const lists = rowsByKey(
    range(test.length),
    test.map((i) => codes[i]),
  ).sort((a, b) => b.length - a.length);
  const rows = lists.length > 2 ? test.length / 2 : (lists[Math.min(1, judge.classes.length)]?.length ?? 0);
  const count = Math.min(MOST_SLICES, Math.floor(rows / LEAST_SLICE_ROWS));
  const dealt = Int32Array.from(lists.flat());
  return count < 2 ? [] : Array.from({ length: count }, (_, s) => where(dealt, (_, k) => k % count === s));
}

export function sidesSource(trial: Trial, sampling: Sampling, seed: number): (index: number) => Sides {
  const { data, plan, codes, judge } = trial;
  const { share, mostTested = Infinity } = sampling;
  const answersOf = (rows: Int32Array): Answers => ({
    y: Array.from(rows, (i) => data.y[i]),
    weights: data.weights && gather(data.weights, rows),
  });
  const kept = new Map<number, Sides>();
  return (index) => {
    if (kept.has(index)) return kept.get(index)!;
    let { train, test } = plan.fold(index);
    const random = () => createRandom(childSeed(seed, index));
    if (share < 1) {
      train = where(train, (i) => data.weights?.[i] !== 0);
      const count = Math.ceil(share * train.length);
      const least = Math.min(LEAST_CLASS_ROWS, Math.floor(count / (2 * judge.classes.length || 1)));
      train = draw(train, codes, count, random(), least);
    }
    test = draw(test, codes, mostTested, random());
    const made = new Map<boolean, [Rows, Rows]>();
    const sides: Sides = {
      train,
      test,
      answers: answersOf(test),
      slices: (sampling.sliced ? slicesOf(trial, test) : []).map((places) => ({
        places,
        ...answersOf(gather(test, places)),
      })),
      data(precomputed) {
        if (!made.has(precomputed)) {
          made.set(precomputed, foldData(data, { train, test }, precomputed));
          prepareOnce(made.get(precomputed)![0]);
        }
        return made.get(precomputed)!;
      },
    };
    if (plan.count <= MOST_KEPT_FOLDS) kept.set(index, sides);
    return sides;
  };
}
