/** Decides whether a column is worth learning from. */
import type { Column } from '@svmlab/core';
import { extent } from '@svmlab/core/tallies';
import { counted } from '@svmlab/core/wording';
import { MOST_LEVELS } from './categories.js';
import type { RawTable } from './cells.js';

interface Tallied {
  readonly column: Column;
  readonly present: number;
  readonly distinct: number;
}

const namesAnId = (name: string) =>
  /(^|[^a-z])(id|uuid|guid)$|^id[^a-z]|^(index|row|row_?(id|names?|number)|#|no\.?|unnamed: 0|__index_level_0__)$/i.test(
    name,
  ) || /[a-z]I[dD]$/.test(name);

/** With no name to go by: whole numbers that count the rows in any order, or long ones that hardly repeat. */
function whyUnnamed(values: Float64Array, distinct: number, isFirst: boolean): string | undefined {
  const rows = values.length;
  if (values.includes(NaN)) return undefined;
  const [least, most] = extent(values);
  const areYears = least >= 1800 && most <= 2200;
  const step = values[1] - values[0];
  const counts = Math.abs(step) === 1 && values.every((value, i) => value === values[0] + step * i);
  if (counts && !areYears && rows >= (isFirst ? 8 : 20)) return 'it only numbers the rows';
  if (!isFirst || rows < 20 || areYears) return undefined;
  if (distinct === rows && most - least < 2 * rows) return 'it only numbers the rows';
  const share = (holds: (value: number) => boolean) => values.filter(holds).length / rows;
  // Prices are round.
  const isCode =
    distinct >= 0.9 * rows &&
    share((value) => value >= 1e5) > 0.5 &&
    share((value) => value % 10 === 0) < 0.5;
  return isCode && least > 0 ? 'it looks like an ID' : undefined;
}

/** Why column j would only mislead a model, if it would. */
export function whyLeftOut(
  { names, index }: RawTable,
  j: number,
  { column, present, distinct }: Tallied,
): string | undefined {
  const header = names[j];
  if (index?.includes(j)) return 'it only names the rows';
  if (present === 0) return 'it is empty';
  const mostlyUnique = distinct > 2 && distinct > present / 2;
  if (column.type === 'categorical') {
    const tally = `${counted(distinct, 'different value')} in ${counted(present, 'cell')}`;
    if (mostlyUnique && (distinct > 20 || (distinct === present && present >= 10) || namesAnId(header)))
      return `it looks like an ID or a name (${tally})`;
    return distinct > MOST_LEVELS ? `it has too many categories (${tally})` : undefined;
  }
  if (column.type === 'date' || column.reading?.unit || !mostlyUnique) return undefined;
  const { values } = column;
  if (values.some((value) => value % 1 !== 0 && !Number.isNaN(value))) return undefined;
  if (namesAnId(header)) return 'it looks like an ID';
  const hasNames = header !== '' || names.some(Boolean);
  // 1, 2, 3, … may be the one true feature of a small table.
  if (!hasNames) return names.length > 2 ? whyUnnamed(values, distinct, j === 0) : undefined;
  if (j === 0 && header === '' && distinct === present) return 'it only numbers the rows';
  const countsRows =
    (values[0] === 0 || values[0] === 1) && values.every((value, i) => value === values[0] + i);
  const mayCountRows = /id$/i.test(header) || (j === 0 && names.length > 2 && present >= 20);
  return countsRows && mayCountRows ? 'it only numbers the rows' : undefined;
}
