/** Small problems, and the primal and dual written out plainly, with none of the solvers' code. */
import { createRandom } from '@svmlab/core';
import { maxDifference } from '../../../test/support/samples.js';

/** Noisy linear data. With `classes: 0` the answers are targets. About a third of the cells are 0. */
export function linearData({
  rows = 200,
  columns = 6,
  classes = 2,
  noise = 0.5,
  seed = 1,
  zeros = 0.3,
} = {}) {
  const truth = createRandom(12345);
  const random = createRandom(seed);
  const planes = Array.from({ length: Math.max(1, classes) }, () =>
    Array.from({ length: columns }, () => truth.normal() / Math.sqrt(columns)),
  );
  const x = Array.from({ length: rows }, () =>
    Array.from({ length: columns }, () => (random.next() < zeros ? 0 : random.normal())),
  );
  const y = x.map((row) => {
    const scores = planes.map((plane, c) => 2 * dot(plane, row) + 0.3 * (1 - c) + noise * random.normal());
    return classes === 0 ? scores[0] : scores.indexOf(Math.max(...scores));
  });
  return { x, y };
}

export const dot = (a, b) => a.reduce((sum, value, j) => sum + value * b[j], 0);

export const losses = {
  hinge: (y, z) => Math.max(0, 1 - y * z),
  'squared-hinge': (y, z) => Math.max(0, 1 - y * z) ** 2,
  logistic: (y, z) => Math.log(1 + Math.exp(-y * z)),
  'epsilon-insensitive': (y, z, epsilon) => Math.max(0, Math.abs(y - z) - epsilon),
  'squared-epsilon-insensitive': (y, z, epsilon) => Math.max(0, Math.abs(y - z) - epsilon) ** 2,
};

export const isRegression = (loss) => loss.endsWith('insensitive');

/** ½‖w‖², or ‖w‖₁, + C Σ weight × loss of a model, summed over its outputs. */
export function primalOf(
  model,
  { x, y, weights },
  { loss, C, epsilon, intercept, penalty } = model.report.options,
) {
  const { features, intercepts } = model.data;
  let sum = 0;
  intercepts.forEach((b, output) => {
    const w = model.data.weights.subarray(output * features, (output + 1) * features);
    const positive = model.classes[intercepts.length === 1 ? 1 : output];
    for (const weight of intercept === 'free' ? w : [...w, b])
      sum += penalty === 'l1' ? Math.abs(weight) : weight ** 2 / 2;
    x.forEach((row, i) => {
      const answer = isRegression(loss) ? y[i] : y[i] === positive ? 1 : -1;
      sum += C * (weights?.[i] ?? 1) * losses[loss](answer, dot(row, w) + b, epsilon);
    });
  });
  return sum;
}

/** The dual's value at β, or −∞ if β is not feasible. The rows include the constant feature. */
export function dualOf(rows, y, cost, beta, loss, epsilon) {
  const u = rows[0].map((_, j) => rows.reduce((sum, row, i) => sum + beta[i] * row[j], 0));
  const xLogX = (p) => (p > 0 ? p * Math.log(p) : 0);
  const term = (b, i) => {
    if (!isRegression(loss) && b * y[i] < 0) return -Infinity;
    const linear = y[i] * b - epsilon * Math.abs(b);
    if (loss.startsWith('squared')) return linear - b ** 2 / (4 * cost[i]);
    const share = Math.abs(b) / cost[i];
    if (share > 1) return -Infinity;
    return loss === 'logistic' ? -cost[i] * (xLogX(share) + xLogX(1 - share)) : linear;
  };
  return beta.reduce((sum, b, i) => sum + term(b, i), -dot(u, u) / 2);
}

export const scoreDifference = (a, b, x) => maxDifference(a.decision(x).values, b.decision(x).values);

export const errorOf = (model, { x, y }) =>
  model.predict(x).filter((label, i) => label !== y[i]).length / y.length;

export const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length;

export const idleJob = (seed = 0) => ({
  seed,
  engine: 'auto',
  deadline: Infinity,
  abortFlag: new Int32Array(1),
});
