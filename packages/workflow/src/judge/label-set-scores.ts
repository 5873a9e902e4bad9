/** Scores of predicted lists of labels. Where a ratio has nothing to count, it is 0. */
import type { Label, LabelSet } from '@svmlab/core';
import { toMemberships } from '@svmlab/core/label-sets';
import { sum } from '@svmlab/core/numerics';
import { ratio, type ClassScores } from './label-scores.js';

export interface LabelSetScores {
  /** The F1 of all the labels' hits and errors together, in which common labels count most. */
  readonly microF1: number;
  /** The mean F1 of the labels that some row has or is given. */
  readonly macroF1: number;
  readonly microPrecision: number;
  readonly microRecall: number;
  /** The share of the rows whose labels are all right. */
  readonly exactMatch: number;
  /** The labels that some row has or is given, sorted. */
  readonly perLabel: readonly ClassScores[];
}

export function labelSetScores(
  y: ArrayLike<unknown>,
  predicted: ArrayLike<unknown>,
  weights?: ArrayLike<number>,
): LabelSetScores {
  const counts = new Map<Label, { support: number; claimed: number; hits: number }>();
  const of = (label: Label) =>
    counts.get(label) ?? counts.set(label, { support: 0, claimed: 0, hits: 0 }).get(label)!;
  let exact = 0;
  let total = 0;
  for (let i = 0; i < y.length; i++) {
    const weight = weights?.[i] ?? 1;
    if (weight === 0) continue;
    const truth = new Set(y[i] as LabelSet);
    const guess = predicted[i] as LabelSet;
    const right = guess.filter((label) => truth.has(label));
    for (const label of truth) of(label).support += weight;
    for (const label of guess) of(label).claimed += weight;
    for (const label of right) of(label).hits += weight;
    if (right.length === truth.size && right.length === guess.length) exact += weight;
    total += weight;
  }
  const all = [...counts].sort(([a], [b]) => (a < b ? -1 : 1));
  const perLabel = all.map(([label, { support, claimed, hits }]) => ({
    label,
    support,
    precision: ratio(hits, claimed),
    recall: ratio(hits, support),
    f1: ratio(2 * hits, support + claimed),
  }));
  const [support, claimed, hits] = (['support', 'claimed', 'hits'] as const).map((key) =>
    sum(all.map(([, own]) => own[key])),
  );
  return {
    microF1: ratio(2 * hits, support + claimed),
    macroF1: ratio(sum(perLabel.map(({ f1 }) => f1)), perLabel.length),
    microPrecision: ratio(hits, claimed),
    microRecall: ratio(hits, support),
    exactMatch: ratio(exact, total),
    perLabel,
  };
}

/** The one list that has the highest micro F1 if every row is given it: some number of the commonest labels. */
export function commonestLabels(y: ArrayLike<unknown>, weights?: ArrayLike<number>): LabelSet {
  const { labels, members } = toMemberships(y);
  const supports = members.map((rows) => sum(rows.map((i) => weights?.[i] ?? 1)));
  const order = [...labels.keys()].sort((a, b) => supports[b] - supports[a]);
  const all = sum(supports);
  const rows = weights ? sum(weights) : y.length;
  let hits = 0;
  const scores = order.map((c, k) => (hits += supports[c]) / (all + (k + 1) * rows));
  return order.slice(0, scores.indexOf(Math.max(...scores)) + 1).map((c) => labels[c]);
}
