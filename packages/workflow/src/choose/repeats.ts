/** A message that was sent twice is learned by heart in one fold and scored in another, unless its copies stay together. */
import type { Table } from '@svmlab/core';
import { isTextColumn } from '@svmlab/model/encoding';

/** With a smaller share of copies among the rows, no score moves enough to give up balanced folds for. */
const LEAST_COPIES = 0.01;
/** A text with more of the rows than this, such as "no comment", is as good as a category, and new rows will have it too. */
const STOCK = { share: 0.05, rows: 10 };

/** Without what varies when a message is typed again: case, spaces and punctuation. */
const plainly = (text: string) => text.toLowerCase().replace(/[\0-/:-@[-`{-~]+/g, '') || text;

/** A group for each row, by the column of text that varies most. Undefined if few of its texts repeat. */
export function repeatedTexts({ rows, columns }: Table): { name: string; groups: Int32Array } | undefined {
  const [column] = columns
    .flatMap((each) => (isTextColumn(each) && 'levels' in each ? each : []))
    .sort((a, b) => b.levels.length - a.levels.length);
  if (!column) return undefined;
  const firsts = new Map<string, number>();
  const groups = column.codes.map((code, i) => {
    if (code < 0) return i;
    const key = plainly(column.levels[code]);
    return firsts.get(key) ?? firsts.set(key, i).get(key)!;
  });
  const sizes = new Int32Array(rows);
  for (const group of groups) sizes[group]++;
  let copies = 0;
  groups.forEach((group, i) => {
    if (sizes[group] > Math.max(STOCK.rows, STOCK.share * rows)) groups[i] = i;
    else if (group !== i) copies++;
  });
  const enough = copies >= LEAST_COPIES * rows && rows - copies >= STOCK.rows;
  return enough ? { name: column.name, groups } : undefined;
}
