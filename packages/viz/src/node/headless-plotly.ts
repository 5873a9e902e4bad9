/** Plotly in a simulated page, since it cannot load without one. */
import { SvmlabError } from '@svmlab/core';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { PNG } from 'pngjs';
import type { Figure } from '../figure.js';
import { compactSvg } from './compact-svg.js';
import { textBox } from './text-box.js';

interface Plotly {
  toImage(figure: Figure, options: { format: 'svg'; imageDataOnly: true }): Promise<string>;
}

// jsdom reads files of its own, so it must stay out of a server's bundle.
const require = createRequire(import.meta.url);
const { JSDOM } = require('jsdom') as typeof import('jsdom');

export const plotlySource = readFileSync(require.resolve('plotly.js-dist'), 'utf8');

const { window } = new JSDOM('<!doctype html><body></body>', {
  runScripts: 'outside-only',
  pretendToBeVisual: true,
});

/** Plotly measures from the corner of a page-sized box, and hides the ticks that fall outside it. */
const pageBox = () => ({ x: 0, y: 0, left: 0, top: 0, right: 1e5, bottom: 1e5, width: 0, height: 0 });

/** The little of a canvas that a heat map uses: plain rectangles, read back as a PNG. */
function getContext(this: HTMLCanvasElement, kind: string) {
  if (kind !== '2d') return null;
  const image = new PNG({ width: this.width, height: this.height });
  this.toDataURL = () =>
    `data:image/png;base64,${PNG.sync.write(image, { deflateStrategy: 0 }).toString('base64')}`;
  return {
    fillStyle: '',
    fillRect(x: number, y: number, width: number, height: number) {
      const [red, green, blue, opacity = 1] = this.fillStyle.match(/[\d.]+/g)!.map(Number);
      const pixel = Buffer.of(red, green, blue, Math.round(255 * opacity));
      for (let row = y; row < y + height && width > 0; row++)
        image.data.fill(pixel, 4 * (row * image.width + x), 4 * (row * image.width + x + width));
    },
  };
}

Object.assign(window.SVGElement.prototype, {
  getBBox(this: SVGElement) {
    return textBox(this);
  },
  getBoundingClientRect(this: SVGElement) {
    return this.tagName === 'svg' ? pageBox() : textBox(this);
  },
  // A violin asks, for hovering only.
  getTotalLength: () => 0,
  getComputedTextLength(this: SVGElement) {
    return textBox(this).width;
  },
});
Object.assign(window.HTMLDivElement.prototype, { getBoundingClientRect: pageBox });
// Many viewers blur a heat map of one pixel a cell. Told so, plotly paints it at full size.
Object.assign(window, { CSS: { supports: () => false } });
Object.assign(window.HTMLCanvasElement.prototype, { getContext });
// Plotly asks for these as it loads, and uses none for the traces that are drawn here.
Object.assign(window, { TextDecoder, TextEncoder });
Object.assign(window.URL, { createObjectURL: () => '' });

window.eval(plotlySource);

export async function render(figure: Figure): Promise<string> {
  // Plotly takes only the page's own objects for plain ones, and writes into those that it is given.
  const copy = (window.JSON as JSON).parse(JSON.stringify(figure)) as Figure;
  try {
    return compactSvg(await (window.Plotly as Plotly).toImage(copy, { format: 'svg', imageDataOnly: true }));
  } catch (cause) {
    throw new SvmlabError(
      'invalid-data',
      `Plotly cannot draw this figure (${(cause as Error).message}). Check its layout, and rescale numbers that are extremely large or small.`,
      { cause },
    );
  }
}
