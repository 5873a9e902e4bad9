/** Turns raw cells into typed columns, each with the way that it was read. */
import type { Column, Reading } from '@svmlab/core';
import { extent, MOST_NUMBERED_CLASSES } from '@svmlab/core/tallies';
import type { Settings } from '../options.js';
import { toCategories } from './categories.js';
import type { RawTable } from './cells.js';
import { toConventions, toMarks, type Marks } from './conventions.js';
import { draftColumn, type Draft } from './draft.js';
import { settle, valuesOf, type Convention, type Quantity } from './quantity.js';
import type { Role } from './roles.js';
import { createTally } from './tally.js';

export interface TypedColumn extends Pick<Draft, 'booleans' | 'missingWords' | 'warnings'> {
  readonly column: Column;
  readonly present: number;
  readonly distinct: number;
  /** Of a target with a few different numbers: each way in which they were written. */
  readonly spellings?: readonly string[];
}

function readingOf(
  quantity: Quantity,
  convention: Convention | undefined,
  values: Float64Array,
  trained?: Reading,
): Reading {
  const { type, unit, dotted } = quantity;
  const sizes =
    unit === '%' ? extent(values.filter(Number.isFinite)).map(Math.abs).filter(Number.isFinite) : undefined;
  return {
    ...toMarks({ [type]: convention }),
    ...(type === 'numeric' && convention === 1 && dotted && { grouped: true }),
    ...(unit && { unit }),
    ...(sizes && { largest: trained?.largest ?? Math.max(0, ...sizes) }),
  };
}

export function typeColumns(
  raw: RawTable,
  roles: readonly Role[],
  settings: Settings,
): { columns: TypedColumn[]; marks: Marks } {
  const drafts = roles.map((role, j) => draftColumn(raw, role, j, settings));
  function agreed(type: Quantity['type']): Convention | undefined {
    const proven = new Set(
      drafts.flatMap(({ content }) => (content.type === type ? (content.proven ?? []) : [])),
    );
    return proven.size === 1 ? [...proven][0] : undefined;
  }
  const file = { numeric: agreed('numeric'), date: agreed('date') };
  const common = toConventions(settings.like);
  const used = { ...file };
  const conventions = drafts.map(({ content, fault }, j) => {
    if (content.type === 'categorical') return undefined;
    const { type, ambiguous, proven } = content;
    if (ambiguous === undefined) return proven;
    const { reading } = roles[j];
    const own = toConventions(reading)[type];
    // Where the training data's columns disagreed, one says nothing of another.
    const standsAlone = own !== undefined && common[type] === undefined;
    const hints = {
      training: own ?? common[type],
      grouped: reading?.grouped,
      separator: raw.source.separator,
    };
    return (used[type] = settle(content, { ...hints, file: standsAlone ? undefined : file[type] }, fault));
  });

  const missing = settings.missing ?? settings.like?.missing;
  const listed = missing && { missing: [...missing] };
  const tally = createTally(raw.cells.rows);
  const columns = drafts.map(({ content, ...draft }, j): TypedColumn => {
    const { name, part, reading: trained } = roles[j];
    if (content.type === 'categorical') {
      const { type, codes, levels, text, present, distinct } = content;
      return {
        ...draft,
        column: { name, type, codes, levels, ...(text && { text }), reading: { ...listed } },
        present,
        distinct,
      };
    }
    const { type } = content;
    const values = valuesOf(content, conventions[j] ?? 0);
    const reading = { ...readingOf(content, conventions[j] ?? used[type], values, trained), ...listed };
    const counts = tally(values);
    const mayBeClasses =
      part === 'target' && type === 'numeric' && !reading.grouped && counts.distinct <= MOST_NUMBERED_CLASSES;
    const spellings = mayBeClasses ? toCategories(content.entries).levels : undefined;
    return { ...draft, column: { name, type, values, reading }, ...counts, spellings };
  });
  return { columns, marks: toMarks(used) };
}
