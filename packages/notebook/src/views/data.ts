/** Views of data sets, matrices, scores and lists of rows. */
import {
  isTable,
  toMatrix,
  type Column,
  type Dataset,
  type Label,
  type Matrix,
  type MatrixInput,
  type Scores,
  type Table,
} from '@svmlab/core';
import { range, rowStart, sum } from '@svmlab/core/numerics';
import { extent, labelCounts } from '@svmlab/core/tallies';
import { counted, some, whole } from '@svmlab/core/wording';
import type { Source } from '@svmlab/data-io';
import { classPairs } from '@svmlab/model';
import { hasText } from '@svmlab/model/encoding';
import type { Head } from '@svmlab/model/forms';
import { DAY_MS } from '@svmlab/model/spelling';
import { note, table, title, warnings, type Block } from './blocks.js';
import { cellValue, figure, more, percent } from './format.js';

const MOST_ROWS = 8;
const MOST_COLUMNS = 16;
const MOST_ENTRIES = 10;
const MOST_CLASSES = 30;

const first = (count: number, most: number) => Array.from(range(Math.min(count, most)));

function tableCell(column: Column, row: number): string {
  if (column.type === 'categorical') return column.levels[column.codes[row]] ?? '–';
  const cell = column.values[row];
  return cellValue(column.type === 'date' ? new Date(Math.round(cell * DAY_MS)) : cell);
}

/** A float32 is shown as the shortest number that rounds to it. */
function matrixCell({ values }: Matrix, k: number): string {
  const spellings =
    values instanceof Float32Array ? [7, 8].map((digits) => Number(values[k].toPrecision(digits))) : [];
  return cellValue(spellings.find((short) => Math.fround(short) === values[k]) ?? values[k]);
}

/** The first columns, as headings and a way to read a row. */
function columnsOf(x: Matrix | Table): { head: string[]; cells(row: number): string[] } {
  if (isTable(x)) {
    const columns = x.columns.slice(0, MOST_COLUMNS);
    return { head: columns.map(({ name }) => name), cells: (row) => columns.map((c) => tableCell(c, row)) };
  }
  if (x.kind === 'dense') {
    const places = first(x.columns, MOST_COLUMNS);
    return {
      head: places.map((j) => `x${j}`),
      cells: (row) => places.map((j) => matrixCell(x, rowStart(x, row) + j)),
    };
  }
  return {
    head: ['column: value, where it is not 0'],
    cells(row) {
      const start = rowStart(x, row);
      const count = rowStart(x, row + 1) - rowStart(x, row);
      const entries = first(count, MOST_ENTRIES).map(
        (k) => `${x.indices[start + k]}: ${matrixCell(x, start + k)}`,
      );
      return [entries.join(', ') + (count > MOST_ENTRIES ? ', …' : '')];
    },
  };
}

function targetLine(y: ArrayLike<Label>, name: string, task?: string): string {
  const numeric = typeof y[0] === 'number';
  const counts = labelCounts(y, numeric && task !== 'classification' ? MOST_CLASSES + 1 : Infinity);
  if (numeric && (task ? task === 'regression' : counts.size > MOST_CLASSES)) {
    const [least, greatest] = extent(y as ArrayLike<number>);
    const mean = sum(y as ArrayLike<number>) / y.length;
    return `${name} runs from ${cellValue(least)} to ${cellValue(greatest)}, with a mean of ${cellValue(mean)}.`;
  }
  const classes = [...counts].sort((a, b) => b[1] - a[1]).map(([label, rows]) => `${label} (${whole(rows)})`);
  return `${name} has ${counted(counts.size, 'value')}: ${some(classes)}.`;
}

export type AnyData = Dataset<MatrixInput | Table> & { readonly source?: Source; readonly target?: string };

export function dataView({ x: given, y, weights, source, target = 'y' }: AnyData): Block[] {
  const x = isTable(given) || 'kind' in given ? (given as Matrix | Table) : toMatrix(given);
  const width = isTable(x) ? x.columns.length : x.columns;
  const { head, cells } = columnsOf(x);
  const rows = first(x.rows, MOST_ROWS).map((i) => [
    String(i),
    ...(y ? [cellValue(y[i])] : []),
    ...(weights ? [cellValue(weights[i])] : []),
    ...cells(i),
  ]);
  const sparse = x.kind === 'sparse' ? `, ${percent(x.values.length / (x.rows * width))} filled` : '';
  const leftOut = source?.columns?.filter(({ role }) => role === 'left-out') ?? [];
  return [
    title(
      `${source ? `${source.name}: ` : ''}${counted(x.rows, 'row')} × ${counted(width, 'feature')}${sparse}`,
    ),
    table(['row', ...(y ? [target] : []), ...(weights ? ['weight'] : []), ...head], rows, {
      left: sparse || hasText(x) ? Infinity : y ? 2 : 1,
    }),
    ...(sparse ? [] : more(width, MOST_COLUMNS, 'feature')),
    ...(y ? [note(targetLine(y, target, source?.task))] : []),
    ...(leftOut.length > 0 ? [note(`Left out: ${some(leftOut.map(({ name }) => name))}.`)] : []),
    ...warnings(source?.warnings),
  ];
}

/** What each column of a model's scores speaks for. */
function headings(head: Head | undefined, columns: number): string[] {
  const places = first(columns, MOST_COLUMNS);
  if (!head) return places.map((j) => `score ${j}`);
  if ('labels' in head) return places.map((j) => String(head.labels[j]));
  if (!('classes' in head)) return [head.kind === 'regression' ? 'prediction' : 'inlier against outlier'];
  const { kind, classes } = head;
  if (kind === 'one-vs-rest' && columns === classes.length) return places.map((j) => String(classes[j]));
  const pairs = classPairs(Math.min(classes.length, MOST_COLUMNS + 1));
  return places.map((j) => `${classes[pairs[j][1]]} against ${classes[pairs[j][0]]}`);
}

export function scoresView(scores: Scores & { classes?: readonly Label[]; head?: Head }): Block[] {
  const { rows, columns, values, classes } = scores;
  const names = headings(classes ? { kind: 'one-vs-rest', classes } : scores.head, columns);
  // The classes' scores come in the same form as their probabilities, but some are below 0.
  const areShares = first(values.length, 10_000).every((k) => values[k] >= 0 && values[k] <= 1);
  return [
    title(`${classes && areShares ? 'Probabilities' : 'Scores'} of ${counted(rows, 'row')}`),
    table(
      ['row', ...names],
      first(rows, MOST_ROWS).map((i) => [String(i), ...names.map((_, j) => figure(values[i * columns + j]))]),
    ),
    ...more(columns, MOST_COLUMNS, 'column'),
  ];
}
