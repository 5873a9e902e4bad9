/** Which of two cells makes the simpler model. */
import { hasCusp } from '@svmlab/core/kernel-traits';
import { reshapeOptions, type CellOptions, type TaskName } from '../options.js';
import { kernelName } from '../solvers.js';
import { USUAL } from './axes.js';

/** How many things the model learns or has beyond a Gaussian kernel on standardised columns. */
const extrasOf = (cell: CellOptions) =>
  Object.keys(reshapeOptions).filter((name) => cell[name as keyof CellOptions]).length +
  Number(hasCusp({ name: kernelName(cell) }));

/** The logarithm of how closely the model may follow its rows. With a small γ, that depends on C γ alone. */
function freedomOf(
  { C = 1, gamma = 1, lambda = 1, nu = 1, degree = 0 }: CellOptions,
  task: TaskName,
): number {
  return Math.log2((C * gamma) / lambda / (task === 'nu-svc' ? nu : 1)) + degree;
}

/** A wide tube is no simpler than the usual one. */
const oddness = ({ epsilon = USUAL.epsilon }: CellOptions) =>
  Math.abs(Math.log((epsilon || 1e-9) / USUAL.epsilon));

export const simplerFor = (task: TaskName) => (a: CellOptions, b: CellOptions) =>
  extrasOf(a) - extrasOf(b) ||
  Math.round(1e6 * (freedomOf(a, task) - freedomOf(b, task))) ||
  (a.C ?? 1) - (b.C ?? 1) ||
  oddness(a) - oddness(b);
