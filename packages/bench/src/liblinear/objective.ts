/** The objective of a LIBLINEAR model file at C = 1, in plain float64. Both sides' files are judged by it. */
import type { SparseMatrix } from '@svmlab/core';
import { sum, sumOfMagnitudes } from '@svmlab/core/numerics';
import { scoreCount, type LiblinearModel } from '@svmlab/data-io/peer-formats';

export function objectiveOf(model: LiblinearModel, x: SparseMatrix, y: Float64Array): number {
  const { solver, labels, features, bias, weights } = model;
  const halfSquare = sum(weights.map((weight) => weight * weight)) / 2;
  // Both sides keep its dual feasible, and this is that dual's value.
  if (solver === 'ONECLASS_SVM') return halfSquare;
  const width = scoreCount(model);
  let total = solver === 'MCSVM_CS' ? halfSquare : sumOfMagnitudes(weights);
  for (let i = 0; i < x.rows; i++) {
    const scores = Array.from({ length: width }, (_, c) => bias * weights[features * width + c]);
    for (let k = x.offsets[i]; k < x.offsets[i + 1]; k++)
      for (let c = 0; c < width; c++) scores[c] += x.values[k] * weights[x.indices[k] * width + c];
    const own = labels.indexOf(y[i]);
    const margins = scores.map((score, c) => (c === own ? score : -score));
    if (solver === 'MCSVM_CS')
      total += Math.max(...scores.map((score, c) => score + Number(c !== own))) - scores[own];
    else if (solver === 'L1R_LR') total += sum(margins.map((margin) => Math.log1p(Math.exp(-margin))));
    else total += sum(margins.map((margin) => Math.max(0, 1 - margin) ** 2));
  }
  return total;
}
