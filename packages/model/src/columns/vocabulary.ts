/** Learns which terms of a column of text become features, from the training rows alone. */
import { createRandom, SvmlabError, type Column } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { range, sum } from '@svmlab/core/numerics';
import { whole } from '@svmlab/core/wording';
import type { EncoderTools, TrainingTable } from './encoder.js';
import { wordsIn, type TextColumn } from './text.js';
import { piecesOf } from './words.js';

/** In the training rows of one column. A character gives up to three values, of 8 bytes in the matrix and again in the solver. */
const MOST_CHARACTERS = 100_000_000;
/** Of words and pairs, and of pieces. Terms first met after so many are too rare to be kept, and are not counted. */
const MOST_COUNTED = 1_000_000;
/** Features of one column, and weights for them over all classes. */
const MOST = { features: 2 ** 18, weights: 2 ** 24 };
/** Up to this many terms all are kept, as a small set has little else. Past it, a term has to be in two texts. */
const FEW_TERMS = 20_000;

function createCounter() {
  const places = new Map<string, number>();
  /** The weight of the rows that have each term, the last text that had it, and whether an earlier one did. */
  const weights: number[] = [];
  const lastTexts: number[] = [];
  const repeats: boolean[] = [];
  return {
    placeOf(term: string): number {
      const known = places.get(term);
      if (known !== undefined || places.size === MOST_COUNTED) return known ?? -1;
      places.set(term, places.size);
      lastTexts.push(-1);
      repeats.push(false);
      return weights.push(0) - 1;
    },
    count(place: number, text: number, weight: number): void {
      if (place < 0 || lastTexts[place] === text) return;
      repeats[place] = lastTexts[place] >= 0;
      lastTexts[place] = text;
      weights[place] += weight;
    },
    terms: () => [...places.keys()],
    weights,
    repeats,
  };
}

type Counter = ReturnType<typeof createCounter>;

function countTerms({ levels, reading }: Column & { type: 'categorical' }, weights: Float64Array): Counter[] {
  const [words, pieces] = [createCounter(), createCounter()];
  const piecesOfWords: number[][] = [];
  const texts = range(levels.length).filter((text) => weights[text] > 0);
  // A file may be sorted by class, and the last classes' words have to be met before counting stops.
  for (const text of createRandom(0).shuffle(texts)) {
    const weight = weights[text];
    let before;
    for (const word of wordsIn(levels[text], reading)) {
      const place = words.placeOf(word);
      words.count(place, text, weight);
      if (before) words.count(words.placeOf(`${before} ${word}`), text, weight);
      const own = piecesOfWords[place] ?? piecesOf(word).map(pieces.placeOf);
      // Only a word that comes again is worth the room.
      if (words.repeats[place]) piecesOfWords[place] = own;
      for (let k = 0; k < own.length; k++) pieces.count(own[k], text, weight);
      before = word;
    }
  }
  return [words, pieces];
}

/** The commonest terms of each counter, in the order of the alphabet. Terms that are as common stay or go together. */
function keptTerms(counters: readonly Counter[], most: number): { term: string; weight: number }[][] {
  const isSmall = sum(counters.map(({ weights }) => weights.length)) <= FEW_TERMS;
  const eligible = counters.map(({ terms, weights, repeats }) =>
    terms().flatMap((term, place) => (isSmall || repeats[place] ? { term, weight: weights[place] } : [])),
  );
  const floor =
    Float64Array.from(eligible.flat(), ({ weight }) => weight)
      .sort()
      .at(-1 - most) ?? 0;
  return eligible.map((terms) =>
    terms.filter(({ weight }) => weight > floor).sort((a, b) => (a.term < b.term ? -1 : 1)),
  );
}

function checkLength({ name, codes, levels }: Column & { type: 'categorical' }): void {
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
    const texts = given as Column & { type: 'categorical' };
    const { name, codes, levels, reading } = texts;
    checkLength(texts);
    const weights = new Float64Array(levels.length + 1);
    codes.forEach((code, i) => (weights[code + 1] += training.weights?.[i] ?? 1));
    const [words, pieces] = keptTerms(countTerms(texts, weights.subarray(1)), mostFeatures(training));
    // As if one more row had every term. Weights that sum to 1 still stand for many rows.
    const one = Math.min(1, sum(weights) / codes.length);
    const all = sum(weights) + one;
    const idf = Float32Array.from(
      [...words, ...pieces, { weight: one }],
      ({ weight }) => 1 + Math.log(all / (weight + one)),
    );
    const [wordTerms, pieceTerms] = [words, pieces].map((kept) => kept.map(({ term }) => term));
    return {
      column: { type: 'text', name, words: wordTerms, pieces: pieceTerms, idf, ...(reading && { reading }) },
      treatments: new Array(idf.length - 1).fill({ emphasis: 0, beyond: 'free' }),
    };
  },
  names: ({ name, words, pieces }) => [
    ...words.map((word) => `${name}: ${word}`),
    ...pieces.map((piece) => `${name}: [${piece}]`),
  ],
};
