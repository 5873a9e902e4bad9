/** The options that say how scores become an answer. `decided` checks their values. */
import { rules, type Label, type Rule } from '@svmlab/core';
import { option, type OptionsOf } from '@svmlab/core/specs';
import type { ThresholdGoal } from '@svmlab/workflow';

const anything = <Value>(): Rule<Value> => [() => true, 'anything'];

export const decisionOptions = {
  /** Adds probabilities. */
  calibrate: option(rules.oneOf('platt', 'isotonic'), '<method> add probabilities'),
  /** The share of ordinary rows that may go unanswered. `predict` gives `null` for those that it is least sure of. */
  abstain: option(
    rules.fraction,
    '<share> leave the least sure rows unanswered: this share of ordinary ones',
  ),
  /** The share of new rows whose set of labels, or whose interval, should hold the true answer. `answers` gives them. */
  coverage: option(
    rules.fraction,
    '<share> add label sets, or intervals, that hold for this share of new rows',
  ),
  /** Of two classes: predicts the positive one from this probability up, or from this score if there are none. */
  threshold: option(rules.number, 'predict the positive class from this probability up, or else this score'),
  /** Chooses that threshold on held-out rows: for a metric, `{ precision }`, `{ recall }` or `{ falsePositive, falseNegative }`. */
  chooseThreshold: option(
    anything<ThresholdGoal | 'micro-f1' | 'macro-f1'>(),
    'choose it by validation, for f1, accuracy, balanced-accuracy, precision=0.9, recall=0.9, or costs such as false-positive=1,false-negative=5; with several labels, micro-f1 or macro-f1',
  ),
};

/** What a decision shares with the scoring of folds. */
export const decisionContext = {
  /** The class that a threshold is for. Default: 1, true or yes, or else the rarer. */
  positive: option(anything<Label>()),
  /** The rows are in time order, which the folds of a decision then follow. `false` ignores the data's dates. */
  ordered: option(rules.boolean),
};

export interface Decisions extends OptionsOf<typeof decisionOptions>, OptionsOf<typeof decisionContext> {}

export const decisionNames = Object.keys(decisionOptions) as (keyof typeof decisionOptions)[];

export const decides = (options: Decisions) => decisionNames.some((name) => options[name] !== undefined);
