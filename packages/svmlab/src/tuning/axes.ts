/** The numbers that `tune` searches when it is given no grid, and the steps that it takes in each. */
import { hasCusp, hasGamma, isGaussian } from '@svmlab/core/kernel-traits';
import { libsvmGrid, type Grid } from '@svmlab/workflow';
import type { CellOptions, TrainOptions } from '../options.js';
import type { Plan } from '../plan.js';
import { hasOpenGamma } from '../solvers.js';

export const STEP = 4;

/** Every value of each open option, ascending. One that is fixed, or that the task lacks, has none. */
export type Axes = { readonly [Name in 'C' | 'gamma' | 'nu' | 'epsilon']?: readonly number[] };

const powersOfFour = (from: number, to: number) =>
  Array.from({ length: to - from + 1 }, (_, k) => 2 * STEP ** (from + k));

const NU = [0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9];
/** In standard deviations of the target. */
const EPSILON = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 0.6];
export const USUAL = { nu: 0.5, epsilon: 0.1 };

/** The value of γ that suits rows whose features' variances sum to `spread`. */
export function usualGamma(kernel: { readonly name: string } | undefined, spread: number): number {
  const gamma = hasCusp(kernel) ? 0.3 / Math.sqrt(spread) : 1 / spread;
  return gamma > 1e-200 && gamma < 1e200 ? 2 * STEP ** Math.round(Math.log(gamma / 2) / Math.log(STEP)) : 2;
}

export function axesOf(
  { task, kernel, unitC, scaleTarget }: Plan,
  options: TrainOptions,
  gamma: number,
): Axes {
  const byNu = task === 'nu-svc' || task === 'one-class';
  const isOpen = options.C === undefined && options.lambda === undefined;
  return {
    ...(!byNu && isOpen && { C: powersOfFour(-8, 9).map((C) => C * unitC) }),
    ...((byNu || task === 'nu-svr') && options.nu === undefined && { nu: NU }),
    ...(hasOpenGamma(kernel) && { gamma: powersOfFour(-9, 9).map((factor) => (factor * gamma) / 2) }),
    ...(task === 'svr' && scaleTarget && options.epsilon === undefined && { epsilon: EPSILON }),
  };
}

/** For a search of every cell: LIBSVM's grid where it suits. Elsewhere its corner of large C and γ is too slow to repay. */
export function wholeGrid({ task, kernel, unitC }: Plan, axes: Axes): Grid<CellOptions> {
  const full = task === 'svc' && isGaussian(kernel);
  const C = full ? libsvmGrid.C : hasGamma(kernel) ? powersOfFour(-2, 3) : powersOfFour(-5, 2);
  const gamma = full ? libsvmGrid.gamma : powersOfFour(-5, isGaussian(kernel) ? 0 : -1);
  return {
    ...(axes.nu && { nu: task === 'nu-svr' ? [USUAL.nu] : NU.slice(2, -1) }),
    ...(axes.C && { C: C.map((each) => each * unitC) }),
    ...(axes.gamma && { gamma }),
    ...(axes.epsilon && { epsilon: [USUAL.epsilon] }),
  };
}

export type Move = { readonly [Name in keyof Axes]?: number };

/** The cells that some moves lead to, each so many places along its axes. A move that leaves an axis leads nowhere. */
export function moved(axes: Axes, cell: CellOptions, moves: readonly Move[]): CellOptions[] {
  return moves.flatMap((move) => {
    const changes = (Object.entries(move) as [keyof Axes, number][]).map(([name, places]) => {
      const place = axes[name]?.indexOf(cell[name]!) ?? -1;
      return [name, place < 0 ? undefined : axes[name]![place + places]] as const;
    });
    return changes.every(([, value]) => value !== undefined)
      ? { ...cell, ...Object.fromEntries(changes) }
      : [];
  });
}
