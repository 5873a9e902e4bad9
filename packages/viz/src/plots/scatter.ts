/** Columns against each other, coloured by class. */
import { checkOptions, rules, type Rule } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import { whole } from '@svmlab/core/wording';
import { invalid } from '../checks.js';
import { makeFigure, type Figure, type Trace } from '../figure.js';
import type { AnyRows, Columns } from '../looking/columns.js';
import {
  asMeasure,
  axisOf,
  colouringOf,
  columnRules,
  leftOutNote,
  measureOf,
  openColumns,
  placeOn,
  type ColumnPlotOptions,
  type Group,
  type Measure,
} from '../looking/fields.js';
import { MOST_POINTS, sampleGroups } from '../sampling.js';
import { markerStyle, roomyExtent } from '../style.js';
import { sampleNote, shortTexts, wholeText } from '../text.js';
import { histogramTraces } from './counts.js';

export interface PairsPlotOptions extends ColumnPlotOptions {
  /** Two to eight columns of numbers or dates. Default: the first five that there are. */
  readonly columns?: readonly string[];
}

const USUAL_COLUMNS = 5;
const MOST_COLUMNS = 8;
const POINTS_IN_ALL = 6000;

function sampled(groups: readonly Group[], most: number): Group[] {
  const kept = sampleGroups(
    groups.map(({ rows }) => rows),
    most,
  );
  return groups.map(({ name }, c) => ({ name, rows: kept[c] }));
}

const countOf = (groups: readonly Group[]) => sum(groups.map(({ rows }) => rows.length));

const pointTraces = (across: Measure, up: Measure, groups: readonly Group[], size: number): Trace[] =>
  groups.map(({ name, rows }, c) => ({
    type: 'scatter',
    mode: 'markers',
    name,
    x: rows.map((i) => placeOn(across, across.values[i])),
    y: rows.map((i) => placeOn(up, up.values[i])),
    hovertemplate: `${wholeText(across.name)}: %{x}<br>${wholeText(up.name)}: %{y}`,
    marker: { ...markerStyle(c, size), opacity: 0.75 },
  }));

/** Two columns of numbers or dates. Hovering over a point gives its row. */
export function plotScatter(data: AnyRows, x: string, y: string, options: ColumnPlotOptions = {}): Figure {
  const owner = 'plotScatter';
  const given = checkOptions(owner, options, columnRules);
  const columns = openColumns(owner, data);
  const [across, up] = [x, y].map((name) => measureOf(owner, columns, name));
  const { groups, layout } = colouringOf(owner, columns, given, [x, y]);
  const placed = groups.map(({ name, rows }) => ({
    name,
    rows: rows.filter((i) => !Number.isNaN(across.values[i] + up.values[i])),
  }));
  const shown = sampled(placed, MOST_POINTS);
  const [xTitle, yTitle] = shortTexts([x, y], 64).map((text) => ({ title: { text, standoff: 10 } }));
  return makeFigure({
    title: given.title ?? `${y} against ${x}`,
    notes: [leftOutNote(columns.rows - countOf(placed)), sampleNote(countOf(shown), countOf(placed))],
    data: pointTraces(across, up, shown, countOf(shown) > 600 ? 5 : 7).map((trace, c) => ({
      ...trace,
      customdata: shown[c].rows,
      hovertemplate: `row %{customdata}<br>${trace.hovertemplate}`,
    })),
    height: 440,
    layout: { ...layout, xaxis: axisOf(across, xTitle), yaxis: axisOf(up, yTitle) },
  });
}

/** The first columns that vary along an axis, and whether there may be more. */
function firstMeasures(columns: Columns, skipped: unknown): { measures: Measure[]; more: boolean } {
  const measures: Measure[] = [];
  for (const [j, name] of columns.names.entries()) {
    const measure = name === skipped ? 0 : asMeasure(name, columns.cells(j));
    if (typeof measure === 'number' || new Set(measure.values.filter(Number.isFinite)).size < 2) continue;
    if (measures.length === USUAL_COLUMNS) return { measures, more: true };
    measures.push(measure);
  }
  return { measures, more: false };
}

const columnsRule: Rule = [
  (names) =>
    Array.isArray(names) && names.length >= 2 && names.length <= MOST_COLUMNS && names.every(rules.text[0]),
  `a list of 2 to ${MOST_COLUMNS} columns`,
];

/** Each pair of columns in a panel, under each column's histogram. */
export function plotPairs(data: AnyRows, options: PairsPlotOptions = {}): Figure {
  const owner = 'plotPairs';
  const given = checkOptions(owner, options, { ...columnRules, columns: columnsRule });
  const columns = openColumns(owner, data);
  const { measures, more } = given.columns
    ? { measures: given.columns.map((name) => measureOf(owner, columns, name)), more: false }
    : firstMeasures(columns, given.by ?? columns.target);
  const count = measures.length;
  if (count < 2)
    throw invalid(
      owner,
      `pairs need two columns of numbers, and the data has ${count}. Use plotHistogram or plotBars.`,
    );
  const { groups, layout } = colouringOf(owner, columns, given, []);
  const shown = sampled(groups, Math.min(MOST_POINTS, (2 * POINTS_IN_ALL) / (count * (count - 1))));
  const side = Math.max(110, 600 / count);
  const titles = shortTexts(
    measures.map(({ name }) => name),
    Math.floor(side / 6.2),
  );
  const span = (k: number) => [(k + 0.04) / count, (k + 0.96) / count];
  const edge = (k: number, labelled: boolean) =>
    axisOf(measures[k], {
      title: { text: labelled ? titles[k] : '', font: { size: 11 }, standoff: 8 },
      range: roomyExtent(measures[k].values).map((end) => placeOn(measures[k], end)),
      nticks: 4,
      tickfont: { size: 10 },
      showgrid: false,
      ...(!labelled && { showticklabels: false, ticks: '' }),
    });

  const traces: Trace[] = [];
  const axes: Record<string, object> = {};
  let panel = 0;
  for (let down = 0; down < count; down++) {
    for (let along = 0; along <= down; along++) {
      const id = ++panel === 1 ? '' : panel;
      const diagonal = along === down;
      const own = diagonal
        ? histogramTraces(measures[down], groups, 16)
        : pointTraces(measures[along], measures[down], shown, 4);
      const placing = { xaxis: `x${id}`, yaxis: `y${id}`, showlegend: panel === 2 };
      traces.push(...own.map((trace, c) => ({ ...trace, ...placing, legendgroup: String(c) })));
      axes[`xaxis${id}`] = { ...edge(along, down === count - 1), domain: span(along), anchor: `y${id}` };
      axes[`yaxis${id}`] = {
        ...edge(down, along === 0 && !diagonal),
        ...(diagonal && { type: 'linear', range: undefined }),
        domain: span(count - 1 - down),
        anchor: `x${id}`,
      };
    }
  }
  const { legend } = layout as { legend?: object };
  return makeFigure({
    title: given.title ?? 'Pairs of columns',
    notes: [
      more && `The first ${whole(count)} columns of numbers are drawn. Choose others with { columns }.`,
      measures.some(({ values }) => values.some(Number.isNaN)) &&
        'A panel leaves out the rows that lack its values.',
      sampleNote(countOf(shown), columns.rows),
    ],
    data: traces,
    width: count * side + 100,
    height: count * side + 20,
    layout: {
      ...layout,
      ...axes,
      barmode: 'stack',
      legend: { ...legend, x: 1, xanchor: 'right', tracegroupgap: 0 },
    },
  });
}
