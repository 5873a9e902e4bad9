/**
 * From held-out scores to a sigmoid and a threshold for each label.
 *
 * A rare label has too few rows to place a threshold among their scores. So each label gets a sigmoid, which borrows a
 * little from all the labels, and its threshold is a probability. With F = 2 hits / D, where D counts the rows that have
 * the label plus those that are given it, one more row of probability p changes F by (2p − F)/D. So the best threshold for
 * any weighted sum of F1 scores is half their mean, each weighted by its own weight over its D.
 */
import { concatenate, sum } from '@svmlab/core/numerics';
import { extent } from '@svmlab/core/tallies';
import { fitPlatt, type Evidence } from '../decide/curves.js';

/** 1 / (1 + exp(−slope × score − offset)) */
export interface Sigmoid {
  readonly slope: number;
  readonly offset: number;
}

/** How much micro and macro F1 count. */
export type Aim = readonly [micro: number, macro: number];

const BINS = 512;
/** Each label borrows the evidence of all, scaled to hold this many rows with a label. */
const BORROWED_ROWS = 2;
const ROUNDS = 30;

/** The rows of one side that have nearly one score become one row, so that what follows does not grow with the data. */
export function binned({ scores, positive, weights }: Evidence): Evidence {
  const [low, high] = extent(scores);
  const totals = new Float64Array(2 * BINS + 2);
  const moments = new Float64Array(totals.length);
  for (let i = 0; i < scores.length; i++) {
    const bin = 2 * Math.floor((BINS * (scores[i] - low)) / (high - low || 1)) + positive[i];
    totals[bin] += weights[i];
    moments[bin] += weights[i] * scores[i];
  }
  const used = [...totals.keys()].filter((bin) => totals[bin] > 0);
  return {
    scores: Float64Array.from(used, (bin) => moments[bin] / totals[bin]),
    positive: Uint8Array.from(used, (bin) => bin % 2),
    weights: Float64Array.from(used, (bin) => totals[bin]),
  };
}

export const together = (parts: readonly Evidence[]): Evidence => ({
  scores: concatenate(
    Float64Array,
    parts.map(({ scores }) => scores),
  ),
  positive: Uint8Array.from(parts.flatMap(({ positive }) => [...positive])),
  weights: concatenate(
    Float64Array,
    parts.map(({ weights }) => weights),
  ),
});

const supportOf = ({ positive, weights }: Evidence) => sum(weights.map((weight, k) => weight * positive[k]));

/** Undefined unless some held-out rows have a label and some lack one. */
export function fitSigmoids(evidence: readonly Evidence[]): Sigmoid[] | undefined {
  const all = binned(together(evidence));
  if (!all.positive.includes(0) || !all.positive.includes(1)) return undefined;
  const share = Math.min(1, BORROWED_ROWS / supportOf(all));
  const borrowed = { ...all, weights: all.weights.map((weight) => share * weight) };
  return evidence.map((own) => {
    const curve = fitPlatt(together([own, borrowed])) as { slope: number; intercept: number };
    return { slope: curve.slope, offset: curve.intercept };
  });
}

/** What a label would score at a threshold, by its sigmoid and not by the luck of its few rows. */
function expectation({ scores, weights }: Evidence, { slope, offset }: Sigmoid) {
  const chances = scores.map((score) => 1 / (1 + Math.exp(-slope * score - offset)));
  const support = sum(chances.map((chance, k) => chance * weights[k]));
  return (threshold: number) => {
    let hits = 0;
    let size = support;
    for (let k = 0; k < chances.length; k++) {
      if (chances[k] <= threshold) continue;
      hits += chances[k] * weights[k];
      size += weights[k];
    }
    return { hits, size };
  };
}

/** For each label, the probability above which a row is given it. */
export function chooseThresholds(
  evidence: readonly Evidence[],
  sigmoids: readonly Sigmoid[],
  [micro, macro]: Aim,
): number[] {
  const expectations = evidence.map((own, c) => expectation(own, sigmoids[c]));
  let thresholds = evidence.map(() => 0.25);
  for (let round = 0; round < ROUNDS; round++) {
    const counts = expectations.map((at, c) => at(thresholds[c]));
    const allHits = sum(counts.map(({ hits }) => hits));
    const allSize = sum(counts.map(({ size }) => size));
    thresholds = counts.map(({ hits, size }, c) => {
      if (size === 0) return allHits / allSize;
      const common = micro / allSize;
      const own = macro / (counts.length * size);
      const best = ((common * allHits) / allSize + (own * hits) / size) / (common + own);
      // Half a step, since a whole one can swing between two answers.
      return (thresholds[c] + best) / 2;
    });
  }
  return thresholds;
}
