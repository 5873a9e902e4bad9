/** The colours, markers and axes that all figures share. */
import { extent } from '@svmlab/core/tallies';
import { plainText, shortTexts } from './text.js';

export const INK = '#222222';
const GREY = '#888888';

/** Okabe and Ito's, which stay apart under every common colour blindness. Wine stands in for their faint yellow. */
export const colours = [
  '#0072b2',
  '#e69f00',
  '#009e73',
  '#cc79a7',
  '#d55e00',
  '#56b4e9',
  '#882255',
  '#000000',
];
const symbols = ['circle', 'triangle-up', 'square', 'diamond', 'cross', 'triangle-down', 'x'];
const dashes = ['solid', 'dash', 'dot', 'dashdot'];

/** The two counts have no common factor, so this many series each get a marker of their own. */
export const MOST_SERIES = colours.length * symbols.length;

export function markerStyle(index: number, size = 8): { color: string; symbol: string; size: number } {
  const symbol = symbols[index % symbols.length];
  // At one size, a triangle has half a circle's area.
  return {
    color: colours[index % colours.length],
    symbol,
    size: symbol.startsWith('triangle') ? 1.25 * size : size,
  };
}

export function lineStyle(index: number): { color: string; dash: string; width: number } {
  const dash = dashes[Math.floor(index / colours.length) % dashes.length];
  return { color: markerStyle(index).color, dash, width: 2 };
}

/** One hue that darkens steadily, so it reads the same with no colour vision. */
export const blues = [
  [0, '#f7fbff'],
  [0.25, '#c6dbef'],
  [0.5, '#6baed6'],
  [0.75, '#2171b5'],
  [1, '#08306b'],
];

/** The colour of text on a cell at this place of `blues`. */
export const inkOn = (shade: number) => (shade > 0.6 ? '#ffffff' : INK);

type Axis = Record<string, unknown>;

export function axis(title: string, more: Axis = {}): Axis {
  return {
    title: { text: plainText(title), standoff: 10 },
    gridcolor: '#ebebeb',
    zeroline: false,
    showline: true,
    mirror: true,
    ticks: 'outside',
    linecolor: '#444444',
    exponentformat: 'power',
    separatethousands: true,
    automargin: true,
    ...more,
  };
}

/**
 * A log axis for the x or y of some traces, with all its numbers in one form. Left to itself, plotly sets 1000 beside
 * 10⁴, and a clutter of small digits between the decades.
 */
export function logTicks(traces: readonly Record<string, unknown>[], key: 'x' | 'y'): Axis {
  const [low, high] = extent(
    traces.flatMap((trace) => trace[key] as number[]).map((value) => (value > 0 ? Math.log10(value) : NaN)),
  );
  const decades = high - low;
  const spelled = low >= -4 && high <= 6 && { tickformat: ',~r' };
  if (decades > 2.5)
    return { type: 'log', dtick: Math.ceil(decades / 8), ...(spelled || { minexponent: 0 }) };
  return {
    type: 'log',
    minorloglabels: 'complete',
    ...(decades > 0.7 && { dtick: 'D2' }),
    ...(spelled || { tickformat: '~e' }),
  };
}

export const PERCENT: Axis = { tickformat: '.4~%', hoverformat: '.2~%' };

/**
 * Names at 0, 1, …, or evenly spaced ones if there are more than `most`. As plotly's categories, "1" and 1 would merge,
 * and "2024-01" would turn into a date.
 */
export function namedTicks(names: readonly unknown[], most = Infinity): Axis {
  const step = Math.max(1, Math.ceil(names.length / most));
  const tickvals = [...names.keys()].filter((k) => k % step === 0);
  return {
    type: 'linear',
    tickvals,
    ticktext: shortTexts(
      tickvals.map((k) => names[k]),
      32,
    ),
    showgrid: false,
  };
}

/** A dashed line to compare with. */
export function guide(name: string, x: number[], y: number[]): Record<string, unknown> {
  return {
    type: 'scatter',
    mode: 'lines',
    name,
    x,
    y,
    line: { color: GREY, width: 1, dash: 'dash' },
    hoverinfo: 'skip',
  };
}

/** The extent, with a little room round it. */
export function roomyExtent(values: ArrayLike<number>): [number, number] {
  const [low, high] = extent(values);
  // Plotly cannot scale an axis that is only a rounding error long.
  const room = Math.max(0.08 * (high - low || Math.abs(low) || 1), 1e-12 * Math.abs(low), 1e-290);
  return [low - room, high + room];
}

/** Of values in ascending order. */
export function quantile(sorted: ArrayLike<number>, share: number): number {
  const place = share * (sorted.length - 1);
  return (sorted[Math.floor(place)] + sorted[Math.ceil(place)]) / 2;
}
