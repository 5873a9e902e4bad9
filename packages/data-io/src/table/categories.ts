/** A column as categories. */
import { foldWord, normalised } from '@svmlab/model/spelling';
import { cellAt, EMPTY, LONG, WORD, type CellColumn } from './cells.js';
import type { Entries } from './entries.js';

/** Each level becomes a feature. */
export const MOST_LEVELS = 1000;

export interface Categories {
  readonly type: 'categorical';
  readonly codes: Int32Array;
  /** Empty if they were only counted. */
  readonly levels: readonly string[];
  readonly text?: true;
  readonly present: number;
  readonly distinct: number;
}

interface Levelling {
  /** Gives the spelling that a word is to have. */
  readonly spell?: (word: string) => string;
  /** With far too many to learn from, the levels need only be counted. */
  readonly mayOnlyCount?: boolean;
}

const UNSEEN = -2;

/** Asks for the code of each different word or number once, in the order in which they first come. */
function codeRows(column: CellColumn, ofWord: (word: number) => number, ofRow: (i: number) => number) {
  const { forms, values, words, codes: wordCodes } = column;
  const knownWords = new Int32Array(words.count).fill(UNSEEN);
  const knownNumbers: Map<number, number>[] = [];
  const codes = new Int32Array(forms.length);
  let present = 0;
  for (let i = 0; i < forms.length; i++) {
    const form = forms[i];
    let code = -1;
    if (form === WORD) {
      code = knownWords[wordCodes[i]];
      if (code === UNSEEN) code = knownWords[wordCodes[i]] = ofWord(wordCodes[i]);
    } else if (form !== EMPTY) {
      const known = (knownNumbers[form] ??= new Map());
      code = known.get(values[i]) ?? known.set(values[i], ofRow(i)).get(values[i])!;
    }
    codes[i] = code;
    present += ~code >>> 31;
  }
  return { codes, present };
}

/** The same for a column in which every cell is a word. Often their codes will do as they are. */
function codeWords({ column, sizes }: Entries, ofWord: (word: number) => number) {
  const { forms, words } = column;
  const known = new Int32Array(words.count);
  let same = true;
  let present = 0;
  for (let word = 0; word < known.length; word++) {
    known[word] = ofWord(word);
    same &&= known[word] === word;
    if (known[word] >= 0) present += sizes[word];
  }
  const given = column.codes.subarray(0, forms.length);
  if (same) return { codes: given, present };
  const codes = new Int32Array(given.length);
  for (let i = 0; i < codes.length; i++) codes[i] = known[given[i]];
  return { codes, present };
}

export function toCategories(entries: Entries, { spell, mayOnlyCount }: Levelling = {}): Categories {
  const { column } = entries;
  const onlyCounts = mayOnlyCount && column.words.count > 20 * MOST_LEVELS;
  const places = new Map<string, number>();
  const levels: string[] = [];
  let distinct = 0;
  function codeOf(cell: unknown): number {
    if (cell === null) return -1;
    if (onlyCounts) return distinct++;
    const level = spell ? spell(String(cell)) : String(cell);
    // An accent may be stored in its letter or after it. The two look the same, so they are one level.
    const composed = spell ? level : normalised(level);
    if (!places.has(composed)) {
      places.set(composed, distinct++);
      levels.push(level);
    }
    return places.get(composed)!;
  }

  // Where words are only counted, one that is not repeated is not even looked at.
  const ofWord = (word: number) =>
    onlyCounts && entries.sizes[word] === 1 ? distinct++ : codeOf(entries.cell(word));
  const ofRow = (i: number) => codeOf(column.forms[i] === LONG ? column.values[i] : cellAt(column, i));
  const allWords = column.values.length === 0 && !column.forms.includes(EMPTY);
  const coded = allWords ? codeWords(entries, ofWord) : codeRows(column, ofWord, ofRow);
  return { type: 'categorical', ...coded, levels, distinct };
}

/** Two levels that differ only in case or the like, which are often one thing typed two ways. */
export function findTwins(levels: readonly string[]): [string, string] | undefined {
  const seen = new Map<string, string>();
  for (const level of levels) {
    const twin = seen.get(foldWord(level));
    if (twin !== undefined) return [twin, level];
    seen.set(foldWord(level), level);
  }
  return undefined;
}
