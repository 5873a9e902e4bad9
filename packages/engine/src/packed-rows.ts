/** What every way of holding a workspace's rows has in common. */
import type { BuiltInKernel } from '@svmlab/core';
import { allParameters, hasCusp, ofChiSquared, ofDistance, traitsOf } from '@svmlab/core/kernel-traits';
import type { Space } from './arena-space.js';
import type { Fields } from './arguments.js';
import type { Workspace } from './contract.js';
import { measures, type forms } from './routines.js';

export interface RowShape extends Pick<Workspace, 'cost'> {
  readonly rows: number;
  readonly columns: number;
  /** Of the tiles. */
  readonly form: (typeof forms)[keyof typeof forms];
  readonly scratchBytes: number;
}

/** Rows in an arena. This is plain data, which any thread with that arena can use. */
export interface PackedRows extends RowShape, Pick<Workspace, 'roundoff'> {
  readonly layout: Fields<'sweep'>;
}

export interface Packing extends RowShape {
  readonly bytes: number;
  write(space: Space): PackedRows;
}

/** The kernel function and the sum, in multiply-adds. */
export const FIXED_COST = 12;

export function roundoffOf(kernel: BuiltInKernel, norm: number): number {
  const { gamma, coef0, degree } = allParameters(kernel);
  if (hasCusp(kernel)) return 8 + gamma * Math.sqrt(norm);
  return traitsOf(kernel).bounded ? 1 + gamma * norm : degree * (gamma * norm + Math.abs(coef0)) ** degree;
}

export const kernelArguments = (kernel: BuiltInKernel): Fields<'sweep'> => ({
  kernel: traitsOf(kernel).routine,
  distances: ofChiSquared(kernel)
    ? measures.chiSquared
    : ofDistance(kernel)
      ? measures.euclidean
      : measures.dotProduct,
  ...allParameters(kernel),
});

/** With rows scaled by this, ‖u − v‖², or with a cusp its root, or χ², is minus the exponent in base 2. */
export const scaleOf = (kernel: BuiltInKernel): number => {
  if (ofChiSquared(kernel)) return kernel.gamma * Math.LOG2E;
  return ofDistance(kernel) ? (kernel.gamma * Math.LOG2E) ** (hasCusp(kernel) ? 1 : 0.5) : 1;
};
