/** A table's target column as labels, and the task that they suggest. */
import type { Column, Label } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { areFewClasses, MOST_NUMBERED_CLASSES } from '@svmlab/core/tallies';
import { counted } from '@svmlab/core/wording';
import { speller } from '@svmlab/model/spelling';
import type { Layout, Source } from '../source.js';
import { toCategories } from './categories.js';
import type { Cell } from './cells.js';
import { someEntries, type Entries } from './entries.js';

/** No classifier takes more, so a longer list would serve nothing. */
const MOST_LISTED_CLASSES = 1000;

interface Target extends Pick<Source, 'task' | 'taskReason'> {
  /** Undefined or NaN where it is missing. */
  readonly labels: Float64Array | (Label | undefined)[];
  readonly layout: NonNullable<Layout['target']>;
}

/** Codes such as 007 and 1e3, which would not come back from a number as they went in. */
const isCode = (text: string) =>
  /^-?0\d+$|^\d+e\d+$/i.test(text) || (/^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text)));

/** The type of a target, where its labels settle that. In a `typed` format, "1" is text and 1 is a number. */
export function labelType(entries: Entries, declared: Column['type'] | undefined, typed: boolean) {
  const cells = someEntries(entries).map(({ cell }) => cell);
  const isFew = (most: number) => {
    const { distinct, codes } = toCategories(entries, { mayOnlyCount: true });
    return distinct <= MOST_NUMBERED_CLASSES || distinct <= Math.min(most, codes.length / 2);
  };
  if (declared === 'categorical' && cells.every(Number.isInteger) && isFew(0)) return 'numeric';
  if (declared || !cells.every((cell) => typeof cell === 'string' && /^-?\d+(e\d+)?$/i.test(cell)))
    return declared;
  const hasCodes = (cells as string[]).some(isCode);
  return (hasCodes || typed) && isFew(hasCodes ? MOST_LISTED_CLASSES : 0) ? 'categorical' : undefined;
}

const REGIONS = /^(EU|EUR|EUW|EMEA|APAC|APJ|LATAM|MENA|MEA|ANZ|ASIA|AF|AS|OC|OCE|SA|SEA|ROW)$/;

/** Among these labels, NA is more likely North America than a missing value. */
export const namesRegions = (labels: readonly Cell[]) =>
  labels.every((label) => /^[A-Z]{2,5}$/.test(String(label))) &&
  labels.some((label) => REGIONS.test(String(label)));

/** Spells a later file's labels as the training classes, where only letter case or a final dot differs. */
function alignLevels(
  levels: readonly string[],
  classes: readonly string[],
  warn: (message: string) => void,
): string[] {
  const known = new Set(classes);
  const aligned = levels.map(speller(classes));
  const changed = levels.findIndex((level, c) => level !== aligned[c]);
  if (changed >= 0) {
    const dotted = levels[changed].endsWith('.');
    warn(
      `Its labels ${dotted ? 'end in a dot' : 'are spelled another way'}, so ${showValue(levels[changed])} is read as the ` +
        `training class ${showValue(aligned[changed])}.${dotted ? " Say so with `labelSuffix: '.'` to silence this." : ''}`,
    );
  }
  const unknown = aligned.filter((level) => !known.has(level));
  if (unknown.length > 0) {
    warn(
      `It has ${counted(unknown.length, 'label')} that the training data lacks, such as ${showValue(unknown[0])}, and no model can ` +
        `predict those. The classes include ${showValue(classes[0])}; ${named('labelSuffix')} takes off an ending.`,
    );
  }
  return aligned;
}

export function toTarget(
  column: Column,
  { distinct, present, booleans }: { distinct: number; present: number; booleans: boolean },
  like: Layout['target'],
  warn: (message: string) => void,
): Target {
  const { name, reading } = column;
  const shown = showValue(name);
  if (column.type === 'categorical') {
    const type = (like ? like.type === 'boolean' : booleans) ? 'boolean' : 'text';
    const known = type === 'boolean' ? ['false', 'true'] : like?.classes;
    const levels = known ? alignLevels(column.levels, known, warn) : column.levels;
    const labels = levels.map((level) =>
      type === 'boolean' && known!.includes(level) ? level === 'true' : level,
    );
    const listed = type === 'text' && distinct <= MOST_LISTED_CLASSES;
    const { codes } = column;
    const y = new Array<Label | undefined>(codes.length);
    for (let i = 0; i < codes.length; i++) y[i] = codes[i] < 0 ? undefined : labels[codes[i]];
    return {
      labels: y,
      layout: { name, type, ...(listed && { classes: [...new Set(levels)].sort() }) },
      task: 'classification',
      taskReason: `${shown} holds ${type === 'text' ? 'text' : 'true and false'}, with ${counted(distinct, 'different value')}`,
    };
  }
  const labels = column.values;
  if (column.type === 'date')
    return {
      labels,
      layout: { name, type: 'date', reading },
      task: 'regression',
      taskReason: `${shown} holds dates`,
    };
  const whole = labels.every((value) => Number.isInteger(value) || Number.isNaN(value));
  const few = areFewClasses(distinct, present);
  return {
    labels,
    layout: { name, type: 'number', reading },
    task: whole && few ? 'classification' : 'regression',
    taskReason: `${shown} holds ${whole ? `${few ? 'only ' : ''}${counted(distinct, 'different whole number')}` : 'fractional numbers'}`,
  };
}
