import { checkOptions } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import { whole } from '@svmlab/core/wording';
import { makeFigure, type Figure } from '../figure.js';
import type { AnyRows } from '../looking/columns.js';
import {
  axisOf,
  colouringOf,
  columnRules,
  leftOutNote,
  measureOf,
  openColumns,
  placeOn,
  type ColumnPlotOptions,
  type Measure,
} from '../looking/fields.js';
import { thin } from '../sampling.js';
import { lineStyle, markerStyle } from '../style.js';

const OWNER = 'plotTimeSeries';
/** A line with more points than this has no markers. */
const MOST_MARKED = 60;

/** The mean at each time, in order. `rows` counts those that went into it. */
function meansOver(time: Measure, measure: Measure, group: readonly number[]) {
  const at = new Map<number, number[]>();
  const known = group.filter((i) => !Number.isNaN(time.values[i] + measure.values[i]));
  for (const i of known) {
    const when = time.values[i];
    (at.get(when) ?? at.set(when, []).get(when)!).push(measure.values[i]);
  }
  const x = Float64Array.from(at.keys()).sort();
  return { x, y: x.map((when) => sum(at.get(when)!) / at.get(when)!.length), rows: known.length };
}

/** A column over a column of dates or numbers, with a line for each class. The rows may be in any order. */
export function plotTimeSeries(
  data: AnyRows,
  time: string,
  column: string,
  options: ColumnPlotOptions = {},
): Figure {
  const given = checkOptions(OWNER, options, columnRules);
  const columns = openColumns(OWNER, data);
  const [across, up] = [time, column].map((name) => measureOf(OWNER, columns, name));
  const { groups, layout } = colouringOf(OWNER, columns, given, [time, column]);
  const lines = groups.map(({ rows }) => meansOver(across, up, rows));
  const kept = lines.map(({ x, y }) => thin(x, y));
  const rows = sum(lines.map((line) => line.rows));
  const points = sum(lines.map(({ x }) => x.length));
  const drawn = sum(kept.map(({ length }) => length));
  return makeFigure({
    title: given.title ?? `${column} over ${time}`,
    notes: [
      points < rows && 'Rows that share a time are drawn as their mean.',
      drawn < points && `${whole(drawn)} of ${whole(points)} points are drawn, with the highs and lows.`,
      leftOutNote(columns.rows - rows),
    ],
    data: lines.map(({ x, y }, c) => ({
      type: 'scatter',
      mode: kept[c].length > MOST_MARKED ? 'lines' : 'lines+markers',
      name: groups[c].name,
      x: kept[c].map((k) => placeOn(across, x[k])),
      y: kept[c].map((k) => placeOn(up, y[k])),
      line: { ...lineStyle(c), width: 1.5 },
      marker: markerStyle(c, 6),
    })),
    height: 360,
    layout: { ...layout, xaxis: axisOf(across), yaxis: axisOf(up) },
  });
}
