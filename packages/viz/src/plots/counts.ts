/** How many rows have each value of one column. */
import { checkOptions, rules } from '@svmlab/core';
import { gather, sum } from '@svmlab/core/numerics';
import { makeFigure, type Figure, type Trace } from '../figure.js';
import { binsOf, countIn } from '../looking/bins.js';
import type { AnyRows } from '../looking/columns.js';
import {
  axisOf,
  cellsOf,
  colouringOf,
  columnRules,
  leftOutNote,
  levelsOf,
  measureOf,
  openColumns,
  placeOn,
  type ColumnPlotOptions,
  type Group,
  type Measure,
} from '../looking/fields.js';
import { axis, markerStyle, namedTicks } from '../style.js';
import { rounded, wholeText } from '../text.js';

export interface HistogramPlotOptions extends ColumnPlotOptions {
  /** About how many bars, up to 200. Default: more with more rows, up to 40. */
  readonly bins?: number;
}

export interface BarsPlotOptions extends ColumnPlotOptions {
  /** A column whose mean each bar shows. Default: a bar counts rows. */
  readonly value?: string;
}

const MOST_BARS = 30;

/** A trace for each group, to be stacked. */
export function histogramTraces(measure: Measure, groups: readonly Group[], wanted: number): Trace[] {
  const bins = binsOf(measure.values, wanted);
  const at = (place: number) => placeOn(measure, rounded(bins.start + place * bins.width, 15));
  const places = Array.from({ length: bins.count }, (_, k) => k);
  return groups.map(({ name, rows }, c) => ({
    type: 'bar',
    name,
    x: places.map((k) => at(k + 0.5)),
    y: countIn(bins, gather(measure.values, rows)),
    width: bins.width,
    customdata: places.map((k) => `${at(k)} to ${at(k + 1)}`),
    hovertemplate: '%{customdata}: %{y}',
    marker: { color: markerStyle(c).color, line: { color: '#ffffff', width: 0.5 } },
  }));
}

/** The distribution of a column of numbers or dates, stacked by class. */
export function plotHistogram(data: AnyRows, column: string, options: HistogramPlotOptions = {}): Figure {
  const owner = 'plotHistogram';
  const given = checkOptions(owner, options, { ...columnRules, bins: rules.whole(1, 200) });
  const columns = openColumns(owner, data);
  const measure = measureOf(owner, columns, column);
  const { groups, layout } = colouringOf(owner, columns, given, [column]);
  const { title = `Distribution of ${column}`, bins = Math.min(40, 5 + Math.sqrt(columns.rows)) } = given;
  return makeFigure({
    title,
    notes: [leftOutNote(measure.values.filter(Number.isNaN).length)],
    data: histogramTraces(measure, groups, bins),
    height: 340,
    layout: { ...layout, barmode: 'stack', xaxis: axisOf(measure, { showgrid: false }), yaxis: axis('rows') },
  });
}

/** A bar for each category of a column, divided by class: its rows, or their mean of another column. */
export function plotBars(data: AnyRows, column: string, options: BarsPlotOptions = {}): Figure {
  const owner = 'plotBars';
  const given = checkOptions(owner, options, { ...columnRules, value: rules.text });
  const columns = openColumns(owner, data);
  const levels = levelsOf(cellsOf(owner, columns, column), MOST_BARS);
  const measure = given.value === undefined ? undefined : measureOf(owner, columns, given.value);
  const { groups, layout } = colouringOf(owner, columns, given, [column, given.value ?? column]);
  function lengthOf(rows: readonly number[]): number | null {
    if (!measure) return rows.length;
    const known = gather(measure.values, rows).filter((value) => !Number.isNaN(value));
    return known.length > 0 ? sum(known) / known.length : null;
  }
  const averaged = measure && levels.some(({ rows }) => rows.length > 1);
  const what = measure ? `${averaged ? 'mean ' : ''}${measure.name}` : 'rows';
  const names = levels.map(({ name }) => name);
  return makeFigure({
    title: given.title ?? `${averaged ? `Mean ${measure.name}` : (measure?.name ?? 'Rows')} by ${column}`,
    notes: [measure && leftOutNote(measure.values.filter(Number.isNaN).length)],
    data: groups.map(({ name, rows }, c) => {
      const own = new Set(rows);
      return {
        type: 'bar',
        orientation: 'h',
        name,
        x: levels.map((level) => lengthOf(level.rows.filter((i) => own.has(i)))),
        y: levels.map((_, k) => k),
        customdata: names.map(wholeText),
        hovertemplate: '%{customdata}: %{x}',
        marker: { color: markerStyle(c).color },
      };
    }),
    height: Math.max(
      100 + levels.length * Math.max(24, measure ? 12 * groups.length : 0),
      90 + 20 * groups.length,
      200,
    ),
    layout: {
      ...layout,
      barmode: measure ? 'group' : 'stack',
      xaxis: axis(what, { zeroline: true }),
      yaxis: axis(column, { ...namedTicks(names), range: [levels.length - 0.4, -0.6] }),
    },
  });
}
