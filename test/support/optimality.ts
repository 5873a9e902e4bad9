/** The kernels and the five dual problems in plain float64, written from their definitions, to judge models by. */
import { expect } from 'vitest';
import { sum, times } from './samples.js';

export function kernelValue(kernel, u, v) {
  if (kernel.name === 'custom') return kernel.compute(u, v);
  let total = 0;
  if (kernel.name === 'rbf' || kernel.name === 'laplacian') {
    for (let c = 0; c < u.length; c++) total += (u[c] - v[c]) * (u[c] - v[c]);
    return Math.exp(-kernel.gamma * (kernel.name === 'rbf' ? total : Math.sqrt(total)));
  }
  if (kernel.name === 'chi2') {
    for (let c = 0; c < u.length; c++) total += (u[c] - v[c]) ** 2 / (u[c] + v[c] || 1);
    return Math.exp(-kernel.gamma * total);
  }
  for (let c = 0; c < u.length; c++) total += u[c] * v[c];
  if (kernel.name === 'linear') return total;
  const inner = kernel.gamma * total + kernel.coef0;
  return kernel.name === 'poly' ? inner ** kernel.degree : Math.tanh(inner);
}

/** Each training row's coefficient in one output of an expansion. */
function coefficientsOf({ coefficients, trainingRows }, rows, output = 0) {
  const { offsets, indices, values } = coefficients;
  const result = new Float64Array(rows);
  trainingRows.forEach((row, j) => {
    for (let k = offsets[j]; k < offsets[j + 1]; k++) if (indices[k] === output) result[row] = values[k];
  });
  return result;
}

/** Kβ, and the largest sum of its terms' sizes, on which its rounding error depends. */
function kernelSums(kernel, x, beta) {
  const support = times(x.length, (j) => j).filter((j) => beta[j] !== 0);
  const rows = x.map((row) => Float64Array.from(row));
  let bulk = 0;
  const f = rows.map((u) => {
    let total = 0;
    let size = 0;
    for (const j of support) {
      const term = beta[j] * (kernel.name === 'precomputed' ? u[j] : kernelValue(kernel, u, rows[j]));
      total += term;
      size += Math.abs(term);
    }
    bulk = Math.max(bulk, size);
    return total;
  });
  return { f, bulk };
}

/**
 * Each task has variables 0 ≤ α ≤ C·weight with a sign s, and minimises ½ (sα)ᵀK(sα) + Σ cost·α. The equalities fix
 * Σsα over all variables, or over each sign. A ν-SVC model is scaled by its margin, which shows in its Σα.
 */
function formulate({ task = 'svc', C = 1, nu = 0.5, epsilon = 0.1, bias = true }, y, weights, beta) {
  const mass = sum(weights);
  const size = sum(beta.map(Math.abs));
  const own = (cost) => (i) => [{ sign: y[i], cost }];
  const tube = (width) => (i) => [1, -1].map((sign) => ({ sign, cost: width - sign * y[i] }));
  if (task === 'svc') return { C, of: own(-1), totals: bias ? [0] : [] };
  if (task === 'svr') return { C, of: tube(epsilon), totals: bias ? [0] : [] };
  // A ν-SVR whose tube has closed spends the rest of its Σα on both sides of some rows, where a model does not show it.
  // Its two groups then have one level, and their two gaps add up.
  if (task === 'nu-svr' && size < C * nu * mass * (1 - 1e-12))
    return { C, of: tube(0), totals: [0], gaps: 2, hidden: C * nu * mass };
  if (task === 'nu-svr') return { C, of: tube(0), totals: [(C * nu * mass) / 2, (-C * nu * mass) / 2] };
  if (task === 'one-class') return { C: 1, of: () => [{ sign: 1, cost: 0 }], totals: [nu * mass] };
  return { C: size / (nu * mass), unit: size / (nu * mass), of: own(0), totals: [size / 2, -size / 2] };
}

/**
 * Judges one output of a model on rows `x` with answers `y` (±1 for a classifier). `gap` is LIBSVM's stopping measure,
 * `infeasibility` is relative, and `biasError` is how far the intercept is from one that the conditions allow.
 * `rounding` is about the error that float64 leaves in the gap. `beta`, its `mass` Σα and `scores` are `unit` times the dual's own.
 */
export function judge(data, { x, y, weights = x.map(() => 1) }, options, output = 0) {
  const beta = coefficientsOf(data, x.length, output);
  const { f, bulk } = kernelSums(options.kernel, x, beta);
  const { C, unit = 1, gaps = 1, hidden, of, totals } = formulate(options, y, weights, beta);
  const groups = times(Math.max(1, totals.length), () => ({ low: Infinity, high: -Infinity, total: 0 }));
  let objective = 0;
  let infeasibility = 0;
  x.forEach((_, i) => {
    objective += (beta[i] * f[i]) / 2;
    let unexplained = beta[i];
    for (const { sign, cost } of weights[i] > 0 ? of(i) : []) {
      const alpha = Math.max(0, sign * beta[i]);
      const most = C * weights[i];
      const group = groups[totals.length === 2 && sign < 0 ? 1 : 0];
      const slope = f[i] + sign * cost;
      const grows = alpha < most * (1 - 1e-11);
      const shrinks = alpha > 0;
      if (sign > 0 ? grows : shrinks) group.low = Math.min(group.low, slope);
      if (sign > 0 ? shrinks : grows) group.high = Math.max(group.high, slope);
      group.total += sign * alpha;
      objective += cost * alpha;
      unexplained -= sign * alpha;
      infeasibility = Math.max(infeasibility, alpha / most - 1);
    }
    infeasibility = Math.max(infeasibility, Math.abs(unexplained) / C);
  });
  const mass = hidden ?? sum(beta.map(Math.abs));
  totals.forEach(
    (total, g) => (infeasibility = Math.max(infeasibility, Math.abs(groups[g].total - total) / (mass || 1))),
  );
  if (totals.length === 0) groups[0] = { low: Math.min(0, groups[0].low), high: Math.max(0, groups[0].high) };
  const [low, high] = ['low', 'high'].map((end) => sum(groups.map((group) => group[end])) / groups.length);
  const level = -data.intercepts[output];
  return {
    beta,
    mass,
    unit,
    rounding: (Number.EPSILON * bulk) / unit,
    objective,
    infeasibility,
    gap: Math.max(0, ...groups.map((group) => group.high - group.low)) / unit / gaps,
    biasError: totals.length === 0 ? Math.abs(level) : Math.max(0, high - level, level - low) / unit,
    scores: f.map((value) => value - level),
  };
}

/** Asserts that a two-class, regression or one-class model is what its report says: an optimum within the tolerance. */
export function expectOptimal(model, data, options) {
  const { tolerance = 1e-3 } = options;
  const verdict = judge(model.data, data, options);
  expect(model.report.stop).toBe('converged');
  expect(verdict.infeasibility, 'infeasibility').toBeLessThan(1e-9);
  expect(verdict.gap, 'gap').toBeLessThanOrEqual(tolerance);
  // A one-class model moves its boundary just past the rows that lie on it.
  const shift = options.task === 'one-class' ? tolerance + 1e-6 * Math.abs(model.data.intercepts[0]) : 0;
  expect(verdict.biasError, 'bias error').toBeLessThanOrEqual(tolerance + shift);
  expect(Math.abs(model.report.objective / verdict.objective - 1), 'objective').toBeLessThan(1e-4);
  return verdict;
}
