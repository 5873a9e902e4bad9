import { SvmlabError } from '@svmlab/core';
import { bundlesOf } from './bundles.js';

/** Where a kernel leaves its way to send a cell's output in several forms at once. */
export const DISPLAY = Symbol.for('svmlab.display');

/**
 * Shows each value under a notebook cell, as the cell's last value is shown: a table, a figure, or else text. Promises
 * are awaited.
 */
export async function display(...values: readonly unknown[]): Promise<void> {
  const send = Reflect.get(globalThis, DISPLAY) as ((bundle: object) => unknown) | undefined;
  if (!send)
    throw new SvmlabError(
      'unavailable',
      'display() works in a notebook on the svmlab kernel. Under Deno, import it from @svmlab/notebook/deno. Elsewhere, use console.log.',
    );
  for (const value of await Promise.all(values))
    for (const bundle of await bundlesOf(value)) await send(bundle);
}
