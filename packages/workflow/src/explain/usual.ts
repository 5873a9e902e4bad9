/** What is usual in a column, and how a cell differs from it. */
import type { Column, Label } from '@svmlab/core';
import { labelCounts } from '@svmlab/core/tallies';
import { some } from '@svmlab/core/wording';
import { wordsIn } from '@svmlab/model/encoding';
import { plainValue, valueText } from './one-column.js';

/** What nine rows in ten have: a range of numbers or of dates, or the commonest categories, where null is a missing one. */
export type Usual =
  | { readonly low: number | string; readonly high: number | string }
  | { readonly levels: readonly (string | null)[] };

interface Cell {
  /** Null if it is missing, and ISO text for a date. */
  readonly value: Label | null;
  readonly text: string;
}

interface Habit {
  readonly usual: Usual;
  readonly text: string;
  /** Whether row i of a column like it has a usual cell. */
  holds(column: Column, i: number): boolean;
}

const USUAL_SHARE = 0.9;
const MOST_CHARACTERS = 60;

const levelText = (level: string | null) => {
  const characters = [...(level ?? 'missing').slice(0, 2 * MOST_CHARACTERS + 2)];
  return characters.slice(0, MOST_CHARACTERS).join('') + (characters.length > MOST_CHARACTERS ? '…' : '');
};

export function cellOf(column: Column, i: number): Cell {
  if ('codes' in column) {
    const value = column.levels[column.codes[i]] ?? null;
    return { value, text: levelText(value) };
  }
  const value = column.values[i];
  if (Number.isNaN(value)) return { value: null, text: 'missing' };
  return { value: plainValue(column, value), text: valueText(column, value) };
}

function commonLevels({ codes, levels: all }: Column & { type: 'categorical' }): Habit {
  const levels: (string | null)[] = [];
  let covered = 0;
  for (const [code, count] of [...labelCounts(codes)].sort((a, b) => b[1] - a[1])) {
    if (covered >= USUAL_SHARE * codes.length) break;
    levels.push(all[code as number] ?? null);
    covered += count;
  }
  const texts = levels.map(levelText);
  return {
    usual: { levels },
    text: texts.length === 2 ? texts.join(' or ') : some(texts, 3),
    holds: (column, i) => levels.includes(cellOf(column, i).value as string | null),
  };
}

/** Names the words of a text that none of these texts has. Undefined if it has no such word. */
export function strangeWords({ codes, levels, reading }: Column & { type: 'categorical' }) {
  const known = new Set([...new Set(codes)].flatMap((code) => wordsIn(levels[code], reading)));
  return (text: unknown) => {
    const strange = [...new Set(wordsIn(text, reading))].filter((word) => !known.has(word));
    return strange.length > 0
      ? some(
          strange.map((word) => `"${levelText(word)}"`),
          4,
        )
      : undefined;
  };
}

/** Undefined for a column with no value. */
export function habitOf(column: Column): Habit | undefined {
  if (column.type === 'categorical') return commonLevels(column);
  const sorted = column.values.filter((value) => !Number.isNaN(value)).sort();
  if (sorted.length === 0) return undefined;
  const cut = Math.floor((sorted.length * (1 - USUAL_SHARE)) / 2 + 1e-9);
  const low = sorted[cut];
  const high = sorted[sorted.length - 1 - cut];
  return {
    usual: { low: plainValue(column, low), high: plainValue(column, high) },
    text: [...new Set([low, high].map((end) => valueText(column, end)))].join(' to '),
    holds: (other, i) => other.type === column.type && other.values[i] >= low && other.values[i] <= high,
  };
}
