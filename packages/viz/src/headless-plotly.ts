/** Plotly in a simulated page, since it cannot load without one. */
import { JSDOM } from 'jsdom';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Figure } from './figure.js';

interface Plotly {
  toImage(figure: Figure, options: { format: 'svg'; imageDataOnly: true }): Promise<string>;
}

const { window } = new JSDOM('<!doctype html><body></body>', {
  runScripts: 'outside-only',
  pretendToBeVisual: true,
});

/** jsdom lays nothing out, so a text's size is estimated: plotly needs it to place legends and titles. */
function textBox(this: SVGElement) {
  const text = this.closest('text') ?? this.querySelector('text');
  const size = parseFloat(text?.style.fontSize || '12');
  const ems = [...(this.textContent ?? '')].reduce(
    (sum, character) => sum + (character < '\u2e80' ? 0.62 : 1),
    0,
  );
  const [width, height] = [ems * size, ems && 1.2 * size];
  return { x: 0, y: 0, left: 0, top: 0, right: width, bottom: height, width, height };
}

Object.assign(window.SVGElement.prototype, {
  getBBox: textBox,
  getBoundingClientRect: textBox,
  getComputedTextLength(this: SVGElement) {
    return textBox.call(this).width;
  },
});
// Plotly asks for these as it loads, and uses none for the traces that are drawn here.
Object.assign(window, { TextDecoder, TextEncoder });
Object.assign(window.URL, { createObjectURL: () => '' });
Object.assign(window.HTMLCanvasElement.prototype, { getContext: () => null });

window.eval(readFileSync(createRequire(import.meta.url).resolve('plotly.js-dist'), 'utf8'));

export function render(figure: Figure): Promise<string> {
  // Plotly takes only the page's own objects for plain ones, and writes into those that it is given.
  const copy = (window.JSON as JSON).parse(JSON.stringify(figure)) as Figure;
  return (window.Plotly as Plotly).toImage(copy, { format: 'svg', imageDataOnly: true });
}
