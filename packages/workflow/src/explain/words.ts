/** What a linear model makes of text, in whole words. The pieces of a word count for that word. */
import { dotRow, type AnyModel } from '@svmlab/core';
import { isLinearKernel } from '@svmlab/core/kernel-traits';
import { range } from '@svmlab/core/numerics';
import { partsOf, type PipelineData } from '@svmlab/model';
import {
  encodeTable,
  featureCount,
  lexiconOf,
  textFeatures,
  wordsIn,
  type TextColumn,
} from '@svmlab/model/encoding';
import { summed } from '@svmlab/model/forms';
import { outputNames, type OutputName } from './layers.js';

/** The words of one column that move one score most. A word's weight is what it adds as the whole of a text. */
export interface TopWords extends OutputName {
  readonly column: string;
  /** They speak for `label`, or raise a regression's prediction. The strongest is first. */
  readonly highest: readonly { readonly word: string; readonly weight: number }[];
  readonly lowest: TopWords['highest'];
}

export interface WordCredit {
  readonly column: string;
  readonly word: string;
  readonly contribution: number;
}

/** The columns of text, each with the place of its first feature. A later step would hide them. */
function textsOf({ columns = [], features = 0, steps }: Partial<PipelineData> = {}) {
  let end = features - textFeatures(columns);
  return (steps ? [] : columns)
    .filter((column) => column.type === 'text')
    .map((column) => ({ column, first: (end += featureCount(column)) - featureCount(column) }));
}

/** Most Chinese words are two characters, which the vocabulary has as a pair. */
const HAN_PAIR = /^\p{sc=Han} \p{sc=Han}$/u;
/** A mark or a joiner that was left by itself. */
const INVISIBLE = /^[\p{M}\p{Cf}]+$/u;

function wholeWords({ words }: TextColumn): string[] {
  return words
    .map((term) => (HAN_PAIR.test(term) ? term.replace(' ', '') : term))
    .filter((term) => !term.includes(' ') && !INVISIBLE.test(term));
}

/** For each column of text and each score. Undefined unless the model is linear and has text. */
export function topWords(model: AnyModel, top = 10): TopWords[] | undefined {
  const { pipeline, scorer, map, whole } = partsOf(model);
  const texts = textsOf(pipeline);
  const isLinear = scorer.kind === 'linear' || (scorer.kind === 'expansion' && isLinearKernel(scorer.kernel));
  if (texts.length === 0 || !isLinear || map || !whole || pipeline!.targetTail) return undefined;
  const { head, features, weights } = summed(scorer);
  const unit = pipeline!.targetScaling?.scale ?? 1;
  return texts.flatMap(({ column, first }) => {
    const words = wholeWords(column);
    const alone = words.map((word) => ({ word }));
    const { matrix } = encodeTable([{ ...column, name: 'word', reading: { missing: [] } }], alone);
    return outputNames(head).map((name, c) => {
      const scores = Float64Array.from(
        words,
        (_, i) => unit * dotRow(matrix, i, weights, c * features + first),
      );
      const order = range(words.length).sort((a, b) => scores[b] - scores[a]);
      const listed = (places: Int32Array, sign: number) =>
        Array.from(places.subarray(0, top), (i) => ({ word: words[i], weight: scores[i] })).filter(
          ({ weight }) => sign * weight > 0,
        );
      return { column: column.name, ...name, highest: listed(order, 1), lowest: listed(order.reverse(), -1) };
    });
  });
}

/**
 * Shares out what each feature adds to a score among the words that gave it, so a column's words add up to the column.
 * Undefined if the model has no text.
 */
export function wordCredits(
  pipeline: PipelineData | undefined,
  cellOf: (name: string) => unknown,
  addedBy: (feature: number) => number,
): WordCredit[] | undefined {
  const texts = textsOf(pipeline);
  if (texts.length === 0) return undefined;
  return texts.flatMap(({ column, first }) => {
    const { ofWord, ofPair, tally } = lexiconOf(column);
    const words = wordsIn(cellOf(column.name), column.reading);
    const { counts } = tally(words);
    const credits = new Map<string, number>();
    function credit(word: string, j: number, share: number): void {
      if (j >= 0) credits.set(word, (credits.get(word) ?? 0) + (share * addedBy(first + j)) / counts[j]);
    }
    words.forEach((word, t) => {
      for (const j of ofWord(word)) credit(word, j, 1);
      if (t > 0)
        for (const each of [words[t - 1], word])
          credit(each, ofPair(ofWord(words[t - 1])[0], ofWord(word)[0]), 0.5);
    });
    return Array.from(credits, ([word, contribution]) => ({ column: column.name, word, contribution }));
  });
}
