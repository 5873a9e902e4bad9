/** Names a table's columns, and gives each its part: from the options, or from the training data. */
import { SvmlabError, type Column, type Reading } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { counted, some } from '@svmlab/core/wording';
import { normalised } from '@svmlab/model/spelling';
import { badFile } from '../errors.js';
import type { Settings } from '../options.js';
import type { Layout } from '../source.js';
import type { RawTable } from './cells.js';
import { holdsMessages } from './sentences.js';

export interface Role {
  readonly name: string;
  readonly part: 'feature' | 'target' | 'unused';
  /** Set when it is not to be inferred. */
  readonly type?: Column['type'];
  /** The categories that the training data had. */
  readonly levels?: readonly string[];
  /** Whether it is text. Absent if its cells are to show that. */
  readonly text?: boolean;
  /** How the training data was read. A model from before these were kept has none. */
  readonly reading?: Reading;
  /** The user or the training data wants it, whatever it looks like. */
  readonly wanted: boolean;
  readonly lenient: boolean;
  /** The name under which its text is kept. */
  readonly keptAs?: string;
}

/** Options that cannot name the same column. */
const CLASHES = [
  ['categorical', 'numeric'],
  ['target', 'drop'],
  ['text', 'categorical'],
  ['text', 'numeric'],
  ['text', 'target'],
] as const;

const placeName = (j: number) => `column${j + 1}`;

/** A name without what changes when people retype it: case, spaces, underscores, dots and dashes. */
export const foldName = (name: string) =>
  normalised(name)
    .toLowerCase()
    .replace(/[\s_.-]/g, '');

const listNames = (names: readonly string[]) => some(names.map(showValue), 20);

/** Gives a name's place, or −1. An exact match wins, and a loose one must be the only one. */
export function nameFinder(
  names: readonly string[],
  taken: readonly string[] = [],
): (name: string) => number {
  const exact = new Map(names.map((name, j) => [name, j]));
  const claimed = new Set(taken);
  const loose = new Map<string, number>();
  names.forEach(
    (name, j) => claimed.has(name) || loose.set(foldName(name), loose.has(foldName(name)) ? -1 : j),
  );
  return (name) => exact.get(name) ?? loose.get(foldName(name)) ?? -1;
}

function uniqueNames(headers: readonly string[], warn: (message: string) => void): string[] {
  const given = new Set(headers);
  const uses = new Map<string, number>();
  const renamed: string[] = [];
  const names = headers.map((header, j) => {
    const base = header || placeName(j);
    let use = uses.get(base) ?? 0;
    let name;
    do name = ++use === 1 ? base : `${base}_${use}`;
    while (name !== header && given.has(name));
    uses.set(base, use);
    if (header && name !== header) renamed.push(name);
    return name;
  });
  if (renamed.length > 0) warn(`Some columns share a name. The later ones are called ${listNames(renamed)}.`);
  return names;
}

/** The training names for a file that is matched by place. It may lack the target, or all but the features. */
export function namesByPlace(width: number, like: Layout): readonly string[] | undefined {
  const features = like.columns?.map(({ name }) => name) ?? [];
  const all = like.names ?? [...features, ...(like.target ? [like.target.name] : [])];
  return [all, all.filter((name) => name !== like.target?.name), features].find(
    ({ length }) => length === width,
  );
}

function nameColumns(
  raw: RawTable,
  like: Layout | undefined,
  warn: (message: string) => void,
): readonly string[] {
  const own = uniqueNames(raw.names, warn);
  if (!like?.columns) return own;
  const trainedUnnamed = like.names?.every((name, j) => name === placeName(j));
  const unnamed = raw.names.every((name) => name === '');
  if (!unnamed && (!trainedUnnamed || raw.names.some((name) => /^column\d+$/.test(name)))) return own;
  const names = namesByPlace(own.length, like);
  if (!names) {
    throw badFile(
      raw.source.name,
      `it has ${counted(own.length, 'column')} and no names to match, and the training data had ${(like.names ?? like.columns).length}. ` +
        'Give the same columns in the same order, with or without the target.',
    );
  }
  if (unnamed && !trainedUnnamed && names.length === 1)
    warn(`Its first line is not the header ${showValue(names[0])}, so it is read as a row.`);
  else if (!(unnamed && trainedUnnamed))
    warn(`${unnamed ? 'It has' : 'The training data had'} no header, so columns are matched by their order.`);
  return names;
}

