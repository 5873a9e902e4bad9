import type { WorkPoint } from '@svmlab/solvers-linear/analysis';
import type { Figure } from 'svmlab';

export const count = (value: number | null, unit = 1): string =>
  value === null ? 'never' : (value / unit).toLocaleString('en', { maximumSignificantDigits: 3 });

export const percent = (share: number): string => (100 * share).toFixed(2);

/** In Markdown. */
export function table(head: readonly string[], lines: readonly (readonly string[])[]): string {
  const widths = head.map((_, c) => Math.max(3, ...[head, ...lines].map((line) => line[c].length)));
  return [head, widths.map((width) => '-'.repeat(width)), ...lines]
    .map((line) => `| ${line.map((cell, c) => cell.padEnd(widths[c])).join(' | ')} |`)
    .join('\n');
}

export function logFigure(
  title: string,
  curves: readonly { name: string; points: readonly WorkPoint[] }[],
): Figure {
  const axis = (text: string) => ({ type: 'log', dtick: 1, title: { text }, exponentformat: 'power' });
  return {
    data: curves.map(({ name, points }, k) => ({
      type: 'scatter',
      mode: 'lines+markers',
      name,
      marker: { symbol: k, size: 8 },
      x: points.map(({ rows }) => rows),
      y: points.map(({ work }) => work),
    })),
    layout: {
      title: { text: title },
      xaxis: axis('training rows'),
      yaxis: axis('operations'),
      width: 720,
      height: 440,
    },
  };
}
