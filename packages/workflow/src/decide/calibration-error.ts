import type { Label } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import type { Probabilities } from '@svmlab/model';
import { highest } from '@svmlab/model/forms';

const BINS = 15;

/** The mean gap between a row's top probability and how often rows with about that probability are right. */
export function calibrationError(
  y: ArrayLike<Label>,
  probabilities: Probabilities,
  weights?: Float64Array,
): number {
  const { rows, columns, values, classes } = probabilities;
  const gaps = new Float64Array(BINS);
  for (let i = 0; i < rows; i++) {
    const best = highest(probabilities, i);
    const p = values[i * columns + best];
    gaps[Math.min(BINS - 1, Math.floor(BINS * p))] +=
      (weights?.[i] ?? 1) * (p - Number(classes[best] === y[i]));
  }
  return sum(gaps.map(Math.abs)) / (weights ? sum(weights) : rows);
}
