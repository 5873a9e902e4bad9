/** A column as a plot uses it: places along an axis, or groups of rows. */
import { rules, type Rule } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { counted, some } from '@svmlab/core/wording';
import { invalid } from '../checks.js';
import type { PlotOptions } from '../figure.js';
import { axis, quantile } from '../style.js';
import { numberTexts, plainText, wholeText } from '../text.js';
import { isMissing, toColumns, type AnyRows, type Columns } from './columns.js';

/** What the plots of a table's columns take. */
export interface ColumnPlotOptions extends PlotOptions {
  /** The column to colour by, or `false` for none. Default: the data's target. */
  readonly by?: string | false;
}

const byRule: Rule = [(by) => by === false || rules.text[0](by), "a column's name, or false"];

export const columnRules = { title: rules.text, by: byRule };

export function openColumns(owner: string, data: AnyRows): Columns {
  const columns = toColumns(owner, data);
  if (columns.rows === 0 || columns.names.length === 0)
    throw invalid(owner, 'the data has no rows, or no columns. Pass at least one of each.');
  return columns;
}

export function cellsOf(owner: string, columns: Columns, name: string): ArrayLike<unknown> {
  const place = columns.names.indexOf(name);
  if (place >= 0) return columns.cells(place);
  const choices = some(columns.names.slice(0, 1000).map(showValue), 20);
  throw invalid(owner, `there is no column ${showValue(name)}. Choose from ${choices}.`);
}

export interface Measure {
  readonly name: string;
  /** Dates are milliseconds since 1970. NaN is a cell that is missing or infinite. */
  readonly values: Float64Array;
  readonly isDate: boolean;
}

/** With no zone it is UTC, as in a file. */
const ISO_DATE = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?$/;

function timeOf(cell: unknown): number | undefined {
  if (cell instanceof Date) return cell.getTime();
  const found = typeof cell === 'string' && ISO_DATE.exec(cell);
  return found ? Date.parse(found[1] || cell.length === 10 ? cell : `${cell.replace(' ', 'T')}Z`) : undefined;
}

const numberOf = (cell: unknown) => (['number', 'bigint'].includes(typeof cell) ? Number(cell) : undefined);

/** Gives the first row that is in the way, if the cells are not all numbers or all dates. */
export function asMeasure(name: string, cells: ArrayLike<unknown>): Measure | number {
  const values = new Float64Array(cells.length).fill(NaN);
  let isDate: boolean | undefined;
  for (let i = 0; i < cells.length; i++) {
    if (isMissing(cells[i])) continue;
    isDate ??= numberOf(cells[i]) === undefined;
    const value = isDate ? timeOf(cells[i]) : numberOf(cells[i]);
    if (value === undefined) return i;
    if (Number.isFinite(value)) values[i] = value;
  }
  return { name, values, isDate: !!isDate };
}

export function measureOf(owner: string, columns: Columns, name: string): Measure {
  const cells = cellsOf(owner, columns, name);
  const measure = asMeasure(name, cells);
  if (typeof measure === 'number')
    throw invalid(
      owner,
      `row ${measure} of ${showValue(name)} is ${showValue(cells[measure])}, where a number or a date is needed. Count categories with plotBars, or read text as numbers with await fromRows(rows).`,
    );
  if (measure.values.every(Number.isNaN))
    throw invalid(owner, `${showValue(name)} has no values. Choose another column.`);
  return measure;
}

/** Plotly would take a number of milliseconds for local time. */
const dateText = (time: number) =>
  new Date(time)
    .toISOString()
    .replace(/(T00:00:00)?(\.000)?Z$/, '')
    .replace('T', ' ');

export const placeOn = ({ isDate }: Measure, value: number) =>
  Number.isNaN(value) ? null : isDate ? dateText(value) : value;

/** A year is no place for a thousands separator. */
export const axisOf = ({ name, isDate }: Measure, more: object = {}) =>
  axis(name, { type: isDate ? 'date' : 'linear', separatethousands: false, ...more });

