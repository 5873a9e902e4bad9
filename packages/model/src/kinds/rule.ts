/** The one place where scores become an answer by more than the head's vote: a threshold, abstention, a set of labels. */
import type { Label, Scores } from '@svmlab/core';
import * as v from 'valibot';
import { classScores, type ClassColumns } from '../class-scores.js';
import { highest, taskOf } from '../head.js';
import type { Kinds, ModelKind, Tagged } from '../kind.js';
import { checked, insist, label } from '../schemas.js';

/** A class's merit is its probability if the model has those, and otherwise its score. */
export interface Rule {
  /** Of two classes, `positive` is predicted when its merit is `at` or more. */
  readonly threshold?: { readonly positive: Label; readonly at: number };
  /** No answer when the confidence is under `below`, or is `blank`: that of a row of which the model knows nothing. */
  readonly abstain?: { readonly share: number; readonly below: number; readonly blank?: number };
  /** A set has the best class, and each whose merit is `cut` or more. An interval reaches `cut` to each side. */
  readonly coverage?: { readonly share: number; readonly cut: number };
}

/** A model with a rule. Its scores and probabilities are the inner model's. */
export interface RuleData extends Rule {
  readonly kind: 'svmlab.rule';
  readonly model: Tagged;
}

/** What a rule reads. */
export interface Grounds {
  readonly scores: ClassColumns;
  readonly probabilities?: Scores;
}

export const groundsOf = (data: Tagged, scores: Scores, kinds: Kinds): Grounds => ({
  scores: classScores(kinds.head(data), scores),
  probabilities: kinds.probabilities(data, scores),
});

export const meritOf = ({ scores, probabilities = scores }: Grounds, i: number, c: number) =>
  probabilities.values[i * scores.columns + c];

/** The place of row i's best class, and how firm that choice is: its score, or its distance from the threshold. */
export function choose(
  { threshold }: Rule,
  grounds: Grounds,
  i: number,
): [place: number, confidence: number] {
  const { scores } = grounds;
  if (!threshold) {
    const best = highest(scores, i);
    return [best, scores.values[i * scores.columns + best]];
  }
  const c = scores.classes.indexOf(threshold.positive);
  const lead = meritOf(grounds, i, c) - threshold.at;
  return [lead >= 0 ? c : 1 - c, Math.abs(lead)];
}

export const isBlank = (confidence: number, blank = NaN) => Math.abs(confidence - blank) < 1e-9;

const abstains = ({ abstain }: Rule, confidence: number) =>
  !!abstain && (confidence < abstain.below || isBlank(confidence, abstain.blank));

const share = v.pipe(v.number(), v.gtValue(0), v.maxValue(1));

const schema = v.strictObject({
  kind: v.literal('svmlab.rule'),
  threshold: v.optional(v.strictObject({ positive: label, at: v.number() })),
  abstain: v.optional(v.strictObject({ share, below: v.number(), blank: v.optional(v.number()) })),
  coverage: v.optional(v.strictObject({ share, cut: v.number() })),
  model: v.unknown(),
});

export const ruleKind: ModelKind<RuleData> = {
  kind: 'svmlab.rule',
  parse(raw, kinds) {
    const data = checked(schema, raw);
    const { threshold, abstain, coverage } = data;
    const model = kinds.parse(data.model);
    const head = kinds.head(model);
    insist(
      taskOf(head) === 'classification' && 'classes' in head
        ? !threshold || (head.classes.length === 2 && head.classes.includes(threshold.positive))
        : head.kind === 'regression' && !threshold && !abstain && !!coverage && coverage.cut >= 0,
      'its rule does not suit its model',
    );
    return { ...data, model };
  },
  head: ({ model }, kinds) => kinds.head(model),
  decision: ({ model }, x, kinds) => kinds.decision(model, x),
  labels(data, scores, kinds) {
    if (!data.threshold && !data.abstain) return kinds.labels(data.model, scores);
    const grounds = groundsOf(data, scores, kinds);
    return Array.from({ length: scores.rows }, (_, i) => {
      const [place, confidence] = choose(data, grounds, i);
      // The verbs put the null in the type of a model that abstains.
      return (abstains(data, confidence) ? null : grounds.scores.classes[place]) as Label;
    });
  },
  probabilities: ({ model }, scores, kinds) => kinds.probabilities(model, scores),
};
