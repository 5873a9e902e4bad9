import type { Features, Matrix } from '@svmlab/core';

const TEXT_LIKE = { columns: 1000, density: 0.02 };

/** Whether the rows are so wide and so sparse that they are likely to be counts of words, or the like. */
export function looksLikeText(x: Features): boolean {
  const rows = x as Matrix | undefined;
  if (rows?.kind !== 'sparse' || rows.columns < TEXT_LIKE.columns) return false;
  return rows.values?.length <= TEXT_LIKE.density * rows.rows * rows.columns;
}
