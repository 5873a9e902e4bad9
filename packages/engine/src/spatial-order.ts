import type { Matrix, ResolvedKernel } from '@svmlab/core';
import { ofDistance } from '@svmlab/core/kernel-traits';
import { range, rowStart } from '@svmlab/core/numerics';
import { GROUP, TILE } from './routines.js';

/** Boxes of more dimensions than this are too loose to skip, and have few constant columns to drop. */
const MOST_COLUMNS = 128;

const SAMPLE_ROWS = 12;
/** With fewer rows, ordering them costs more than it can save. */
const LEAST_ROWS = 3000;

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
    if (width > widest) {
      best = c;
      widest = width;
    }
  }
  return [best, stats[4 * best + 2] / SAMPLE_ROWS];
}

/** The values are all fetched first: cache misses then overlap, which they cannot behind a branch on each. */
function markBelow(
  x: Matrix,
  rows: Int32Array,
  from: number,
  to: number,
  [column, cut]: [number, number],
  below: Uint8Array,
): void {
  for (let k = from; k < to; k++) below[k] = +(valueAt(x, rows[k], column) < cut);
}

function partition(rows: Int32Array, from: number, to: number, below: Uint8Array): number {
  for (let low = from, high = to - 1; ; low++, high--) {
    while (low <= high && below[low] === 1) low++;
    while (low < high && below[high] === 0) high--;
    if (low >= high) return low + +(low === high && below[low] === 1);
    const row = rows[low];
    rows[low] = rows[high];
    rows[high] = row;
  }
}

/**
 * The rows in the order of a k-d tree's leaves, so that each run of them has a small bounding box. With a kernel of
 * distance that lets far-off runs be skipped and constant columns be dropped. Otherwise `rows` itself comes back.
 * A few rows are worth ordering only if they are to be the sources for many targets: `evenIfFew` says so.
 */
export function spatialOrder(
  kernel: ResolvedKernel,
  x: Matrix,
  rows: Int32Array = range(x.rows),
  evenIfFew = false,
): Int32Array {
  if (!ofDistance(kernel) || x.columns > MOST_COLUMNS || (rows.length < LEAST_ROWS && !evenIfFew))
    return rows;
  const order = rows.slice();
  const stats = new Float64Array(4 * x.columns);
  const below = new Uint8Array(order.length);
  const pending = [0, order.length];
  while (pending.length > 0) {
    const to = pending.pop()!;
    const from = pending.pop()!;
    if (to - from <= (evenIfFew ? GROUP : TILE)) continue;
    const cut = chooseCut(x, order, from, to, stats);
    if (cut[0] >= 0) markBelow(x, order, from, to, cut, below);
    const middle = cut[0] < 0 ? from : partition(order, from, to, below);
    const split = middle === from || middle === to ? Math.floor((from + to) / 2) : middle;
    pending.push(from, split, split, to);
  }
  return order;
}
