/** A value in the forms that a notebook can show. */
import { isFigure, toBundle as figureBundle } from '@svmlab/viz/bundle';
import { format } from 'node:util';
import { toBundle } from './views/blocks.js';
import { viewOf } from './views/index.js';

/** Keyed by MIME type. */
export type Bundle = Record<string, unknown>;

/** The method by which Deno's kernel asks a value for its bundle. */
export const JUPYTER_DISPLAY = Symbol.for('Jupyter.display');

const BUNDLE = Symbol.for('svmlab.bundle');

function drawerOf(value: unknown): (() => Bundle | Promise<Bundle>) | undefined {
  const own = Object(value)[BUNDLE] ?? Object(value)[JUPYTER_DISPLAY];
  if (typeof own === 'function') return () => own.call(value);
  return isFigure(value) ? () => figureBundle(value) : undefined;
}

/** Some plots are asynchronous, so a list of figures may hold promises. */
const isPending = (value: unknown): value is unknown[] =>
  Array.isArray(value) && value.every((each) => each instanceof Promise || drawerOf(each));

/** One bundle, or for a list of figures one for each. */
export async function bundlesOf(given: unknown): Promise<Bundle[]> {
  const value = isPending(given) ? await Promise.all(given) : given;
  const figures = Array.isArray(value) ? value : [value];
  if (figures.length > 0 && figures.every(drawerOf)) {
    const bundles = [];
    for (const figure of figures) bundles.push(await drawerOf(figure)!());
    return bundles;
  }
  const view = viewOf(value);
  return [view ? toBundle(view) : { 'text/plain': format(value) }];
}
