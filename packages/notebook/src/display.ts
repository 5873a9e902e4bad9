import { SvmlabError } from '@svmlab/core';
import { toBundle } from './views/blocks.js';
import { viewOf } from './views/index.js';

/** Where the kernel leaves its way to send a cell's output in several forms at once. */
export const DISPLAY = Symbol.for('svmlab.display');

/** The method by which a value, such as a figure, gives its own forms: an object keyed by MIME type. */
const BUNDLE = Symbol.for('svmlab.bundle');

const isDrawn = (value: unknown): value is { [BUNDLE](): object | Promise<object> } =>
  typeof Object(value)[BUNDLE] === 'function';

/** Some plots are asynchronous, so a list of figures may hold promises. */
const isPending = (value: unknown): value is unknown[] =>
  Array.isArray(value) && value.every((each) => isDrawn(each) || each instanceof Promise);

/**
 * Shows each value under a notebook cell, as the cell's last value is shown: a table, a figure, or else text. Promises
 * are awaited.
 */
export async function display(...values: readonly unknown[]): Promise<void> {
  const send = Reflect.get(globalThis, DISPLAY) as ((bundle: object) => void) | undefined;
  if (!send)
    throw new SvmlabError(
      'unavailable',
      'display() works in a notebook on the svmlab kernel. Elsewhere, use console.log.',
    );
  const settled = values.map(async (given) => {
    const value = await given;
    return isPending(value) ? Promise.all(value) : value;
  });
  for (const value of await Promise.all(settled)) {
    const figures = Array.isArray(value) ? value : [value];
    if (figures.length > 0 && figures.every(isDrawn)) {
      for (const figure of figures) send(await figure[BUNDLE]());
      continue;
    }
    const view = viewOf(value);
    if (view) send(toBundle(view));
    else console.log(value);
  }
}
