import { SvmlabError } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';

/** The values to try for each parameter. Every combination is a cell. */
export type Grid<Parameters> = { readonly [Name in keyof Parameters]: readonly Parameters[Name][] };

export type AnyParameters = Readonly<Record<string, unknown>>;

const MOST_CELLS = 100_000;
/** A search keeps a record of each. */
const MOST_FITS = 1_000_000;

const powersOfTwo = (from: number, to: number) =>
  Array.from({ length: (to - from) / 2 + 1 }, (_, k) => 2 ** (from + 2 * k));

/** The grid that LIBSVM's grid.py tries by default. It suits a Gaussian kernel on scaled rows. */
export const libsvmGrid: Grid<{ C: number; gamma: number }> = {
  C: /* @__PURE__ */ powersOfTwo(-5, 15),
  gamma: /* @__PURE__ */ powersOfTwo(-15, 3),
};

/** Every combination, to be fitted `folds` times. The last parameter changes fastest. */
export function combinations(grid: Grid<AnyParameters>, folds: number): AnyParameters[] {
  let cells: AnyParameters[] = [{}];
  for (const [name, given] of Object.entries(grid)) {
    if (!Array.isArray(given) || given.length === 0)
      throw new SvmlabError(
        'invalid-option',
        `search: the grid's ${showValue(name)} has no list of values. Give one, such as [1, 10, 100].`,
      );
    const values = [...new Set(given)];
    if (cells.length * values.length > MOST_CELLS)
      throw new SvmlabError('too-large', `The grid has more than ${MOST_CELLS} cells. Try fewer values.`);
    cells = cells.flatMap((cell) => values.map((value) => ({ ...cell, [name]: value })));
  }
  if (cells.length * folds <= MOST_FITS) return cells;
  throw new SvmlabError(
    'too-large',
    `${cells.length} cells in ${folds} folds make more than ${MOST_FITS} fits. Try fewer values, or fewer folds.`,
  );
}

export type Edge = readonly [parameter: string, side: 'smallest' | 'largest'];

/** Gives a function that finds the numeric parameters of which a cell has the smallest or the largest value tried. */
export function edgeFinder(grid: Grid<AnyParameters>): (cell: AnyParameters) => Edge[] {
  const ends = Object.entries(grid).flatMap(([name, values]) => {
    if (!values.every((value) => typeof value === 'number')) return [];
    const sorted = Float64Array.from(values).sort();
    return sorted[0] === sorted.at(-1) ? [] : { name, smallest: sorted[0], largest: sorted.at(-1) };
  });
  return (cell) =>
    ends.flatMap(({ name, smallest, largest }): Edge[] =>
      cell[name] === smallest ? [[name, 'smallest']] : cell[name] === largest ? [[name, 'largest']] : [],
    );
}

/** Gives a function from a cell to a text that is the same for equal cells. Objects are equal only to themselves. */
export function keyMaker(): (cell: AnyParameters) => string {
  const ids = new Map<unknown, number>();
  const idOf = (value: unknown) => ids.get(value) ?? (ids.set(value, ids.size), ids.size - 1);
  return (cell) =>
    Object.entries(cell)
      .map(([name, value]) => `${idOf(name)}:${idOf(value)}`)
      .sort()
      .join();
}

/** The cells that differ only in C, by rising C: each is a good start for the next. */
export function chainsAlongC<Item extends { readonly parameters: AnyParameters }>(
  items: readonly Item[],
): Item[][] {
  const keyOf = keyMaker();
  const chains = new Map<string, Item[]>();
  for (const item of items) {
    const { parameters } = item;
    const key = keyOf(typeof parameters.C === 'number' ? { ...parameters, C: 0 } : parameters);
    if (!chains.has(key)) chains.set(key, []);
    chains.get(key)!.push(item);
  }
  return [...chains.values()].map((chain) =>
    chain.sort((a, b) => Number(a.parameters.C) - Number(b.parameters.C)),
  );
}
