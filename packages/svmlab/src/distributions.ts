/** The shape of each column of a table, in a few numbers. */
import type { Column } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import { extent } from '@svmlab/core/tallies';
import { binsOf, countIn } from '@svmlab/viz/columns';

export type Distribution = {
  readonly name: string;
  readonly missing: number;
  readonly counts: readonly number[];
} &
  /** `counts` are of equal bins. Dates are days since 1970. */
  (
    | { readonly least: number; readonly median: number; readonly greatest: number }
    /** `counts` are of the commonest levels. */
    | { readonly levels: readonly string[] }
  );

const BINS = 10;
const MOST_LEVELS = 8;

export function distributionOf(column: Column): Distribution {
  const { name } = column;
  if (column.type === 'categorical') {
    const counts = new Int32Array(column.levels.length);
    for (const code of column.codes) if (code >= 0) counts[code]++;
    const present = [...counts.keys()].filter((code) => counts[code] > 0);
    const commonest = present.sort((a, b) => counts[b] - counts[a]).slice(0, MOST_LEVELS);
    return {
      name,
      missing: column.codes.length - sum(counts),
      levels: commonest.map((code) => column.levels[code]),
      counts: commonest.map((code) => counts[code]),
    };
  }
  const known = column.values.filter(Number.isFinite).sort();
  const missing = column.values.length - known.length;
  if (known.length === 0) return { name, missing, levels: [], counts: [] };
  const [least, greatest] = extent(known);
  const median = (known[Math.floor((known.length - 1) / 2)] + known[Math.floor(known.length / 2)]) / 2;
  return { name, missing, least, median, greatest, counts: countIn(binsOf(known, BINS), known) };
}
