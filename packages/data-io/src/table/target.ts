/** A table's target column as labels, and the task that they suggest. */
import type { Label } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { areFewClasses } from '@svmlab/core/tallies';
import { counted } from '@svmlab/core/wording';
import { speller } from '@svmlab/model/spelling';
import type { Layout, Source } from '../source.js';
import type { TypedColumn } from './columns.js';
import { MOST_LISTED_CLASSES } from './label-type.js';

interface Target extends Pick<Source, 'task' | 'taskReason'> {
  /** Undefined or NaN where it is missing. */
  readonly labels: Float64Array | (Label | undefined)[];
  readonly layout: NonNullable<Layout['target']>;
}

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
    const stem = classes.find((label) => unknown[0].startsWith(label));
    const remedy = stem
      ? ` The classes include ${showValue(stem)}; ${named('labelSuffix')} takes off an ending.`
      : '';
    warn(
      `It has ${counted(unknown.length, 'label')} that the training data lacks, such as ${showValue(unknown[0])}, and no model can ` +
        `predict those.${remedy}`,
    );
  }
  return aligned;
}

/** The labels, such as +1 and 2.0, that a number would not print as. One that is written in two ways is left out. */
function typedLabels(spellings: readonly string[], name: string, warn: (message: string) => void): string[] {
  const plain = spellings.filter((text) => /^[-+]?\d+(\.\d+)?$/.test(text));
  const twinOf = (text: string) => plain.find((other) => other !== text && +other === +text);
  const merged = plain.find((text) => +text % 1 !== 0 && twinOf(text));
  if (merged)
    warn(
      `Its labels ${merged} and ${twinOf(merged)} count as one number. If they are two classes, use ${named('categorical', [name])}.`,
    );
  return plain.filter((text) => text !== String(+text) && !twinOf(text)).sort();
}

/** The mark between tags, if many classes are only mixtures of fewer words, some of which also stand alone. */
function tagSeparator(levels: readonly string[]): string | undefined {
  return ['|', ';', ','].find((mark) => {
    const lists = levels.map((level) => level.split(mark).map((tag) => tag.trim()));
    const alone = new Set(lists.filter(({ length }) => length === 1).flat());
    const mixed = lists.filter(({ length }) => length > 1).flat();
    return new Set(lists.flat()).size < levels.length && mixed.some((tag) => alone.has(tag));
  });
}

export function toTarget(
  { column, distinct, present, booleans, spellings = [] }: TypedColumn,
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
    const mark = !like && type === 'text' && tagSeparator(levels);
    if (mark)
      warn(
        `${shown} looks like lists of tags, but each list is taken as one class. Split them with ${named('labelSeparator', mark)}.`,
      );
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
  const typed = typedLabels(spellings, name, warn);
  return {
    labels,
    layout: { name, type: 'number', reading, ...(typed.length > 0 && { spellings: typed }) },
    task: whole && few ? 'classification' : 'regression',
    taskReason: `${shown} holds ${whole ? `${few ? 'only ' : ''}${counted(distinct, 'different whole number')}` : 'fractional numbers'}`,
  };
}
