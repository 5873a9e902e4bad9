import { SvmlabError } from './errors.js';

/** The most that one data set may hold. Readers and solvers refuse more before they allocate. */
export const limits = { rows: 100_000_000, columns: 100_000_000, values: 2 ** 31 - 1 } as const;

export function checkSize(what: keyof typeof limits, count: number): void {
  if (count <= limits[what]) return;
  const [found, most] = [count, limits[what]].map((n) => n.toLocaleString('en'));
  const remedy = what === 'columns' ? 'Renumber or hash the features.' : 'Use fewer rows.';
  throw new SvmlabError('too-large', `The data has ${found} ${what}; the limit is ${most}. ${remedy}`);
}
