/**
 * Importing this makes Deno's kernel show tables and figures as svmlab's does.
 *
 * Deno asks a value for a method. Results, row objects and other libraries' tables are plain data with none, so every
 * object inherits a hidden property, which is a method only for the values that have a view.
 */
import { isFigure, toBundle as figureBundle } from '@svmlab/viz/bundle';
import { JUPYTER_DISPLAY } from './bundles.js';
import { DISPLAY } from './display.js';
import { toBundle } from './views/blocks.js';
import { viewOf } from './views/index.js';

export { display } from './display.js';

declare const Deno: { jupyter: { broadcast(type: string, content: object): Promise<void> } };

Object.defineProperty(Object.prototype, JUPYTER_DISPLAY, {
  configurable: true,
  get(this: unknown) {
    if (isFigure(this)) return () => figureBundle(this);
    const view = viewOf(this);
    return view && (() => toBundle(view));
  },
  set(this: object, value: unknown) {
    Object.defineProperty(this, JUPYTER_DISPLAY, {
      value,
      writable: true,
      enumerable: true,
      configurable: true,
    });
  },
});

if (!(DISPLAY in globalThis))
  Reflect.set(globalThis, DISPLAY, (data: object) =>
    Deno.jupyter.broadcast('display_data', { data, metadata: {} }),
  );
