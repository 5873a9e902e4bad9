/**
 * Tagged documents often come with a column for each word. A line parts those as well as a curve, and a kernel model
 * would keep nearly every row for one label or another.
 */
import { isTable, type Column, type Matrix, type Table } from '@svmlab/core';
import { dotProduct, sum } from '@svmlab/core/numerics';
import type { TrainOptions } from './options.js';

const WORDS = { columns: 1000, density: 0.1 };
const settling = ['gamma', 'map', 'nu', 'loss', 'penalty'] as const;

/** How many rows have a flag's rarer value, and the features that tell it. NaN if the column is no flag. */
function flagOf(column: Column): { rows: number; features: number } {
  const isCategory = column.type === 'categorical';
  const cells = isCategory ? column.codes : column.values;
  let ones = 0;
  for (let i = 0; i < cells.length; i++) ones += cells[i] === 0 || cells[i] === 1 ? cells[i] : NaN;
  return { rows: Math.min(ones, cells.length - ones), features: isCategory ? 2 : 1 };
}

/** The cells that differ from their column's usual value, and the sum of their features' squares. */
function measure(x: Matrix | Table): { cells: number; squares: number } {
  if (!isTable(x))
    return {
      cells: x.values.length,
      squares: dotProduct(x.values as Float64Array, x.values as Float64Array),
    };
  const flags = x.columns.map(flagOf);
  return {
    cells: sum(flags.map(({ rows }) => rows)),
    squares: sum(flags.map(({ rows, features }) => rows * features)),
  };
}

/**
 * For a wide sparse matrix, or a wide table of flags, where the options leave it open: the model, and the C that stands for
 * 1. That is one over a row's mean squared length, as in SVMlight, so that it does not matter how long the documents are.
 */
export function forBagOfWords(
  x: Matrix | Table,
  options: TrainOptions,
): { options: TrainOptions; unitC: number } | undefined {
  const { solver = 'auto', kernel = 'linear', scale = 'none' } = options;
  const width = isTable(x) ? x.columns.length : x.columns;
  const isOpen = solver === 'auto' && kernel === 'linear' && scale === 'none';
  if (
    !isOpen ||
    settling.some((name) => options[name] !== undefined) ||
    x.kind === 'dense' ||
    width < WORDS.columns
  )
    return undefined;
  const { cells, squares } = measure(x);
  if (!(cells <= WORDS.density * x.rows * width && squares > 0)) return undefined;
  return { options: { ...options, kernel, scale }, unitC: Number((x.rows / squares).toPrecision(2)) };
}
