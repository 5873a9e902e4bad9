/** Tells a column of sentences from one of names, codes or categories. */
import { sum } from '@svmlab/core/numerics';
import type { RawTable } from './cells.js';
import { findEntries, someEntries, type Entries } from './entries.js';

/** With no more different cells than this, each often repeated, even sentences are categories, as a survey's answers are. */
const MOST_ANSWERS = 50;
/** In the mean cell: words in lower case, which names lack, or else words of any case. */
const LEAST_WORDS = { lower: 2.5, any: 6 };
/** Letters to a word, in the scripts that have no spaces. A name in them is then a word or two. */
const UNSPACED = [
  { letters: /[\p{sc=Han}\p{sc=Hiragana}]/gu, size: 3 },
  { letters: /[\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/gu, size: 8 },
];
/** Letters between spaces, with a little punctuation around them. An address, a path or a code is none. */
const WORD = /^[\p{P}\p{S}]{0,3}(\p{L}[\p{L}\p{M}'’\u200c-]*)[\p{P}\p{S}]*$/u;
const LOOKED_AT = { cells: 200, characters: 300 };

function countWords(text: string): typeof LEAST_WORDS {
  let rest = text.slice(0, LOOKED_AT.characters);
  let lower = 0;
  for (const { letters, size } of UNSPACED) rest = rest.replace(letters, () => ((lower += 1 / size), ' '));
  let any = lower;
  for (const part of rest.split(/\s+/)) {
    const word = WORD.exec(part)?.[1];
    if (!word) continue;
    any++;
    // Where a script has no cases, only its length tells a sentence from a name.
    lower += /^\p{Ll}/u.test(word) ? 1 : /^\p{Lo}/u.test(word) ? 0.65 : 0;
  }
  return { lower, any };
}

export function readsAsSentences(cells: readonly string[]): boolean {
  const counts = cells.map(countWords);
  // One long cell among names does not make them text.
  const mean = (kind: keyof typeof LEAST_WORDS) =>
    sum(counts.map((count) => Math.min(count[kind], 4 * LEAST_WORDS[kind]))) / counts.length;
  return mean('lower') >= LEAST_WORDS.lower || mean('any') >= LEAST_WORDS.any;
}

export function holdsSentences(entries: Entries): boolean {
  const { count } = entries.column.words;
  const [worded, numbers] = [entries.sizes.subarray(0, count), entries.sizes.subarray(count)].map(sum);
  if (numbers > worded || count <= Math.min(MOST_ANSWERS, Math.max(2, worded / 2))) return false;
  return readsAsSentences(someEntries(entries, LOOKED_AT.cells).map(({ cell }) => String(cell)));
}

/** Sentences of which most differ, and which are therefore no classes. */
export function holdsMessages({ cells }: RawTable, j: number): boolean {
  const column = cells.column(j);
  return 2 * column.words.count > cells.rows && holdsSentences(findEntries(column, (word) => word, []));
}
