/** What a sample of the rows shows once it is prepared, which tells a search where to begin. No model is fitted on it. */
import { toTargets, type Dataset, type Features, type ModelTask } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import { survey } from '@svmlab/model/encoding';
import { sample } from '../choose/sampling.js';
import { toRows } from '../data.js';
import { learnEncoding, type Scale } from './encoding.js';
import { columnTails, targetTail } from './tails.js';

const SAMPLED_ROWS = 2000;

export interface Glance {
  /** The sum of the features' variances. */
  readonly spread: number;
  hasTails(): boolean;
  hasSkewedTarget(): boolean;
}

export function glance(
  data: Dataset<Features>,
  options: { scale: Scale; task: ModelTask; calendar: boolean },
): Glance {
  const some = toRows(sample(data, { rows: SAMPLED_ROWS, stratify: false }));
  const { x, treatments } = learnEncoding(some, options);
  return {
    spread: sum(survey(x).deviations.map((deviation) => deviation ** 2)),
    hasTails: () => !!columnTails({ x }, treatments),
    hasSkewedTarget: () => !!targetTail({ x, y: toTargets(some) }),
  };
}
