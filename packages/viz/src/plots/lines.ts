import { checkOptions, rules } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { range } from '@svmlab/core/numerics';
import { counted, whole } from '@svmlab/core/wording';
import { checkSeriesCount, insist, invalid, isList, twoNames } from '../checks.js';
import { makeFigure, type Figure, type PlotOptions, type Trace } from '../figure.js';
import { MOST_POINTS, sampleOf, thin } from '../sampling.js';
import { axis, lineStyle, logTicks, markerStyle } from '../style.js';
import { wholeText } from '../text.js';

export interface Series {
  readonly name?: string;
  /** Default: 0, 1, …. */
  readonly x?: ArrayLike<number>;
  /** Null or NaN is a gap. */
  readonly y: ArrayLike<number | null>;
  /** Default `line`. */
  readonly style?: 'line' | 'dashed' | 'points';
}

export interface LinesPlotOptions extends PlotOptions {
  /** What to call the two axes. */
  readonly axes?: readonly [string, string];
  readonly logX?: boolean;
  readonly logY?: boolean;
}

const OWNER = 'plotLines';
/** A line with more points than this has no markers. */
const MOST_MARKED = 40;

const listRule = [isList, 'a list of numbers'] as const;
const seriesRules = {
  name: rules.text,
  x: listRule,
  y: listRule,
  style: rules.oneOf('line', 'dashed', 'points'),
};

/** Where values lie along an axis. NaN is for those that it has no place for. */
function positions(name: string, values: ArrayLike<number | null>, log: boolean): Float64Array {
  const found = new Float64Array(values.length);
  for (let k = 0; k < values.length; k++) {
    const value = values[k] ?? NaN;
    if (typeof value !== 'number')
      throw invalid(OWNER, `${name}[${k}] is ${showValue(value)}. Give a number, or null for a gap.`);
    found[k] = log ? Math.log(value) : value;
    if (!Number.isFinite(found[k])) found[k] = NaN;
  }
  return found;
}

function draw(
  series: Series,
  k: number,
  { logX, logY, mostPoints }: { logX: boolean; logY: boolean; mostPoints: number },
): { trace: Trace; given: number; drawn: number; lost: number } {
  const {
    name = `series ${k + 1}`,
    y,
    x = range(y.length),
    style,
  } = checkOptions(OWNER, series, seriesRules);
  if (x.length !== y.length)
    throw invalid(
      OWNER,
      `${showValue(name)} has ${x.length} x and ${y.length} y. Give one of each for every point.`,
    );
  const u = positions('x', x, logX);
  const v = positions('y', y, logY);
  const kept = style === 'points' ? Array.from(sampleOf(y.length, mostPoints)) : thin(u, v);
  const few = kept.length <= MOST_MARKED;
  const trace = {
    type: 'scatter',
    mode: style === 'points' ? 'markers' : few ? 'lines+markers' : 'lines',
    name: wholeText(name),
    x: kept.map((i) => (Number.isNaN(u[i]) ? null : x[i])),
    y: kept.map((i) => (Number.isNaN(v[i]) ? null : y[i])),
    line: { ...lineStyle(k), ...(style === 'dashed' && { dash: 'dash' }) },
    marker: { ...markerStyle(k, few ? 8 : 5), opacity: few ? 1 : 0.7 },
  };
  const lost = u.reduce(
    (count, at, i) => count + Number(Number.isNaN(at + v[i]) && !Number.isNaN(x[i] + (y[i] ?? NaN))),
    0,
  );
  return { trace, given: y.length, drawn: kept.length, lost };
}

/** Any numbers against any others, in the style of the other plots. */
export function plotLines(series: Series | readonly Series[], options: LinesPlotOptions = {}): Figure {
  const schema = { title: rules.text, axes: twoNames, logX: rules.boolean, logY: rules.boolean };
  const { title, axes = ['x', 'y'], logX = false, logY = false } = checkOptions(OWNER, options, schema);
  const all = [series].flat();
  insist(OWNER, series, all.length > 0 && all.every((each) => isList(each?.y)), 'a list of { name, x, y }');
  checkSeriesCount(OWNER, all.length, 'series');
  const mostPoints = Math.floor(MOST_POINTS / (all.filter(({ style }) => style === 'points').length || 1));
  const parts = all.map((each, k) => draw(each, k, { logX, logY, mostPoints }));
  const [given, drawn, lost] = (['given', 'drawn', 'lost'] as const).map((key) =>
    parts.reduce((total, part) => total + part[key], 0),
  );
  const data = parts.map(({ trace }) => trace);
  return makeFigure({
    title: title ?? `${axes[1]} against ${axes[0]}`,
    notes: [
      given === 0 && 'There are no points.',
      drawn < given && `${whole(drawn)} of ${whole(given)} points are drawn.`,
      lost > 0 &&
        `Left out: ${counted(lost, 'point')} at infinity${logX || logY ? ', or at 0 or less on a log axis' : ''}.`,
    ],
    data,
    height: Math.max(400, 20 * all.length + 70),
    layout: {
      xaxis: axis(axes[0], logX ? logTicks(data, 'x') : {}),
      yaxis: axis(axes[1], logY ? logTicks(data, 'y') : {}),
      showlegend: all.length > 1 || all[0].name !== undefined,
    },
  });
}
