/** Row objects and other libraries' tables, and the summary of a table's columns. */
import type { Label } from '@svmlab/core';
import { range } from '@svmlab/core/numerics';
import { counted, whole } from '@svmlab/core/wording';
import type { ColumnSummary, Source } from '@svmlab/data-io';
import { DAY_MS } from '@svmlab/model/spelling';
import { isMissing, toColumns, type AnyRows } from '@svmlab/viz/columns';
import { facts, table, title, warnings, type Block } from './blocks.js';
import { cellValue, isList, more, percent } from './format.js';

const MOST_CLASSES = 30;
const MOST_LISTED = 50;
/** Of a table too long to list. */
const FIRST_ROWS = 10;

/** `rows` are the first of `total`. */
function listing(rows: AnyRows, total?: number): Block[] {
  const { names, cells, rows: given } = toColumns('display', rows);
  const count = total ?? given;
  const shown = Array.from(range(count > MOST_LISTED ? FIRST_ROWS : count));
  const columns = names.slice(0, MOST_LISTED).map((_, j) => cells(j));
  const isNumeric = (column: ArrayLike<unknown>) =>
    shown.every((i) => isMissing(column[i]) || ['number', 'bigint'].includes(typeof column[i]));
  const left = columns.findIndex(isNumeric);
  return [
    ...(count > shown.length || count === 0
      ? [title(`${counted(count, 'row')} × ${counted(names.length, 'column')}`)]
      : []),
    table(
      names.slice(0, MOST_LISTED),
      shown.map((i) => columns.map((column) => cellValue(column[i]))),
      { left: left < 0 ? Infinity : left },
    ),
    ...more(count, shown.length, 'row'),
    ...more(names.length, MOST_LISTED, 'column'),
  ];
}

export const frameView = (frame: AnyRows): Block[] => listing(frame);

const isCell = (cell: unknown) => cell !== Object(cell) || cell instanceof Date || isList(cell);

/** Arquero's rows and Arrow's have prototypes of their own. */
const isFlat = (row: unknown) =>
  ['[object Object]', '[object Row]'].includes(Object.prototype.toString.call(row)) &&
  Object.values(row as object).every(isCell);

/** A list of flat objects, such as the results of a user's own loop. Any other list has no view. */
export function rowsView(list: readonly unknown[]): Block[] | undefined {
  const rows = list.slice(0, MOST_LISTED) as Record<string, unknown>[];
  if (!rows.every(isFlat) || rows.every((row) => Object.keys(row).length === 0)) return undefined;
  return listing(
    rows.map((row) => ({ ...row })),
    list.length,
  );
}

interface Distribution {
  readonly name: string;
  readonly counts: readonly number[];
  readonly levels?: readonly string[];
  readonly least?: number;
  readonly median?: number;
  readonly greatest?: number;
}

/** What `inspect` gives for data. */
export interface DataSummary extends Partial<Source> {
  readonly rows: number;
  readonly features: number;
  readonly values?: { readonly density: number; readonly least: number; readonly greatest: number };
  readonly classes?: readonly { readonly label: Label; readonly rows: number }[];
  readonly range?: { readonly least: number; readonly mean: number; readonly greatest: number };
  readonly distributions?: readonly (Distribution & { readonly missing: number })[];
}

const BARS = '▁▂▃▄▅▆▇█';
const MOST_NAMED_LEVELS = 3;

/** Only an empty bin is blank. */
function sparkline(counts: readonly number[]): string {
  const most = Math.max(...counts);
  return counts.map((count) => BARS[Math.ceil((BARS.length * count) / most) - 1] ?? '\u2007').join('');
}

function valuesLine({ levels, counts, least, median, greatest }: Distribution, type: string): string {
  if (levels && type === 'text') return `such as: ${levels[0] ?? ''}`;
  if (levels) {
    const named = levels.slice(0, MOST_NAMED_LEVELS).map((level, k) => `${level} (${whole(counts[k])})`);
    return named.join(', ') + (levels.length > named.length ? ' and others' : '');
  }
  const text = (value = NaN) => cellValue(type === 'date' ? new Date(Math.round(value * DAY_MS)) : value);
  return `${text(least)} to ${text(greatest)}, median ${text(median)}`;
}

function columnLine(column: ColumnSummary, { rows, distributions = [] }: DataSummary): string[] {
  const shape = distributions.find(({ name }) => name === column.name);
  const { missing } = shape ?? column;
  return [
    column.name,
    column.type,
    column.reason ? `${column.role}: ${column.reason}` : column.role,
    whole(missing) + (shape && missing > 0 ? ` (${percent(missing / rows)})` : ''),
    whole(column.distinct),
    shape && column.type !== 'text' ? sparkline(shape.counts) : '',
    shape ? valuesLine(shape, column.type) : '',
  ];
}

export function summaryView(summary: DataSummary): Block[] {
  const { name, rows, features, task, taskReason, values, range, columns = [], classes = [] } = summary;
  return [
    title(`${name ? `${name}: ` : ''}${counted(rows, 'row')} × ${counted(features, 'feature')}`),
    facts({
      format: summary.format,
      task: task && (taskReason ? `${task} (${taskReason})` : task),
      values:
        values &&
        `${cellValue(values.least)} to ${cellValue(values.greatest)}, ${percent(values.density)} not 0`,
      target:
        range && `${cellValue(range.least)} to ${cellValue(range.greatest)}, mean ${cellValue(range.mean)}`,
      'rows with no target': !!summary.droppedRows && whole(summary.droppedRows),
    }),
    table(
      ['column', 'type', 'role', 'missing', 'distinct', 'distribution', 'values'],
      columns.slice(0, MOST_LISTED).map((column) => columnLine(column, summary)),
      { left: Infinity },
    ),
    ...more(columns.length, MOST_LISTED, 'column'),
    table(
      ['class', 'rows', 'share'],
      classes.slice(0, MOST_CLASSES).map((c) => [String(c.label), whole(c.rows), percent(c.rows / rows)]),
    ),
    ...more(classes.length, MOST_CLASSES, 'class', 'classes'),
    ...warnings(summary.warnings),
  ];
}
