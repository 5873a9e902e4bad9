import { range, rowStart, type Matrix, type ResolvedKernel } from '@svmlab/core';

/** Boxes of more dimensions than this are too loose to skip, and have few constant columns to drop. */
const MOST_COLUMNS = 128;
const LEAF_ROWS = 32;
const SAMPLE_ROWS = 16;

function valueAt(x: Matrix, row: number, column: number): number {
  if (x.kind === 'dense') return x.values[row * x.columns + column];
  const { indices } = x;
  for (let k = x.offsets[row], end = x.offsets[row + 1]; k < end; k++) {
    if (indices[k] >= column) return indices[k] === column ? x.values[k] : 0;
  }
  return 0;
}

/** The column that is widest in a sample of the rows, and the sample's mean there. −1 if the sample is one point. */
function chooseCut(
  x: Matrix,
  rows: Int32Array,
  from: number,
  to: number,
  stats: Float64Array,
): [number, number] {
  const { columns, values } = x;
  const indices = x.kind === 'sparse' ? x.indices : undefined;
  // Per column: least, greatest, sum and count.
  stats.fill(0);
  for (let s = 0; s < SAMPLE_ROWS; s++) {
    const row = rows[from + Math.floor(((to - from) * (s + 0.5)) / SAMPLE_ROWS)];
    for (let start = rowStart(x, row), k = start, end = rowStart(x, row + 1); k < end; k++) {
      const at = 4 * (indices ? indices[k] : k - start);
      const value = values[k];
      if (stats[at + 3]++ === 0) stats[at] = stats[at + 1] = value;
      else if (value < stats[at]) stats[at] = value;
      else if (value > stats[at + 1]) stats[at + 1] = value;
      stats[at + 2] += value;
    }
  }
  let best = -1;
  for (let c = 0, widest = 0; c < columns; c++) {
    const full = stats[4 * c + 3] === SAMPLE_ROWS;
    const width = full
      ? stats[4 * c + 1] - stats[4 * c]
      : Math.max(0, stats[4 * c + 1]) - Math.min(0, stats[4 * c]);
    if (width > widest) [best, widest] = [c, width];
  }
  return [best, stats[4 * best + 2] / SAMPLE_ROWS];
}

function partition(
  x: Matrix,
  rows: Int32Array,
  from: number,
  to: number,
  column: number,
  cut: number,
): number {
  let middle = from;
  for (let k = from; k < to; k++) {
    const row = rows[k];
    rows[k] = rows[middle];
    rows[middle] = row;
    middle += +(valueAt(x, row, column) < cut);
  }
  return middle;
}

/**
 * The rows in the order of a k-d tree's leaves, so that each run of them has a small bounding box. With a Gaussian
 * kernel that lets far-off runs be skipped and constant columns be dropped. Otherwise the order is left alone.
 */
export function spatialOrder(
  kernel: ResolvedKernel,
  x: Matrix,
  rows: Int32Array = range(x.rows),
): Int32Array {
  const order = rows.slice();
  if (kernel.name !== 'rbf' || x.columns > MOST_COLUMNS) return order;
  const stats = new Float64Array(4 * x.columns);
  const pending = [0, order.length];
  while (pending.length > 0) {
    const to = pending.pop()!;
    const from = pending.pop()!;
    if (to - from <= LEAF_ROWS) continue;
    const [column, cut] = chooseCut(x, order, from, to, stats);
    const middle = column < 0 ? from : partition(x, order, from, to, column, cut);
    const split = middle === from || middle === to ? Math.floor((from + to) / 2) : middle;
    pending.push(from, split, split, to);
  }
  return order;
}
