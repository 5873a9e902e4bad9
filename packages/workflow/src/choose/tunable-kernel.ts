import { checkOptions, rules, SvmlabError, type CustomKernel } from '@svmlab/core';
import { combinations, type Grid } from './grid.js';

/** A user's kernel at the middle value of each parameter, with a kernel for every combination. */
export interface TunableKernel extends CustomKernel {
  readonly variants: readonly CustomKernel[];
}

const isPlain = (value: unknown) => ['number', 'string', 'boolean'].includes(typeof value);

/**
 * A `customKernel` that declares parameters, whose values `tune` searches. Each combination is a kernel with an id such
 * as `cauchy(width=2)`. To load a model of any of them, give this one in `plugins`.
 */
export function tunableKernel<Parameters extends Record<string, number | string | boolean>>(
  id: string,
  grid: Grid<Parameters>,
  compute: (u: Float64Array, v: Float64Array, parameters: Parameters) => number,
): TunableKernel {
  checkOptions(
    'tunableKernel',
    { id: id ?? null, grid: grid ?? null, compute: compute ?? null },
    { id: rules.text, grid: rules.object, compute: rules.function },
  );
  const lists: [string, readonly unknown[]][] = Object.entries(grid);
  if (
    lists.length === 0 ||
    !lists.every(([, values]) => Array.isArray(values) && values.length > 0 && values.every(isPlain))
  )
    throw new SvmlabError(
      'invalid-option',
      'tunableKernel: the grid must have a list of numbers or names for each parameter, such as { width: [1, 4, 16] }.',
    );
  const idOf = (cell: object) =>
    `${id}(${Object.entries(cell)
      .map((entry) => entry.join('='))
      .join(', ')})`;
  const variants = (combinations(grid, 1) as Parameters[]).map((cell): CustomKernel => ({
    name: 'custom',
    id: idOf(cell),
    compute: (u, v) => compute(u, v, cell),
  }));
  const middle = idOf(Object.fromEntries(lists.map(([name, values]) => [name, values[values.length >> 1]])));
  // Hidden, so that the kernel goes into reports and to workers as any other does.
  return Object.defineProperty({ ...variants.find((each) => each.id === middle)! }, 'variants', {
    value: variants,
  }) as TunableKernel;
}
