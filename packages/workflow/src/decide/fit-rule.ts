/** Sets a rule's threshold, its edge of abstention and its coverage, from what is said of held-out rows. */
import type { Label } from '@svmlab/core';
import { invalidData, named } from '@svmlab/core/checks';
import { range, sum } from '@svmlab/core/numerics';
import { counted } from '@svmlab/core/wording';
import { choose, isBlank, meritOf, type Grounds, type Rule } from '@svmlab/model/forms';
import { chooseThreshold, type ThresholdGoal } from './threshold.js';

export interface RuleOptions {
  /** Of two classes: predicts the positive one from this probability up, or from this score if there are none. */
  readonly threshold?: number;
  /** Chooses that threshold on held-out rows. */
  readonly chooseThreshold?: ThresholdGoal;
  /** The share of ordinary rows that may go unanswered, as `null`. They are those that the model is least sure of. */
  readonly abstain?: number;
  /** The share of new rows whose set of labels, or whose interval, should hold the true answer. */
  readonly coverage?: number;
}

/** Held-out rows of a classifier. */
export interface Sample {
  readonly grounds: Grounds;
  readonly codes: Int32Array;
  /** How many rows each stands for. */
  readonly counts: Float64Array;
  /** 1 for a row of which its fold's model knew nothing. */
  readonly blank: Uint8Array;
}

/** The least of the values at which their counts, summed from the lowest, pass `count`. */
export function valuePast(values: Float64Array, counts: Float64Array, count: number): number {
  const order = range(values.length).sort((i, j) => values[i] - values[j] || 0);
  let total = 0;
  return values[order.find((i) => (total += counts[i]) > count) ?? order.at(-1)!];
}

/** How many of n rows must be covered, so that a new one is with the probability `share`: it is one of n + 1. */
function rowsToCover(share: number, rows: number): number {
  const needed = share * (rows + 1) - 1e-9;
  if (needed <= rows) return needed;
  const least = counted(Math.ceil(share / (1 - share) - 1e-6), 'held-out row');
  throw invalidData(
    `A coverage of ${share} needs ${least}, and there are ${Math.floor(rows)}. Add rows, or lower ${named('coverage')}.`,
  );
}

/** The conformal quantile of how far each row's true answer was from being given. */
export const reachFor = (share: number, misses: Float64Array, counts: Float64Array) =>
  valuePast(misses, counts, rowsToCover(share, sum(counts)));

function fitThreshold({ grounds, codes, counts }: Sample, positive: Label, goal: ThresholdGoal) {
  const c = grounds.scores.classes.indexOf(positive);
  const evidence = {
    scores: counts.map((_, i) => meritOf(grounds, i, c)),
    positive: Uint8Array.from(codes, (code) => Number(code === c)),
    weights: counts,
  };
  const { at, precision } = chooseThreshold(evidence, goal);
  const short = typeof goal === 'object' && 'precision' in goal && precision < goal.precision - 1e-12;
  const warning = `No threshold has a precision of ${Object(goal).precision} on held-out rows, so the model has the one with the highest, ${precision.toFixed(3)}. Ask for less, or tune the model.`;
  return { at, warnings: short ? [warning] : [] };
}

/** Blank rows go unanswered first, unless they are so many as to be ordinary. */
function fitAbstention(sample: Sample, rule: Rule, share: number, ofBlank?: Grounds): Rule['abstain'] {
  const { grounds, counts } = sample;
  const allowed = share * sum(counts);
  const confidences = counts.map((_, i) => choose(rule, grounds, i)[1]);
  const blank = ofBlank && choose(rule, ofBlank, 0)[1];
  const blanked = confidences.map((each, i) => (sample.blank[i] || isBlank(each, blank) ? -Infinity : each));
  const below = valuePast(blanked, counts, allowed);
  if (blank !== undefined && below > -Infinity) return { share, below, blank };
  return { share, below: valuePast(confidences, counts, allowed) };
}

/** The best class is in every set, so the cut has only the other rows to cover. */
function fitSets({ grounds, codes, counts }: Sample, rule: Rule, share: number): Rule['coverage'] {
  const misses = counts.map((_, i) =>
    choose(rule, grounds, i)[0] === codes[i] ? -Number.MAX_VALUE : -meritOf(grounds, i, codes[i]),
  );
  return { share, cut: 0 - reachFor(share, misses, counts) };
}

/** `ofBlank` is what the final model says of a row of which it knows nothing. */
export function fitRule(
  sample: Sample,
  { threshold, chooseThreshold: goal, abstain, coverage }: RuleOptions,
  { positive, ofBlank }: { positive: Label | null; ofBlank?: Grounds },
): { rule: Rule; warnings: readonly string[] } {
  const { at, warnings } = goal ? fitThreshold(sample, positive!, goal) : { at: threshold, warnings: [] };
  const choice: Rule = at === undefined ? {} : { threshold: { positive: positive!, at } };
  const rule = {
    ...choice,
    ...(abstain && { abstain: fitAbstention(sample, choice, abstain, ofBlank) }),
    ...(coverage && { coverage: fitSets(sample, choice, coverage) }),
  };
  return { rule, warnings };
}
