/** The figures that LIBSVM and LIBLINEAR print. */
import { dotProduct, sum } from '@svmlab/core/numerics';
import { formatG } from '@svmlab/data-io/peer-formats';

export const hits = (y: Float64Array, predicted: Float64Array) =>
  sum(y.map((label, i) => Number(label === predicted[i])));

/** The correlation is Pearson's r², which unlike R² forgives a wrong scale or offset. */
export function errorLines(y: Float64Array, predicted: Float64Array): string[] {
  const [u, v] = [y, predicted].map((values) => {
    const mean = sum(values) / values.length;
    return values.map((value) => value - mean);
  });
  return [
    `Mean squared error = ${formatG(sum(y.map((value, i) => (predicted[i] - value) ** 2)) / y.length)}`,
    `Squared correlation coefficient = ${formatG(dotProduct(u, v) ** 2 / (dotProduct(u, u) * dotProduct(v, v)))}`,
  ];
}

export function crossValidationLines(y: Float64Array, predicted: Float64Array, regression: boolean) {
  const accuracy = `Accuracy = ${formatG((100 * hits(y, predicted)) / y.length)}%`;
  return (regression ? errorLines(y, predicted) : [accuracy]).map((line) => `Cross Validation ${line}`);
}

export const laplaceLines = (sigma: string) => [
  'Prob. model for test data: target value = predicted value + z,',
  `z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma=${sigma}`,
];
