import {
  checkOptions,
  denseRow,
  rules,
  SvmlabError,
  type CustomKernel,
  type Kernel,
  type Matrix,
  type ResolvedKernel,
  type Rule,
} from '@svmlab/core';
import { evenlySpaced, rowStart, sum } from '@svmlab/core/internal';

const parameterRules = { gamma: rules.positive, degree: rules.whole(1, 100), coef0: rules.number };

/** u·v */
export function linear(): Kernel {
  return { name: 'linear' };
}

/** The Gaussian kernel, exp(−γ‖u − v‖²). */
export function rbf(options: { gamma?: number } = {}): Kernel {
  return { name: 'rbf', gamma: checkOptions('rbf', options, { gamma: parameterRules.gamma }).gamma };
}

/** (γ u·v + coef0)^degree. By default the degree is 3 and coef0 is 0. */
export function poly(options: { gamma?: number; degree?: number; coef0?: number } = {}): Kernel {
  return {
    name: 'poly',
    gamma: undefined,
    degree: 3,
    coef0: 0,
    ...checkOptions('poly', options, parameterRules),
  };
}

/** tanh(γ u·v + coef0). It is not positive definite, so a fit finds a local optimum. */
export function sigmoid(options: { gamma?: number; coef0?: number } = {}): Kernel {
  const { gamma, coef0 } = parameterRules;
  return {
    name: 'sigmoid',
    gamma: undefined,
    coef0: 0,
    ...checkOptions('sigmoid', options, { gamma, coef0 }),
  };
}

/** Says that x holds kernel values: n × n to fit, and a row of n values for each row to predict. */
export function precomputed(): Kernel {
  return { name: 'precomputed' };
}

/** A symmetric, positive definite function of two rows, which it must not change. `id` names it in model files. */
export function customKernel(id: string, compute: CustomKernel['compute']): CustomKernel {
  checkOptions(
    'customKernel',
    { id: id ?? null, compute: compute ?? null },
    { id: rules.text, compute: rules.function },
  );
  return { name: 'custom', id, compute };
}

function isKernel(value: unknown): boolean {
  // `rbf`, not called, has the right name too.
  if (typeof value !== 'object') return false;
  const kernel = value as Partial<
    Record<'name' | 'id' | 'compute' | keyof typeof parameterRules, unknown>
  > | null;
  const has = (name: keyof typeof parameterRules) => parameterRules[name][0](kernel?.[name]);
  const gamma = kernel?.gamma === undefined || has('gamma');
  switch (kernel?.name) {
    case 'linear':
    case 'precomputed':
      return true;
    case 'rbf':
      return gamma;
    case 'poly':
      return gamma && has('degree') && has('coef0');
    case 'sigmoid':
      return gamma && has('coef0');
    default:
      return (
        kernel?.name === 'custom' && typeof kernel.id === 'string' && typeof kernel.compute === 'function'
      );
  }
}

/** For learners' `kernel` option. */
export const kernelRule: Rule = [isKernel, 'a kernel, such as rbf() or poly({ degree: 2 })'];

/** Σ weight × (cell − centre)^power over every cell, zeros included. */
function moment(x: Matrix, weights: Float64Array | undefined, centre: number, power: 1 | 2): number {
  const { values } = x;
  let total = 0;
  for (let i = 0; i < x.rows; i++) {
    const [start, end] = [rowStart(x, i), rowStart(x, i + 1)];
    let sum = (x.columns - (end - start)) * (-centre) ** power;
    for (let k = start; k < end; k++) sum += power === 1 ? values[k] - centre : (values[k] - centre) ** 2;
    total += sum * (weights ? weights[i] : 1);
  }
  return total;
}

/** Looks at a few rows and their columns, which is enough to tell features from kernel values. */
function checkPrecomputed(x: Matrix): void {
  const refuse = (fault: string) =>
    new SvmlabError(
      'invalid-data',
      `A precomputed kernel must be ${fault}. Pass K(xᵢ, xⱼ) for all training rows.`,
    );
  if (x.rows !== x.columns) throw refuse(`square to fit, but x is ${x.rows} × ${x.columns}`);
  const places = [...evenlySpaced(x.rows, 32)];
  const rows = places.map((i) => denseRow(x, i));
  places.forEach((i, a) =>
    places.forEach((j, b) => {
      const size = Math.abs(rows[a][i]) + Math.abs(rows[b][j]) + Math.abs(rows[a][j]);
      if (Math.abs(rows[a][j] - rows[b][i]) > 1e-4 * size)
        throw refuse(`symmetric, but x[${i}][${j}] is ${rows[a][j]} and x[${j}][${i}] is ${rows[b][i]}`);
    }),
  );
}

/** A kernel written as a plain object may carry another's parameters, which a model file cannot hold. */
function withOwnFields(kernel: Kernel): Kernel {
  switch (kernel.name) {
    case 'rbf':
      return rbf({ gamma: kernel.gamma });
    case 'poly':
      return poly({ gamma: kernel.gamma, degree: kernel.degree, coef0: kernel.coef0 });
    case 'sigmoid':
      return sigmoid({ gamma: kernel.gamma, coef0: kernel.coef0 });
    default:
      return kernel.name === 'custom' ? kernel : { name: kernel.name };
  }
}

/** Fills in the default γ = 1/(features × variance), where the variance is that of all cells of x together. */
export function resolveKernel(given: Kernel, x: Matrix, weights?: Float64Array): ResolvedKernel {
  const kernel = withOwnFields(given);
  if (kernel.name === 'precomputed') checkPrecomputed(x);
  if (kernel.name !== 'rbf' && kernel.name !== 'poly' && kernel.name !== 'sigmoid') return kernel;
  if (kernel.gamma !== undefined) return { ...kernel, gamma: kernel.gamma };
  const cells = x.columns * (weights ? sum(weights) : x.rows);
  const mean = moment(x, weights, 0, 1) / cells;
  const variance = moment(x, weights, mean, 2) / cells;
  const gamma = 1 / (x.columns * variance);
  // Equal cells can have a variance that is all rounding.
  return { ...kernel, gamma: variance > 1e-24 * mean ** 2 && gamma > 0 && gamma < Infinity ? gamma : 1 };
}
