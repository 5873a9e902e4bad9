/** Checks a kernel that a user gives, and fixes what it leaves to the data. */
import {
  addRow,
  denseRow,
  SvmlabError,
  type Kernel,
  type Matrix,
  type ResolvedKernel,
  type Rule,
} from '@svmlab/core';
import {
  hasCusp,
  hasGamma,
  isPrecomputed,
  isUserCode,
  kernelNames,
  kernelParameters,
  ofChiSquared,
  parametersOf,
  refuseNegatives,
  type KernelName,
} from '@svmlab/core/kernel-traits';
import { evenlySpaced, rowStart, sum } from '@svmlab/core/numerics';

function isKernel(value: unknown): boolean {
  // `rbf`, not called, has the right name too.
  if (typeof value !== 'object' || value === null) return false;
  const fields = value as Record<string, unknown>;
  if (!kernelNames.includes(fields.name as KernelName))
    return (
      isUserCode({ name: fields.name }) &&
      typeof fields.id === 'string' &&
      typeof fields.compute === 'function'
    );
  return parametersOf(fields).every(
    (key) => (key === 'gamma' && fields[key] === undefined) || kernelParameters[key][0](fields[key]),
  );
}

/** For learners' `kernel` option. */
export const kernelRule: Rule<Kernel> = [isKernel, 'a kernel, such as rbf() or poly({ degree: 2 })'];

/** Σ weight × (cell − centre)^power over every cell, zeros included. */
function moment(x: Matrix, weights: Float64Array | undefined, centre: number, power: 1 | 2): number {
  const { values } = x;
  let total = 0;
  for (let i = 0; i < x.rows; i++) {
    const start = rowStart(x, i);
    const end = rowStart(x, i + 1);
    let sum = (x.columns - (end - start)) * (-centre) ** power;
    for (let k = start; k < end; k++) sum += power === 1 ? values[k] - centre : (values[k] - centre) ** 2;
    total += sum * (weights ? weights[i] : 1);
  }
  return total;
}

/** The mean χ² of a row from the mean row. */
function chiSquaredSpread(x: Matrix, weights?: Float64Array): number {
  const mass = weights ? sum(weights) : x.rows;
  const mean = new Float64Array(x.columns);
  for (let i = 0; i < x.rows; i++) addRow(mean, x, i, (weights ? weights[i] : 1) / mass);
  const total = sum(mean);
  let spread = 0;
  for (let i = 0; i < x.rows; i++) {
    let own = total;
    for (let start = rowStart(x, i), k = start, end = rowStart(x, i + 1); k < end; k++) {
      const u = x.values[k];
      const v = mean[x.kind === 'dense' ? k - start : x.indices[k]];
      if (u > 0) own += (u - v) * ((u - v) / (u + v)) - v;
    }
    spread += (own * (weights ? weights[i] : 1)) / mass;
  }
  // Equal rows can have a spread that is all rounding.
  return spread > 1e-13 * total ? spread : 1;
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
  if (isUserCode(kernel)) return kernel;
  const own = ['name', ...parametersOf(kernel)].map((key) => [key, kernel[key as keyof Kernel]]);
  return Object.fromEntries(own) as Kernel;
}

/**
 * Fills in the default γ = 1/(features × variance), where the variance is that of all cells of x together. A γ that
 * multiplies a plain distance is the root of that, and one that multiplies χ² is 1 over the mean χ² from the mean row.
 */
export function resolveKernel(given: Kernel, x: Matrix, weights?: Float64Array): ResolvedKernel {
  const kernel = withOwnFields(given);
  if (isPrecomputed(kernel)) checkPrecomputed(x);
  if (ofChiSquared(kernel)) {
    refuseNegatives(x);
    return { ...kernel, gamma: kernel.gamma ?? Math.min(1 / chiSquaredSpread(x, weights), 1e300) };
  }
  if (!hasGamma(kernel)) return kernel;
  if (kernel.gamma !== undefined) return { ...kernel, gamma: kernel.gamma };
  const cells = x.columns * (weights ? sum(weights) : x.rows);
  const mean = moment(x, weights, 0, 1) / cells;
  const variance = moment(x, weights, mean, 2) / cells;
  const spread = x.columns * variance;
  const gamma = 1 / (hasCusp(kernel) ? Math.sqrt(spread) : spread);
  // Equal cells can have a variance that is all rounding.
  return { ...kernel, gamma: variance > 1e-24 * mean ** 2 && gamma > 0 && gamma < Infinity ? gamma : 1 };
}

export const overflow = () =>
  new SvmlabError(
    'invalid-data',
    'The kernel values overflow. Scale the columns, or lower gamma or the degree.',
  );
