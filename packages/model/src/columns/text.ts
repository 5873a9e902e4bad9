/**
 * A column of text is a feature for each word, pair of words and piece of a word that training kept: (1 + ln count) × idf.
 * The words and pairs are scaled to length 1, and so are the pieces.
 */
import type { Reading } from '@svmlab/core';
import { checkSize, invalidData, showValue } from '@svmlab/core/checks';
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

/** Values that are stored together, as their number is not known ahead. */
const BLOCK = 2 ** 20;

function createLexicon({ words, pieces }: TextColumn) {
  const wordPlaces = new Map<string, number>();
  const pairs = createLinks();
  const trie = createLinks();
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

/** Writes the TF-IDF of some features, scaled to length 1. Float32 hides the last digit of a runtime's logarithm. */
function weigh(
  features: Int32Array,
  counts: Int32Array,
  idf: Float32Array,
  values: Float32Array,
  at: number,
): void {
  const sizeOf = (j: number) => (counts[j] > 1 ? 1 + Math.log(counts[j]) : 1) * idf[j];
  let squares = 0;
  for (let k = 0; k < features.length; k++) squares += sizeOf(features[k]) ** 2;
  const length = Math.sqrt(squares);
  for (let k = 0; k < features.length; k++) values[at + k] = sizeOf(features[k]) / length;
}

function encodeTexts(column: TextColumn, texts: readonly string[]): Encoded {
  const { idf, words, pieces } = column;
  const { tally } = lexiconOf(column);
  // A long piece stands for a word that is misspelt, or that a script such as Thai runs together with others.
  const isWord = (j: number) =>
    j < words.length ? /[^ -/:-@[-`{-~]/.test(words[j]) : pieces[j - words.length].length > 4;
  let block = { places: new Int32Array(), values: new Float32Array() };
  let stored = 0;
  let unknown = 0;
  let end = 0;
  const rows = texts.map((cell) => {
    const text = wordsIn(cell, column.reading);
    const { found, counts } = tally(text);
    if (text.length > 0 && !found.some(isWord)) unknown++;
    if (end + found.length > block.places.length) {
      checkSize('values', stored);
      const room = found.length + Math.min(stored, BLOCK);
      block = { places: new Int32Array(room), values: new Float32Array(room) };
      end = 0;
    }
    let cut = 0;
    while (found[cut] < words.length) cut++;
    block.places.set(found, end);
    weigh(found.subarray(0, cut), counts, idf, block.values, end);
    weigh(found.subarray(cut), counts, idf, block.values, end + cut);
    stored += found.length;
    return { block, from: end, to: (end += found.length) };
  });
  return {
    stored,
    unknown,
    write(i, put) {
      const { block, from, to } = rows[i];
      for (let k = from; k < to; k++) put(block.places[k], block.values[k]);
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
    const texts = Array.from({ length: rows }, (_, i) => {
      const text = String(at(i) ?? '');
      // Such as a form's field in place of its value, or a promise.
      if (!text.startsWith('[object ') || typeof at(i) === 'string') return text;
      throw invalidData(`x[${i}], column ${showValue(column.name)} is ${text}. Give its text.`);
    });
    const last = lastEncoded.get(column);
    if (last?.texts.length === rows && last.texts.every((text, i) => text === texts[i])) return last.encoded;
    const encoded = encodeTexts(column, texts);
    if (encoded.stored <= MOST_KEPT) lastEncoded.set(column, { texts, encoded });
    return encoded;
  },
};
