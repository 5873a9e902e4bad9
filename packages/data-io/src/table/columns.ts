/** Turns raw cells into typed columns. */
import { showValue, type Column } from '@svmlab/core';
import { badFile } from '../errors.js';
import type { Settings } from '../options.js';
import type { Layout } from '../source.js';
import type { Cell, RawTable } from './cells.js';
import { inferColumn, toCategories, typeUnused } from './infer.js';
import { settle, type Convention, type Quantity } from './quantity.js';
import type { Role } from './roles.js';
import { respell, spellsMissing, spellsMissingQuantity } from './spelling.js';
import { mustStayText } from './target.js';

export interface TypedColumn {
  readonly column: Column;
  readonly present: number;
  readonly distinct: number;
  /** Every cell is a true boolean, as JSON and Parquet have. */
  readonly booleans: boolean;
  /** To be shown only if the column is used. */
  readonly warnings: readonly string[];
}

type Marks = Pick<Layout, 'decimal' | 'dateOrder'>;

const toConventions = ({ decimal, dateOrder }: Marks = {}) => ({
  numeric: decimal && ((decimal === '.' ? 0 : 1) as Convention),
  date: dateOrder && ((dateOrder === 'dmy' ? 0 : 1) as Convention),
});

function tally(column: Column): { present: number; distinct: number } {
  if (column.type === 'categorical')
    return {
      present: column.codes.reduce((sum, code) => sum + Number(code >= 0), 0),
      distinct: column.levels.length,
    };
  // NaN sorts last.
  const sorted = column.values.slice().sort();
  let [present, distinct] = [0, 0];
  for (; present < sorted.length && !Number.isNaN(sorted[present]); present++)
    if (present === 0 || sorted[present] !== sorted[present - 1]) distinct++;
  return { present, distinct };
}

function respellCells(
  name: string,
  cells: Cell[],
  trained: readonly string[],
  warn: (message: string) => void,
): Cell[] {
  const { codes, levels } = toCategories(cells);
  const spelled = respell(levels, trained);
  const changed = levels.findIndex((level, c) => level !== spelled[c]);
  if (changed < 0) return cells;
  warn(
    `Column ${showValue(name)} is spelled another way, so ${showValue(levels[changed])} is read as ${showValue(spelled[changed])}.`,
  );
  return Array.from(codes, (code) => (code < 0 ? null : spelled[code]));
}

export function typeColumns(
  raw: RawTable,
  roles: readonly Role[],
  settings: Settings,
): { columns: TypedColumn[]; marks: Marks } {
  const { name: path, format, separator } = raw.source;
  const spellings = settings.missing ?? settings.like?.missing;
  const listed = new Set(spellings);
  // ARFF has one mark for a missing value, which its reader has dealt with.
  const isMissing = spellings || format === 'arff' ? (text: string) => listed.has(text) : spellsMissing;
  const isMissingQuantity = spellings ? () => false : spellsMissingQuantity;
  const conventions = toConventions({ ...settings, dateOrder: settings.dateOrder ?? raw.dateOrder });
  const place = (i: number) => `${raw.unit} ${raw.cells.place(i)}`;

  function clean(cell: Cell, suffix?: string): Cell {
    if (typeof cell !== 'string') return cell !== null && spellings && listed.has(String(cell)) ? null : cell;
    let text = cell.trim();
    if (suffix && text.endsWith(suffix)) text = text.slice(0, -suffix.length).trim();
    return text === '' || isMissing(text) ? null : text;
  }

  const drafts = roles.map((role, j) => {
    const { name, part, lenient } = role;
    const isTarget = part === 'target';
    let cells = raw.cells.column(j).map((cell) => clean(cell, isTarget ? settings.labelSuffix : undefined));
    const fault = (i: number, problem: string) =>
      badFile(`${path} ${place(i)}, column ${showValue(name)}`, problem);
    const warnings: string[] = [];
    const warn = (message: string) => void warnings.push(message);
    if (role.levels) cells = respellCells(name, cells, role.levels, warn);
    const type = role.type ?? (isTarget && mustStayText(cells, format !== 'csv') ? 'categorical' : undefined);
    const content =
      part === 'unused'
        ? typeUnused(cells, isMissingQuantity)
        : inferColumn({
            name,
            cells,
            type,
            lenient,
            isTarget,
            isMissingQuantity,
            conventions,
            place,
            fault,
            warn,
          });
    const doubt =
      content.type !== 'categorical' && content.ambiguous !== undefined
        ? String(cells[content.ambiguous])
        : undefined;
    const booleans = cells.every((cell) => cell === null || typeof cell === 'boolean');
    return { name, content, doubt, booleans, fault, warnings };
  });

  function agreed(type: Quantity['type']): Convention | undefined {
    const proven = new Set(
      drafts.flatMap(({ content }) => (content.type === type ? (content.proven ?? []) : [])),
    );
    return proven.size === 1 ? [...proven][0] : undefined;
  }
  const file = { numeric: agreed('numeric'), date: agreed('date') };
  const training = toConventions(settings.like);
  const used = { ...file };
  const columns = drafts.map(({ name, content, doubt, booleans, fault, warnings }) => {
    let column: Column;
    if (content.type === 'categorical') column = { name, ...content };
    else {
      const { type, readings } = content;
      const hints = { file: file[type], training: training[type], separator };
      const convention = doubt === undefined ? 0 : (used[type] = settle(content, doubt, hints, fault));
      column = { name, type, values: readings[convention] };
    }
    return { column, ...tally(column), booleans, warnings };
  });
  const marks: Marks = {
    ...(used.numeric !== undefined && { decimal: used.numeric === 0 ? '.' : ',' }),
    ...(used.date !== undefined && { dateOrder: used.date === 0 ? 'dmy' : 'mdy' }),
  };
  return { columns, marks };
}