/** The roles in the file's order, and the places of the features in the order that x has them. */
export function assignRoles(
  raw: RawTable,
  settings: Settings,
  warn: (message: string) => void,
): { roles: Role[]; order: number[] } {
  const { like } = settings;
  const path = raw.source.name;
  const names = nameColumns(raw, like, warn);
  const find = nameFinder(names);
  const refuse = (problem: string) => new SvmlabError('invalid-option', `${path}: ${problem}`);
  const search = (name: string) =>
    find(name) < 0 && /^\d+$/.test(name) && Number(name) <= names.length ? Number(name) - 1 : find(name);
  function locate(option: string, name: string): number {
    if (search(name) >= 0) return search(name);
    throw refuse(
      `${named(option)} names ${showValue(name)}, which is not a column. The columns are ${listNames(names)}.`,
    );
  }
  const kept = new Map(settings.keep?.map((name) => [locate('keep', name), name]));

  if (like?.columns) {
    const trained = [...like.columns.map(({ name }) => name), ...(like.names ?? [])];
    const match = nameFinder(names, trained);
    const order = like.columns.map(({ name }) => match(name));
    // Two trained names can loosely match one column, which then stands for neither.
    const owner = new Map(order.map((j, k) => [j, k]));
    const absent = like.columns
      .filter((_, k) => order[k] < 0 || owner.get(order[k]) !== k)
      .map(({ name }) => name);
    if (absent.length > 0) {
      const problem = `it lacks ${listNames(absent)}, which the model was trained on. Its columns are ${listNames(names)}.`;
      throw badFile(path, `${problem} Add or rename the column.`);
    }
    const { target: given = like.target?.name ?? false } = settings;
    const target = given === false ? -1 : like.target && match(given) < 0 ? search(given) : match(given);
    const lenient = new Set(settings.numeric?.map(search));
    const roles = names.map((name, j): Role => ({
      name,
      part: 'unused',
      wanted: true,
      lenient: lenient.has(j),
      keptAs: kept.get(j),
    }));
    if (target >= 0) {
      const type =
        like.target &&
        (like.target.type === 'number' ? 'numeric' : like.target.type === 'date' ? 'date' : 'categorical');
      roles[target] = {
        ...roles[target],
        part: 'target',
        type,
        reading: like.target?.reading,
        wanted: !!type,
      };
    }
    like.columns.forEach(
      (column, k) => (roles[order[k]] = { ...roles[order[k]], text: false, ...column, part: 'feature' }),
    );
    return { roles, order };
  }

  const [drop, categorical, numeric, text] = (['drop', 'categorical', 'numeric', 'text'] as const).map(
    (option) => new Set(settings[option]?.map((name) => locate(option, name))),
  );
  let target = typeof settings.target === 'string' ? locate('target', settings.target) : -1;
  if (settings.target === undefined) {
    const open = [...names.keys()].filter((j) => !drop.has(j) && !text.has(j) && !raw.index?.includes(j));
    target = open.findLast((j) => !holdsMessages(raw, j)) ?? open.at(-1) ?? -1;
    if (target >= 0 && (raw.source.format !== 'arff' || target !== open.at(-1)))
      warn(
        `The last column${target === open.at(-1) ? '' : ' that is not text'}, ${showValue(names[target])}, is taken as the target. Name another with ${named('target')}.`,
      );
  }
  const roles = names.map((name, j): Role => {
    const given = {
      target: j === target,
      drop: drop.has(j),
      categorical: categorical.has(j),
      numeric: numeric.has(j),
      text: text.has(j),
    };
    const clash = CLASHES.find((options) => options.every((option) => given[option]));
    if (clash)
      throw refuse(`${showValue(name)} is both ${named(clash[0])} and ${named(clash[1])}. Choose one.`);
    const chosen = categorical.has(j) || text.has(j) ? 'categorical' : numeric.has(j) ? 'numeric' : undefined;
    const part = j === target ? 'target' : drop.has(j) ? 'unused' : 'feature';
    return {
      name,
      part,
      type: chosen ?? raw.declared?.[j],
      text: chosen || raw.nominal?.includes(j) ? text.has(j) : undefined,
      wanted: !!chosen,
      lenient: numeric.has(j),
      keptAs: kept.get(j),
    };
  });
  return { roles, order: names.map((_, j) => j) };
}
