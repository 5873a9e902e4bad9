/** Several labels for a row: from a column for each label, from one column of tags, or from lists. */
import { isTable, subset, SvmlabError, type Column, type Label } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { range, where } from '@svmlab/core/numerics';
import { counted, some } from '@svmlab/core/wording';
import { isMissing, normalised, speller } from '@svmlab/model/spelling';
import { badFile } from '../errors.js';
import type { Settings } from '../options.js';
import type { Layout, LoadedData } from '../source.js';
import { findTwins } from './categories.js';
import { cellAt, type RawTable } from './cells.js';
import { assignRoles, nameFinder } from './roles.js';

/** Where a table has its labels. */
export interface LabelColumns {
  /** None of these is a feature. */
  readonly names: readonly string[];
  /** Absent if a later file has no answers. */
  read(): { y: Label[][]; layout: NonNullable<Layout['target']>; warnings: string[] } | undefined;
}

const YES = /^(\+?1([.,]0*)?|true|t|yes|y|x|✓|✔\uFE0F?)$/i;
const NO = /^(0([.,]0*)?|-1([.,]0*)?|false|f|no|n|-)$/i;

const refuse = ({ source }: RawTable, problem: string) =>
  new SvmlabError('invalid-option', `${source.name}: ${problem}`);

/** Each entry is a column, or `first..last` for those two and all between them. */
function expand(raw: RawTable, names: readonly string[], entries: readonly string[]): number[] {
  const find = nameFinder(names);
  const search = (name: string) =>
    find(name) < 0 && /^\d+$/.test(name) && +name <= names.length ? +name - 1 : find(name);
  const places = entries.flatMap((entry) => {
    const ends = names.includes(entry) || entry.split('..').length !== 2 ? [entry, entry] : entry.split('..');
    const [first, last] = ends.map((end) => {
      if (search(end) >= 0) return search(end);
      throw refuse(
        raw,
        `${named('targets')} names ${showValue(end)}, which is not a column. The columns are ${some(names.map(showValue), 20)}.`,
      );
    });
    if (first > last)
      throw refuse(
        raw,
        `${showValue(ends[0])} comes after ${showValue(ends[1])}. Give a range in the order of the columns.`,
      );
    return Array.from({ length: last - first + 1 }, (_, k) => first + k);
  });
  return [...new Set(places)];
}

/** `labels` are the names that the columns at `places` had in training. */
function fromIndicators(raw: RawTable, places: readonly number[], labels: readonly string[], later: boolean) {
  const { cells, source, unit } = raw;
  const y = Array.from({ length: cells.rows }, (): Label[] => []);
  const unused: string[] = [];
  const gappy: string[] = [];
  let filled = false;
  places.forEach((j, c) => {
    const column = cells.column(j);
    const seen = { yes: false, no: false, empty: false };
    for (let i = 0; i < cells.rows; i++) {
      const text = String(cellAt(column, i) ?? '').trim();
      const kind = text === '' ? 'empty' : NO.test(text) ? 'no' : YES.test(text) ? 'yes' : undefined;
      if (!kind)
        throw badFile(
          `${source.name} ${unit} ${cells.place(i)}, column ${showValue(labels[c])}`,
          `${showValue(text)} does not say whether the row has this label. Write 1 or 0, true or false, yes or no, or x or nothing.`,
        );
      seen[kind] = true;
      if (kind === 'yes') y[i].push(labels[c]);
    }
    if (!seen.yes && !later) unused.push(showValue(labels[c]));
    if (seen.no && seen.empty) gappy.push(showValue(labels[c]));
    filled ||= seen.yes || seen.no;
  });
  if (later && !filled) return undefined;
  const warnings = [
    unused.length > 0 && `No row is marked in ${some(unused)}, so a model will never give such a label.`,
    gappy.length > 0 &&
      `Some cells of ${some(gappy)} are empty, and count as no. If they are unknown, leave those rows out.`,
  ].filter((warning) => warning !== false);
  return { y, layout: { name: 'labels', type: 'labels', indicators: labels } as const, warnings };
}

/** A list as Python or JSON prints it, which is how pandas saves a column of lists. */
const PRINTED_LIST = /^\[(.*)\]$/s;

