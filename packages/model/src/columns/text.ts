/**
 * A column of text is a feature for each word, pair of words and piece of a word that training kept: (1 + ln count) × idf.
 * The words and pairs are scaled to length 1, and so are the pieces.
 */
import type { Reading } from '@svmlab/core';
import { checkSize } from '@svmlab/core/checks';
import * as v from 'valibot';
import { reading } from '../schemas.js';
import type { Encoded, Encoder } from './encoder.js';
import { createLinks } from './links.js';
import { isMissing, unquoted } from './reading.js';
import { codePoints, piecesOf, wordsOf } from './words.js';

export interface TextColumn {
  readonly type: 'text';
  readonly name: string;
  /** The first features: words, and pairs with a space between. */
  readonly words: readonly string[];
  /** The other features. A space marks an end of the word. */
  readonly pieces: readonly string[];
  readonly idf: Float32Array;
  readonly reading?: Reading;
}

/** A missing cell has no words. */
export function wordsIn(cell: unknown, reading: Reading = {}): string[] {
  const text = unquoted(String(cell ?? '').trim());
  return isMissing(text, reading) ? [] : wordsOf(text);
}

/** Words whose features are kept at hand. */
export const MOST_REMEMBERED = 100_000;

/** Rows whose features are stored together. */
const BLOCK = 256;

function createLexicon({ words, pieces }: TextColumn) {
  const wordPlaces = new Map<string, number>();
  const [pairs, trie] = [createLinks(), createLinks()];
  // The feature of each link.
  const pairPlaces: number[] = [];
  const piecePlaces: number[] = [];
  const parts = words.map((term) => term.split(' '));
  parts.forEach(([word, second], j) => second || wordPlaces.set(word, j));
  parts.forEach((two, j) => {
    const [first, second] = two.map((word) => wordPlaces.get(word));
    if (first! >= 0 && second! >= 0) pairPlaces[pairs.add(first!, second!)] = j;
  });
  pieces.forEach((piece, j) => {
    piecePlaces[codePoints(piece).reduce((node, next) => trie.add(node, next), 0)] = words.length + j;
  });

  const remembered = new Map<string, number[]>();
  /** The word's own feature, and then those of its pieces. A term that is none has −1. */
  function ofWord(word: string): number[] {
    let places = remembered.get(word);
    if (places) return places;
    if (remembered.size === MOST_REMEMBERED) remembered.clear();
    places = [
      wordPlaces.get(word) ?? -1,
      ...piecesOf(word, trie.find).map((node) => piecePlaces[node] ?? -1),
    ];
    // A copy, since a part of a string keeps the whole of it alive.
    remembered.set([...word].join(''), places);
    return places;
  }
  /** By the two words' own features. */
  const ofPair = (first: number, second: number) => pairPlaces[pairs.find(first, second)] ?? -1;

  const counts = new Int32Array(words.length + pieces.length);
  const found = new Int32Array(counts.length);
  let size = 0;
  /** The features of some words, with their counts until the next call. */
  function tally(text: readonly string[]) {
    while (size > 0) counts[found[--size]] = 0;
    const add = (j: number) => j >= 0 && counts[j]++ === 0 && (found[size++] = j);
    for (let t = 0, before = 0; t < text.length; t++) {
      const places = ofWord(text[t]);
      for (let k = 0; k < places.length; k++) add(places[k]);
      if (t > 0) add(ofPair(before, places[0]));
      before = places[0];
    }
    return { found: found.subarray(0, size).sort(), counts };
  }
  return { ofWord, ofPair, tally };
}

const lexicons = new WeakMap<TextColumn, ReturnType<typeof createLexicon>>();

export const lexiconOf = (column: TextColumn) =>
  lexicons.get(column) ?? lexicons.set(column, createLexicon(column)).get(column)!;

function encodeTexts(column: TextColumn, texts: readonly string[]): Encoded {
  const rows = texts.length;
  const { idf, words } = column;
  const { tally } = lexiconOf(column);
  const blocks: [Int32Array, Float32Array][] = [];
  const ends = new Int32Array(rows);
  const places: number[] = [];
  const values: number[] = [];
  let [stored, unknown, end] = [0, 0, 0];
  for (let i = 0; i < rows; i++) {
    const text = wordsIn(texts[i], column.reading);
    const { found, counts } = tally(text);
    if (text.length > 0 && !found.some((j) => /[^ -/:-@[-`{-~]/.test(words[j] ?? ''))) unknown++;
    const squares = [0, 0];
    for (let k = 0; k < found.length; k++) {
      const j = (places[end + k] = found[k]);
      const size = (values[end + k] = (counts[j] > 1 ? 1 + Math.log(counts[j]) : 1) * idf[j]);
      squares[j < words.length ? 0 : 1] += size * size;
    }
    const lengths = squares.map(Math.sqrt);
    for (let k = 0; k < found.length; k++) values[end++] /= lengths[found[k] < words.length ? 0 : 1];
    ends[i] = end;
    if ((i + 1) % BLOCK > 0 && i + 1 < rows) continue;
    // Float32 halves the room, and hides the last digit of a runtime's logarithm.
    blocks.push([new Int32Array(places.slice(0, end)), new Float32Array(values.slice(0, end))]);
    checkSize('values', (stored += end));
    end = 0;
  }
  return {
    stored,
    unknown,
    write(i, put) {
      const [places, values] = blocks[Math.floor(i / BLOCK)];
      for (let k = i % BLOCK && ends[i - 1]; k < ends[i]; k++) put(places[k], values[k]);
    },
  };
}

/** A search scores the same rows with every cell, and a command warns of the rows that it then predicts. */
const lastEncoded = new WeakMap<TextColumn, { texts: readonly string[]; encoded: Encoded }>();
const MOST_KEPT = 2 ** 22;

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
      ({ words, pieces, idf }) => idf.length === words.length + pieces.length && idf.every((x) => x > 0),
      'Expected a positive idf for each term',
    ),
  ),
  width: ({ idf }) => idf.length,
  encode(column, { rows, at }) {
    const texts = Array.from({ length: rows }, (_, i) => String(at(i) ?? ''));
    const last = lastEncoded.get(column);
    if (last?.texts.length === rows && last.texts.every((text, i) => text === texts[i])) return last.encoded;
    const encoded = encodeTexts(column, texts);
    if (encoded.stored <= MOST_KEPT) lastEncoded.set(column, { texts, encoded });
    return encoded;
  },
};
