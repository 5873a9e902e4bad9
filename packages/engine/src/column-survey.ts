import { rowStart } from '@svmlab/core';
import type { RowSet } from './contract.js';

/** The columns that some rows use, numbered from 1 as they are met, so that unused ones cost nothing. */
export interface ColumnSurvey {
  readonly rows: number;
  readonly nonZeros: number;
  readonly longestRow: number;
  readonly largestSquaredNorm: number;
  /** A column's number, or 0 if it is all zeros. */
  readonly numbers: Int32Array;
  /** By number. Zeros count, stored or not. */
  readonly used: readonly ColumnSummary[];
}

export interface ColumnSummary {
  readonly column: number;
  readonly low: number;
  readonly high: number;
  readonly mean: number;
  readonly variance: number;
}

/** Per column, side by side: how many non-zeros, their least and greatest, their sum and their sum of squares. */
const FIELDS = 5;

export function surveyColumns(sets: readonly RowSet[]): ColumnSurvey {
  const numbers = new Int32Array(Math.max(...sets.map(({ x }) => x.columns)));
  const columns: number[] = [];
  let stats = new Float64Array(FIELDS * 64);
  let [rowCount, nonZeros, longestRow, largestSquaredNorm] = [0, 0, 0, 0];
  for (const { x, rows } of sets) {
    const { values } = x;
    const indices = x.kind === 'sparse' ? x.indices : undefined;
    const count = rows?.length ?? x.rows;
    rowCount += count;
    for (let r = 0; r < count; r++) {
      const row = rows ? rows[r] : r;
      const start = rowStart(x, row);
      let length = 0;
      let norm = 0;
      for (let k = start, end = rowStart(x, row + 1); k < end; k++) {
        const value = values[k];
        if (value === 0) continue;
        const column = indices ? indices[k] : k - start;
        let at = FIELDS * numbers[column];
        if (at === 0) {
          at = FIELDS * (numbers[column] = columns.push(column));
          if (at === stats.length) stats = doubled(stats);
          stats[at + 1] = stats[at + 2] = value;
        }
        stats[at]++;
        if (value < stats[at + 1]) stats[at + 1] = value;
        if (value > stats[at + 2]) stats[at + 2] = value;
        stats[at + 3] += value;
        stats[at + 4] += value * value;
        norm += value * value;
        length++;
      }
      nonZeros += length;
      if (length > longestRow) longestRow = length;
      if (norm > largestSquaredNorm) largestSquaredNorm = norm;
    }
  }
  const used = columns.map((column, c) => summarise(column, stats, FIELDS * (c + 1), rowCount));
  return { rows: rowCount, nonZeros, longestRow, largestSquaredNorm, numbers, used };
}

function doubled(stats: Float64Array): Float64Array<ArrayBuffer> {
  const larger = new Float64Array(2 * stats.length);
  larger.set(stats);
  return larger;
}

function summarise(column: number, stats: Float64Array, at: number, rows: number): ColumnSummary {
  const full = stats[at] === rows;
  const mean = stats[at + 3] / rows;
  return {
    column,
    low: full ? stats[at + 1] : Math.min(0, stats[at + 1]),
    high: full ? stats[at + 2] : Math.max(0, stats[at + 2]),
    mean,
    variance: Math.max(0, stats[at + 4] / rows - mean * mean),
  };
}
