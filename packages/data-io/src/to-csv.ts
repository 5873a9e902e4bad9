import { SvmlabError, type Label } from '@svmlab/core';

/** What a spreadsheet would run as a formula. A signed number is not one. */
const FORMULA = /^(?![-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$)([\t\r]|\s*[-=+@])/i;

/** Named columns as CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
export async function toCsv(
  columns: Readonly<Record<string, ArrayLike<Label>>> | readonly (readonly [string, ArrayLike<Label>])[],
): Promise<string> {
  const entries: readonly (readonly [string, ArrayLike<Label>])[] = Array.isArray(columns)
    ? columns
    : Object.entries(columns);
  const length = entries[0]?.[1].length ?? 0;
  if (entries.some(([, values]) => values.length !== length))
    throw new SvmlabError(
      'invalid-data',
      'toCsv: the columns differ in length. Give each a value for every row.',
    );
  const { default: Papa } = await import('papaparse');
  const rows = Array.from({ length }, (_, i) => entries.map(([, values]) => values[i]));
  // Where semicolons or tabs separate cells, an unquoted one would begin a new cell, and perhaps a formula.
  const quotes = (value: unknown) => typeof value === 'string' && /^$|[;\t]/.test(value);
  return `${Papa.unparse([entries.map(([name]) => name), ...rows], { newline: '\n', escapeFormulae: FORMULA, quotes })}\n`;
}
