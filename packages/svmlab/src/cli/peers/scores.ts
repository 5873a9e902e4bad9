/** The figures that LIBSVM and LIBLINEAR print. */
import { dotProduct, sum } from '@svmlab/core/internal';

export const hits = (y: Float64Array, predicted: Float64Array) =>
  sum(y.map((label, i) => Number(label === predicted[i])));

/** `correlation` is Pearson's r², which unlike R² forgives a wrong scale or offset. */
export function errorScores(
  y: Float64Array,
  predicted: Float64Array,
): { meanSquare: number; correlation: number } {
  const [u, v] = [y, predicted].map((values) => {
    const mean = sum(values) / values.length;
    return values.map((value) => value - mean);
  });
  const errors = y.map((value, i) => predicted[i] - value);
  return {
    meanSquare: dotProduct(errors, errors) / y.length,
    correlation: dotProduct(u, v) ** 2 / (dotProduct(u, u) * dotProduct(v, v)),
  };
}

export const laplaceLines = (sigma: string) => [
  'Prob. model for test data: target value = predicted value + z,',
  `z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma=${sigma}`,
];
