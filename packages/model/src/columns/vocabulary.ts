/** Learns which terms of a column of text become features, from the training rows alone. */
import { createRandom, SvmlabError, type Column } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { concatenate, range, sum, where } from '@svmlab/core/numerics';
import { whole } from '@svmlab/core/wording';
import type { EncoderTools, TrainingTable } from './encoder.js';
import { createLinks } from './links.js';
import { MOST_REMEMBERED, wordsIn, type TextColumn } from './text.js';
import { piecesOf } from './words.js';

type Texts = Column & { type: 'categorical' };

/** In the training rows of one column. A character gives up to three values, of 8 bytes in the matrix and again in the solver. */
const MOST_CHARACTERS = 100_000_000;
/** Of each kind of term. Terms first met after so many are too rare to be kept, and are not counted. */
const MOST_COUNTED = 2 ** 21;
/** Features of one column, and weights for them over all classes. */
const MOST = { features: 2 ** 18, weights: 2 ** 24 };
/**
 * Of the terms that are in one text only, a set with `few` terms keeps all, as it has little else, and one with `many`
 * keeps none. Between them the share falls slowly. At a sudden edge, a fold's scores would be on another scale than the
 * whole fit's, and the curves, thresholds and coverage that are set on them would be wrong.
 */
const TERMS = { few: 20_000, many: 60_000 };

/** Counts terms by their numbers. Term 0 is any that has none. */
function createCounter() {
  /** Three cells a term: the last text that had it from 1, how many texts did, and the weight of their rows. */
  let cells = new Float64Array(0);
  return {
    count(term: number, text: number, weight: number): void {
      const at = 3 * term;
      if (at >= cells.length) cells = concatenate(Float64Array, [cells, new Float64Array(at + 3)]);
      if (cells[at] === text + 1) return;
      cells[at] = text + 1;
      cells[at + 1]++;
      cells[at + 2] += weight;
    },
    /** Those that are in at least so many texts. */
    terms: (least: number) =>
      where(range(cells.length / 3), (term) => term > 0 && cells[3 * term + 1] >= least),
    isRare: (term: number) => cells[3 * term + 1] === 1,
    weightOf: (term: number) => cells[3 * term + 2],
  };
}

/** One kind of term, and the way from a term's number to its text. */
type Counted = ReturnType<typeof createCounter> & { spell(term: number): string };

/** Gives the two integers of each link. */
function sidesOf({ each }: ReturnType<typeof createLinks>): Int32Array[] {
  const sides = [new Int32Array(MOST_COUNTED + 1), new Int32Array(MOST_COUNTED + 1)];
  each((a, b, link) => {
    sides[0][link] = a;
    sides[1][link] = b;
  });
  return sides;
}

/** Words, pairs and pieces. */
function countTerms({ levels, reading }: Texts, weights: Float64Array): Counted[] {
  const [words, pairs, pieces] = Array.from({ length: 3 }, createCounter);
  const pairLinks = createLinks(MOST_COUNTED);
  const trie = createLinks(MOST_COUNTED);
  const numbers = new Map<string, number>();
  const piecesOfWords: number[][] = [];
  const texts = where(range(levels.length), (text) => weights[text] > 0);
  // A file may be sorted by class, and the last classes' words have to be met before counting stops.
  for (const text of createRandom(0).shuffle(texts)) {
    const weight = weights[text];
    let before = 0;
    for (const word of wordsIn(levels[text], reading)) {
      const known = numbers.get(word);
      const number = known ?? (numbers.size < MOST_COUNTED ? numbers.set(word, numbers.size + 1).size : 0);
      words.count(number, text, weight);
      if (before && number) pairs.count(pairLinks.add(before, number), text, weight);
      const own = piecesOfWords[number] ?? piecesOf(word, trie.add);
      if (number > 0 && number < MOST_REMEMBERED) piecesOfWords[number] = own;
      for (let k = 0; k < own.length; k++) pieces.count(own[k], text, weight);
      before = number;
    }
  }
  const spelled = ['', ...numbers.keys()];
  const [firsts, seconds] = sidesOf(pairLinks);
  const [parents, characters] = sidesOf(trie);
  const spell = (node: number): string =>
    node ? spell(parents[node]) + String.fromCodePoint(characters[node]) : '';
  return [
    { ...words, spell: (word) => spelled[word] },
    { ...pairs, spell: (pair) => `${spelled[firsts[pair]]} ${spelled[seconds[pair]]}` },
    { ...pieces, spell },
  ];
}

