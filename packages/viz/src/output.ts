import { SvmlabError } from '@svmlab/core';
import { originalText, type Figure } from './figure.js';

/** The figure as the text of an SVG file. It needs Node, and takes a second or two to load plotly the first time. */
export async function toSvg(figure: Figure): Promise<string> {
  if (!Array.isArray(figure?.data) || !figure.layout) {
    throw new SvmlabError(
      'invalid-data',
      'This is not a figure. Pass { data, layout }, as plotBoundary gives it.',
    );
  }
  const { render } = await import('./headless-plotly.js');
  return render(figure);
}

/** Where the kernel of @svmlab/notebook leaves its way to send a cell's output. */
const DISPLAY = Symbol.for('svmlab.display');

/** Shows a figure under a notebook cell. Each viewer picks the richest of three forms that it can draw. */
export async function show(figure: Figure): Promise<void> {
  const display = Reflect.get(globalThis, DISPLAY) as ((bundle: object) => void) | undefined;
  if (!display) {
    throw new SvmlabError(
      'unavailable',
      'show() works in a notebook on the svmlab kernel. Elsewhere, write toSvg(figure) to a file.',
    );
  }
  const svg = await toSvg(figure);
  const { title } = figure.layout as { title?: { text?: string } };
  display({
    'application/vnd.plotly.v1+json': figure,
    'image/svg+xml': svg,
    'text/plain': `Figure: ${originalText(title?.text ?? 'untitled')}`,
  });
}
