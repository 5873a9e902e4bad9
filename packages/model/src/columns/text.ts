/**
 * A column of text is a feature for each word, pair of words and piece of a word that training kept: (1 + ln count) × idf.
 * The words and pairs are scaled to length 1, and so are the pieces. Terms that are not kept count towards that length,
 * so a text of strange words has small features, and scores near the intercepts.
 */
import type { Reading } from '@svmlab/core';
import * as v from 'valibot';
import { reading } from '../schemas.js';
import type { Encoder } from './encoder.js';
import { isMissing, unquoted } from './reading.js';
import { piecesOf, wordsOf } from './words.js';

export interface TextColumn {
  readonly type: 'text';
  readonly name: string;
  /** The first features: words, and pairs with a space between. */
  readonly words: readonly string[];
  /** The other features. A space marks an end of the word. */
  readonly pieces: readonly string[];
  /** For each feature, and last for any term that is none. */
  readonly idf: Float32Array;
  readonly reading?: Reading;
}

/** A missing cell has no words. */
export function wordsIn(cell: unknown, reading: Reading = {}): string[] {
  const text = unquoted(String(cell ?? '').trim());
  return isMissing(text, reading) ? [] : wordsOf(text);
}

/** Words whose features are kept at hand. */
const MOST_REMEMBERED = 100_000;

/** The word's own feature, and then those of its pieces. A term that is none has −1. */
type Lookup = (word: string) => number[];

function createLexicon({ words, pieces }: TextColumn) {
  const wordPlaces = new Map(words.map((word, j) => [word, j]));
  const piecePlaces = new Map(pieces.map((piece, j) => [piece, words.length + j]));
  const remembered = new Map<string, number[]>();
  const ofWord: Lookup = (word) => {
    let places = remembered.get(word);
    if (!places) {
      if (remembered.size === MOST_REMEMBERED) remembered.clear();
      places = [wordPlaces.get(word) ?? -1, ...piecesOf(word).map((piece) => piecePlaces.get(piece) ?? -1)];
      // A copy, since a part of a string keeps the whole of it alive.
      remembered.set([...word].join(''), places);
    }
    return places;
  };
  const ofPair = (first: string, second: string) => wordPlaces.get(`${first} ${second}`) ?? -1;

  const counts = new Int32Array(words.length + pieces.length);
  const found = new Int32Array(counts.length);
  /** The features in some words, with their counts until the next call, and how many words or pairs and pieces are none. */
  let size = 0;
  function tally(text: readonly string[]) {
    while (size > 0) counts[found[--size]] = 0;
    const strange = [0, 0];
    function add(j: number, part: number): void {
      if (j < 0) strange[part]++;
      else if (counts[j]++ === 0) found[size++] = j;
    }
    for (let t = 0; t < text.length; t++) {
      const places = ofWord(text[t]);
      for (let k = 0; k < places.length; k++) add(places[k], k && 1);
      if (t > 0) add(ofPair(text[t - 1], text[t]), 0);
    }
    return { found: found.subarray(0, size), counts, strange };
  }
  return { ofWord, ofPair, tally };
}

const lexicons = new WeakMap<TextColumn, ReturnType<typeof createLexicon>>();

export const lexiconOf = (column: TextColumn) =>
  lexicons.get(column) ?? lexicons.set(column, createLexicon(column)).get(column)!;

const terms = v.array(v.string());

export const textEncoder: Encoder<TextColumn> = {
  schema: v.pipe(
    v.strictObject({
      type: v.literal('text'),
      name: v.string(),
      words: terms,
      pieces: terms,
      idf: v.instance(Float32Array),
      reading,
    }),
    v.check(
      ({ words, pieces, idf }) => idf.length === words.length + pieces.length + 1 && idf.every((x) => x > 0),
      'Expected a positive idf for each term',
    ),
  ),
  width: ({ idf }) => idf.length - 1,
  encode(column, { rows, at }) {
    const { idf, words } = column;
    const { tally } = lexiconOf(column);
    const tallyRow = (i: number) => tally(wordsIn(at(i), column.reading));
    let stored = 0;
    let unknown = 0;
    for (let i = 0; i < rows; i++) {
      const text = wordsIn(at(i), column.reading);
      const { found } = tally(text);
      stored += found.length;
      if (text.length > 0 && !found.some((j) => /[^ -/:-@[-`{-~]/.test(words[j] ?? ''))) unknown++;
    }
    return {
      stored,
      unknown,
      write(i, put) {
        const { found, counts, strange } = tallyRow(i);
        const size = (j: number) => (counts[j] > 1 ? 1 + Math.log(counts[j]) : 1) * idf[j];
        const squares = strange.map((count) => count * idf.at(-1)! ** 2);
        for (const j of found.sort()) squares[j < words.length ? 0 : 1] += size(j) ** 2;
        const lengths = squares.map(Math.sqrt);
        // Rounding lets a matrix of text take less room, and hides the last digit of a runtime's logarithm.
        for (const j of found) put(j, Math.fround(size(j) / lengths[j < words.length ? 0 : 1]));
      },
    };
  },
};