export const leftOutNote = (count: number) =>
  count > 0 && `Left out for a missing value: ${counted(count, 'row')}.`;

export interface Group {
  readonly name: string;
  readonly rows: readonly number[];
}

/**
 * The rows of each distinct cell, in the cells' order. Past `most`, the rarest are one group. Missing cells come last.
 * A row with a list of labels is in the group of each.
 */
export function levelsOf(cells: ArrayLike<unknown>, most: number): Group[] {
  const found = new Map<unknown, number[]>();
  const missing: number[] = [];
  for (let i = 0; i < cells.length; i++) {
    const cell = cells[i];
    const key = isMissing(cell) ? null : cell instanceof Date ? dateText(cell.getTime()) : cell;
    for (const each of Array.isArray(key) ? new Set(key) : [key])
      (each === null ? missing : (found.get(each) ?? found.set(each, []).get(each)!)).push(i);
  }
  const levels = [...found].sort((a, b) => b[1].length - a[1].length);
  const rare = levels.length > most ? levels.splice(most - 1) : [];
  // The order of a model's classes, so that each keeps its colour from figure to figure.
  if (rare.length === 0) levels.sort(([a], [b]) => ((a as string) < (b as string) ? -1 : 1));
  return [
    ...levels.map(([key, rows]) => ({ name: String(key), rows })),
    { name: `(${counted(rare.length, 'other')})`, rows: [...new Set(rare.flatMap(([, rows]) => rows))] },
    { name: '(missing)', rows: missing },
  ].filter(({ rows }) => rows.length > 0);
}

const MOST_COLOURED = 12;

/** A quantity is coloured by its quarters. */
function bandsOf({ values, isDate }: Measure): Group[] {
  const sorted = values.filter((value) => !Number.isNaN(value)).sort();
  const edges = [...new Set([0, 0.25, 0.5, 0.75].map((share) => quantile(sorted, share))), sorted.at(-1)!];
  const texts = isDate ? edges.map(dateText) : numberTexts(edges);
  const bands = Array.from(values, (value) =>
    Number.isNaN(value)
      ? null
      : Math.min(
          edges.length - 2,
          edges.findLastIndex((edge) => edge <= value),
        ),
  );
  return levelsOf(bands, Infinity).map(({ name, rows }) => {
    const band = bands[rows[0]];
    return { name: band === null ? name : `${texts[band]} to ${texts[band + 1]}`, rows };
  });
}

/** A row can have only one colour, so its labels count together. */
const asOne = (cell: unknown) => (Array.isArray(cell) ? cell.toSorted().join(', ') || '(none)' : cell);

export interface Colouring {
  /** With names that are ready for a trace. */
  readonly groups: readonly Group[];
  readonly layout: object;
}

/** The target is no colour for a plot that has it on an axis. */
export function colouringOf(
  owner: string,
  columns: Columns,
  given: ColumnPlotOptions,
  drawn: readonly string[],
): Colouring {
  const { by = !drawn.includes(columns.target!) && columns.target } = given;
  if (by === false || by === undefined) {
    const rows = Array.from({ length: columns.rows }, (_, i) => i);
    return { groups: [{ name: '', rows }], layout: { showlegend: false } };
  }
  const cells = cellsOf(owner, columns, by);
  const measure = asMeasure(by, cells);
  const isQuantity = typeof measure !== 'number' && new Set(measure.values).size > MOST_COLOURED;
  const groups = isQuantity ? bandsOf(measure) : levelsOf(Array.from(cells, asOne), MOST_COLOURED);
  return {
    groups: groups.map(({ name, rows }) => ({ name: wholeText(name), rows })),
    layout: {
      showlegend: true,
      legend: { title: { text: plainText(by, 24) }, traceorder: 'normal', itemsizing: 'constant' },
    },
  };
}