export function splitTags(text: string, separator: string): string[] {
  const inner = PRINTED_LIST.exec(text)?.[1];
  if (inner === undefined || separator !== ',') return text.split(separator);
  return (inner.match(/'[^']*'|"[^"]*"|[^,\s][^,]*/g) ?? []).map((tag) =>
    tag.replace(/^(['"])(.*)\1$/s, '$2'),
  );
}

function fromTags(
  raw: RawTable,
  name: string,
  j: number,
  separator: string | undefined,
  { like, missing }: Settings,
) {
  const lists = raw.lists?.get(name);
  const column = j < 0 ? undefined : raw.cells.column(j);
  const known = like?.target?.classes;
  const spell = known ? speller(known) : normalised;
  function tagsOf(i: number): readonly Label[] {
    const text = String((column && cellAt(column, i)) ?? '').trim();
    if (lists?.[i]) return lists[i];
    if (isMissing(text, { missing: missing ?? like?.missing }, true)) return [];
    return separator === undefined ? [text] : splitTags(text, separator);
  }
  const y = Array.from({ length: raw.cells.rows }, (_, i) => {
    const tags = tagsOf(i).map((tag) =>
      typeof tag === 'string' ? spell(tag.trim().replace(/\s+/g, ' ')) : tag,
    );
    return [...new Set(tags)].filter((tag) => tag !== '');
  });
  if (like && !lists && y.every(({ length }) => length === 0)) return undefined;
  const classes = [...new Set(y.flat())].filter((tag) => typeof tag === 'string').sort();
  const twins = findTwins(classes)?.map(showValue);
  const warnings = twins
    ? [`The labels ${twins.join(' and ')} count as different. If they are one, spell them alike.`]
    : [];
  return { y, layout: { name, type: 'labels', classes, ...(separator && { separator }) } as const, warnings };
}

function indicatorColumns(
  raw: RawTable,
  names: readonly string[],
  { targets, like }: Settings,
): LabelColumns {
  const trained = targets ? undefined : like!.target!.indicators!;
  const places = trained
    ? trained.map(nameFinder(names, [...trained, ...(like!.names ?? [])]))
    : expand(raw, names, targets!);
  const absent = trained?.filter((_, c) => places[c] < 0) ?? [];
  return {
    names: places.flatMap((j) => names[j] ?? []),
    read() {
      if (absent.length === places.length) return undefined;
      if (absent.length === 0)
        return fromIndicators(raw, places, trained ?? places.map((j) => names[j]), !!like);
      throw badFile(
        raw.source.name,
        `it lacks ${some(absent.map(showValue))}, among the columns of the labels. Add the column.`,
      );
    },
  };
}

/** Undefined if a row has one answer, or none is wanted. */
export function findLabelColumns(raw: RawTable, settings: Settings): LabelColumns | undefined {
  const { like, target, targets, labelSeparator } = settings;
  const trained = like?.target?.type === 'labels' ? like.target : undefined;
  if (target === false || !(targets || labelSeparator || trained || (raw.lists?.size && !like?.target)))
    return undefined;
  if (targets && (target ?? labelSeparator) !== undefined)
    throw refuse(
      raw,
      `${named('targets')} names a column for each label, and ${named(target ? 'target' : 'labelSeparator')} is for one column. Choose one.`,
    );
  const names = assignRoles(raw, { ...settings, target: false }, () => {}).roles.map(({ name }) => name);
  if (targets || (trained?.indicators && !target && !labelSeparator))
    return indicatorColumns(raw, names, settings);

  const separator = labelSeparator ?? trained?.separator;
  const wanted = target ?? trained?.name;
  const name =
    wanted !== undefined && (trained || raw.lists?.has(wanted))
      ? wanted
      : assignRoles(raw, settings, () => {}).roles.find(({ part }) => part === 'target')?.name;
  if (name === undefined || !(separator || trained || raw.lists?.has(name))) return undefined;
  const j = nameFinder(names)(name);
  // A list of numbers is also spread over a column for each item.
  const own = names.filter(
    (other, k) => k === j || (other.startsWith(`${name}.`) && /^\d+$/.test(other.slice(name.length + 1))),
  );
  return {
    names: own,
    read() {
      const found = fromTags(raw, name, j, separator ?? (raw.lists?.has(name) ? undefined : ','), settings);
      if (wanted === undefined)
        found?.warnings.unshift(
          `The last column, ${showValue(name)}, is taken as the target. Name another with ${named('target')}.`,
        );
      return found;
    },
  };
}

const lacksCell = (column: Column, i: number) =>
  column.type === 'categorical' ? column.codes[i] < 0 : Number.isNaN(column.values[i]);

/** A row with no label and no value, such as one of dashes under the header, is no example of having no labels. */
function withoutBlankRows(data: LoadedData): LoadedData {
  const { x, y, source } = data;
  if (!isTable(x)) return data;
  const isBlank = (i: number) =>
    (y![i] as string).length === 0 && x.columns.every((column) => lacksCell(column, i));
  const kept = where(range(x.rows), (i) => !isBlank(i));
  const droppedRows = x.rows - kept.length;
  if (droppedRows === 0 || kept.length === 0) return data;
  const warnings = [
    ...source.warnings,
    `${source.name}: Left out ${counted(droppedRows, 'row')} with no label and no value.`,
  ];
  return { ...subset(data, kept), source: { ...source, rows: kept.length, droppedRows, warnings } };
}

/** The table that `build` gives without the columns of the labels, and those as its answers. */
export function withLabelSets(
  columns: LabelColumns,
  settings: Settings,
  build: (settings: Settings) => LoadedData,
): LoadedData {
  const data = build({ ...settings, target: false, drop: [...(settings.drop ?? []), ...columns.names] });
  const found = columns.read();
  if (!found) return data;
  const { source } = data;
  const { y, layout, warnings } = found;
  const isTarget = new Set(columns.names);
  const taskReason = layout.indicators
    ? `the target is ${counted(layout.indicators.length, 'column')} of marks`
    : `${showValue(layout.name)} holds lists`;
  const labelled: LoadedData = {
    ...data,
    y: y as unknown as Label[],
    target: layout.name,
    source: {
      ...source,
      task: 'multilabel',
      taskReason,
      warnings: [...warnings.map((warning) => `${source.name}: ${warning}`), ...source.warnings],
      ...(source.columns && {
        columns: source.columns.map(({ reason, ...column }) =>
          isTarget.has(column.name)
            ? { ...column, role: 'target' }
            : { ...column, ...(reason && { reason }) },
        ),
      }),
      layout: { ...source.layout, target: layout },
    },
  };
  return settings.like ? labelled : withoutBlankRows(labelled);
}
