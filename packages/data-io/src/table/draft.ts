/** Reads one column by itself, and leaves open what only the other columns can settle. */
import { named, showValue } from '@svmlab/core/checks';
import { fitsEither, isMissing, readDate, speller, unquoted } from '@svmlab/model/spelling';
import { badFile } from '../errors.js';
import type { Settings } from '../options.js';
import { toCategories, type Categories } from './categories.js';
import type { RawTable } from './cells.js';
import { toConventions } from './conventions.js';
import { findEntries, someEntries, type Entries } from './entries.js';
import { inferColumn, typeUnused } from './infer.js';
import { labelType, namesRegions } from './label-type.js';
import type { Fault, Quantity } from './quantity.js';
import type { Role } from './roles.js';
import { holdsSentences } from './sentences.js';

export interface Draft {
  readonly content: Quantity | Categories;
  readonly fault: Fault;
  /** Every cell is a true boolean, as JSON and Parquet have. */
  readonly booleans: boolean;
  /** The words in it that were taken for a missing value. */
  readonly missingWords: readonly string[];
  /** To be shown only if the column is used. */
  readonly warnings: readonly string[];
}

const ISO_DATE = /^\d{4}-\d\d-\d\d/;

function asTrained(
  name: string,
  entries: Entries,
  levels: readonly string[],
  warn: (message: string) => void,
) {
  const trained = speller(levels);
  let told = false;
  function spell(word: string): string {
    const level = trained(word);
    if (level === word || told) return level;
    warn(
      `Column ${showValue(name)} is spelled another way, so ${showValue(word)} is read as ${showValue(level)}.`,
    );
    told = true;
    return level;
  }
  return toCategories(entries, { spell });
}

export function draftColumn(raw: RawTable, role: Role, j: number, settings: Settings): Draft {
  const { name, part, lenient } = role;
  const { name: path, format } = raw.source;
  const isTarget = part === 'target';
  const missing = settings.missing ?? settings.like?.missing;
  const suffix = isTarget ? settings.labelSuffix : undefined;
  const place = (i: number) => `${raw.unit} ${raw.cells.place(i)}`;
  const fault: Fault = (i, problem) => badFile(`${path} ${place(i)}, column ${showValue(name)}`, problem);
  const warnings: string[] = [];
  const warn = (message: string) => void warnings.push(message);

  // A format that states its types has a missing value of its own.
  const isLiteral =
    !missing &&
    (format === 'arff' ||
      (!role.levels && role.type === 'categorical' && raw.declared?.[j] === 'categorical'));
  const known = new Set(isTarget ? settings.like?.target?.classes : role.levels);
  const missingWords = new Set<string>();
  const spellsMissing = (text: string, amongQuantities?: boolean) =>
    isMissing(text, { missing }, amongQuantities) && !!missingWords.add(text);
  const unquotes = format === 'csv' || role.type === 'numeric' || role.type === 'date';
  function clean(word: string): string | null {
    let text = word.trim();
    if (suffix && text.endsWith(suffix)) text = text.slice(0, -suffix.length).trim();
    if (known.has(text) && !settings.missing?.includes(text)) return text;
    if (unquotes) text = unquoted(text);
    return text === '' || (!isLiteral && !known.has(text) && spellsMissing(text)) ? null : text;
  }
  const find = () =>
    findEntries(
      raw.cells.column(j),
      clean,
      missing?.filter(Boolean).map(Number).filter(Number.isFinite) ?? [],
    );
  let entries = find();
  const sample = someEntries(entries).map(({ cell }) => cell);
  if (isTarget && !settings.like && !missing && missingWords.has('NA') && namesRegions(sample)) {
    known.add('NA');
    missingWords.delete('NA');
    entries = find();
    warn(
      `Among labels like these, "NA" is taken for a class. If it is a missing value, say so with ${named('missing', ['NA'])}.`,
    );
  }

  const isMissingQuantity = (text: string) => spellsMissing(text, true);
  // A table that was once a CSV file has its dates as text.
  const areDates = () =>
    sample.length > 0 &&
    sample.every((cell) => ISO_DATE.test(String(cell)) && fitsEither(readDate(String(cell))));
  const declared =
    !role.wanted && role.type === 'categorical' && format !== 'arff' && areDates() ? undefined : role.type;
  const type =
    isTarget && !role.wanted && format !== 'arff'
      ? labelType(entries, declared, format !== 'csv' && format !== 'xlsx')
      : declared;
  const conventions = toConventions({ ...settings, dateOrder: settings.dateOrder ?? raw.dateOrder });
  function read(): Quantity | Categories {
    if (part === 'unused') return typeUnused(entries, isMissingQuantity);
    if (
      role.text ??
      (part === 'feature' && (type ?? 'categorical') === 'categorical' && holdsSentences(entries))
    )
      return { ...toCategories(entries), text: true };
    if (role.levels) return asTrained(name, entries, role.levels, warn);
    if (type === 'categorical') return toCategories(entries, { mayOnlyCount: !role.wanted && !isTarget });
    const { reading: trained } = role;
    return inferColumn({
      name,
      entries,
      type,
      trained,
      lenient,
      isTarget,
      isMissingQuantity,
      conventions,
      place,
      fault,
      warn,
    });
  }
  const content = read();
  const booleans = sample.every((cell) => typeof cell === 'boolean');
  return { content, booleans, missingWords: [...missingWords], fault, warnings };
}
