/**
 * A lasso on some of the rows and columns, where d = w − w₀ is 0 in the other columns:
 *
 *   minimise gᵀd + ½ Σ hᵢ(xᵢ·d)² + ‖w‖₁
 *
 * Coordinate descent reads columns, so those cells are copied out first, each times √hᵢ.
 */
import type { Desk, HeldShape } from './linear-desk.js';
import { lassoOperations } from './routines.js';

/** A term is a weight, its slope at w₀, its curvature, its price, its column and the start of that column's cells. */
const TERM = 6;
/** For a column with no cell in these rows. */
const LEAST_CURVATURE = 1e-200;

export interface LassoProblem {
  readonly rows: Int32Array;
  /** √h, for each of `rows`. */
  readonly roots: Float64Array;
  /** The last must be the intercept's. */
  readonly columns: Int32Array;
  /** w₀ and g, for all columns. */
  readonly w: Float64Array;
  readonly gradient: Float64Array;
  /** Whether ‖w‖₁ leaves the intercept out. */
  readonly free: boolean;
}

export interface Lasso {
  /**
   * Steps once on each listed column, in random order, and sums their violations. All are listed at first. One whose
   * weight is 0, with more slack than `dropAbove`, leaves the list.
   */
  sweep(plan: Record<'seed' | 'dropAbove', number>): { violation: number; cells: number };
  /** Writes the weights of the problem's columns to `w`. */
  read(w: Float64Array): void;
}

export function lassoRoom({ rows, side, values, valueBytes, sparse }: HeldShape) {
  return {
    terms: TERM * side,
    chosen: side / 2,
    cursors: side / 2,
    cells: ((values + rows) * valueBytes) / 8,
    cellRows: sparse ? values / 2 : 0,
  };
}

/** `counts` says how many values each column of sparse rows has. */
export function openLasso(
  desk: Desk<keyof ReturnType<typeof lassoRoom>>,
  problem: LassoProblem,
  counts?: Int32Array,
): Lasso {
  const { rows, roots, columns, w, gradient, free } = problem;
  const { addresses, view } = desk;
  const terms = view(Float64Array, 'terms');
  const cursors = view(Int32Array, 'cursors').fill(-1);
  const chosen = view(Int32Array, 'chosen');
  for (let p = 0, start = 0; p < columns.length; p++) {
    const j = (chosen[p] = columns[p]);
    terms[TERM * p] = w[j];
    terms[TERM * p + 1] = gradient[j];
    terms[TERM * p + 2] = LEAST_CURVATURE;
    terms[TERM * p + 3] = Number(!free || p < columns.length - 1);
    terms[TERM * p + 4] = j;
    terms[TERM * p + 5] = cursors[j] = start;
    start += counts ? counts[j] : rows.length;
  }
  view(Int32Array, 'list').set(rows);
  view(Float64Array, 'numbers').set(roots);
  const { cells, cellRows, numbers } = addresses;
  const fields = {
    records: addresses.terms,
    cursors: addresses.cursors,
    cells,
    cellRows,
    cellRowCount: rows.length,
  };
  let count = columns.length;
  const sources = { list: addresses.list, revisited: addresses.chosen, numbers, count };
  desk.call('lasso', lassoOperations.gatherColumns, fields, sources);
  for (let p = 0; p < count; p++) chosen[p] = p;
  view(Float64Array, 'beta').fill(0, 0, rows.length);
  return {
    sweep(plan) {
      const state = { list: addresses.chosen, count, w: addresses.beta };
      const read = desk.call('lasso', lassoOperations.sweepTerms, fields, state, plan);
      count = read('count');
      return { violation: read('gap'), cells: read('visits') };
    },
    read(into) {
      for (let p = 0; p < columns.length; p++) into[columns[p]] = terms[TERM * p];
    },
  };
}
