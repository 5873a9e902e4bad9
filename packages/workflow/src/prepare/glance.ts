/** What a sample of the rows shows once it is prepared, which tells a search where to begin. No model is fitted on it. */
import { toTargets, type Dataset, type Features, type Kernel, type ModelTask } from '@svmlab/core';
import { ofChiSquared } from '@svmlab/core/kernel-traits';
import { sum } from '@svmlab/core/numerics';
import { resolveKernel } from '@svmlab/kernels/products';
import { survey } from '@svmlab/model/encoding';
import { sample } from '../choose/sampling.js';
import { toRows } from '../data.js';
import { learnEncoding, type Scale } from './encoding.js';
import { columnTails, targetTail } from './tails.js';

const SAMPLED_ROWS = 2000;

export interface Glance {
  /** The sum of the features' variances, or for the χ² kernel its own measure of that. */
  readonly spread: number;
  hasTails(): boolean;
  hasSkewedTarget(): boolean;
}

export function glance(
  data: Dataset<Features>,
  options: { scale: Scale; task: ModelTask; calendar: boolean; kernel?: Kernel },
): Glance {
  const some = toRows(sample(data, { rows: SAMPLED_ROWS, stratify: false }));
  const { kernel, scale } = options;
  const keepSigns = ofChiSquared(kernel);
  const calendar = options.calendar && (!keepSigns || scale === 'minmax');
  const { x, treatments } = learnEncoding(some, { ...options, calendar, keepSigns });
  // A negative value is for the fits to refuse, as they know its place among all the rows.
  const usual = keepSigns && resolveKernel(kernel, { ...x, values: x.values.map(Math.abs) });
  return {
    spread:
      usual && 'gamma' in usual
        ? 1 / usual.gamma
        : sum(survey(x).deviations.map((deviation) => deviation ** 2)),
    hasTails: () => !!columnTails({ x }, treatments),
    hasSkewedTarget: () => !!targetTail({ x, y: toTargets(some) }),
  };
}