/** The commonest terms of each kind, sorted so that the order of the rows does not matter. Ties stay or go together. */
function keptTerms(kinds: readonly Counted[], most: number): { term: string; weight: number }[][] {
  const count = sum(kinds.map(({ terms }) => terms(1).length));
  const rareShare = Math.log(TERMS.many / count) / Math.log(TERMS.many / TERMS.few);
  const eligible = kinds.map(({ terms }) => terms(rareShare > 0 ? 1 : 2));
  const weights = kinds.map(({ weightOf }, k) => Float64Array.from(eligible[k], weightOf));
  const floor =
    concatenate(Float64Array, weights)
      .sort()
      .at(-1 - most) ?? 0;
  const random = createRandom(0);
  const [words, pairs, pieces] = kinds.map(({ spell, weightOf, isRare }, k) =>
    Array.from(
      where(eligible[k], (term) => weightOf(term) > floor),
      (term) => ({ term: spell(term), weight: weightOf(term), rare: isRare(term) }),
    )
      .sort((a, b) => (a.term < b.term ? -1 : 1))
      .filter(({ rare }) => !rare || random.next() < rareShare),
  );
  const kept = new Set(words.map(({ term }) => term));
  return [
    words,
    pairs.filter(({ term, rare }) => !rare || term.split(' ').every((word) => kept.has(word))),
    pieces,
  ];
}

function checkLength({ name, codes, levels }: Texts): void {
  const characters = codes.reduce((total, code) => total + (levels[code]?.length ?? 0), 0);
  if (characters <= MOST_CHARACTERS) return;
  throw new SvmlabError(
    'too-large',
    `Column ${showValue(name)} has ${whole(characters)} characters of text; the limit is ${whole(MOST_CHARACTERS)}. Take a part with ${named('rows')}, or shorten the texts.`,
  );
}

function mostFeatures({ y, task }: TrainingTable): number {
  const classes = task === 'classification' && y ? new Set(Array.from(y)).size : 1;
  return Math.min(MOST.features, Math.floor(MOST.weights / classes));
}

export const textTools: EncoderTools<TextColumn> = {
  fit(given, training) {
    const texts = given as Texts;
    const { name, codes, levels, reading } = texts;
    checkLength(texts);
    const weights = new Float64Array(levels.length + 1);
    codes.forEach((code, i) => (weights[code + 1] += training.weights?.[i] ?? 1));
    const [single, pairs, pieces] = keptTerms(countTerms(texts, weights.subarray(1)), mostFeatures(training));
    const words = [...single, ...pairs];
    // As if one more row had every term. Weights that sum to 1 still stand for many rows.
    const one = Math.min(1, sum(weights) / codes.length);
    const all = sum(weights) + one;
    const idf = Float32Array.from([...words, ...pieces], ({ weight }) => 1 + Math.log(all / (weight + one)));
    const [wordTerms, pieceTerms] = [words, pieces].map((kept) => kept.map(({ term }) => term));
    return {
      column: { type: 'text', name, words: wordTerms, pieces: pieceTerms, idf, ...(reading && { reading }) },
      treatments: new Array(idf.length).fill({ emphasis: 0, beyond: 'free' }),
    };
  },
  names: ({ name, words, pieces }) => [
    ...words.map((word) => `${name}: ${word}`),
    ...pieces.map((piece) => `${name}: [${piece}]`),
  ],
};
