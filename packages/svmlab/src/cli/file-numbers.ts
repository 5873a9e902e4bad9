/** The library counts rows and a matrix's columns from 0. The command line gives the numbers that they have in a file. */
import type { Layout } from '@svmlab/data-io';
import type { Anomalies } from '@svmlab/workflow';

/** What to add to a matrix's column for its index. Undefined for tables. */
export const indexShift = ({ layout }: { layout: Layout }) =>
  layout.columns ? undefined : (layout.firstIndex ?? 1);

export const asIndex = (name: string, shift: number | undefined) =>
  shift === undefined ? name : String(Number(name) + shift);

export const renumbered = <T extends { name: string }>(items: readonly T[], shift: number | undefined) =>
  items.map((item) => ({ ...item, name: asIndex(item.name, shift) }));

export const anomaliesAsInFiles = (found: Anomalies, shift: number | undefined): Anomalies => ({
  ...found,
  rows: found.rows.map((each) => ({ ...each, row: each.row + 1, reasons: renumbered(each.reasons, shift) })),
});
