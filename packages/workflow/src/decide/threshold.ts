/** The one choice of a threshold from held-out scores, for a classifier of two classes or for one label among several. */
import { SvmlabError, type Rule } from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { range, sum } from '@svmlab/core/numerics';
import type { Evidence } from './curves.js';

/** The weights of the four outcomes: true and false, positive and negative. */
interface Outcomes {
  readonly tp: number;
  readonly fp: number;
  readonly fn: number;
  readonly tn: number;
}

const precisionOf = ({ tp, fp }: Outcomes) => (tp > 0 ? tp / (tp + fp) : 0);
const recallOf = ({ tp, fn }: Outcomes) => (tp > 0 ? tp / (tp + fn) : 0);

const metrics = {
  f1: ({ tp, fp, fn }: Outcomes) => (tp > 0 ? (2 * tp) / (2 * tp + fp + fn) : 0),
  accuracy: ({ tp, tn }: Outcomes) => tp + tn,
  'balanced-accuracy': (outcomes: Outcomes) => recallOf(outcomes) + outcomes.tn / (outcomes.tn + outcomes.fp),
};

/** What a threshold is chosen for. */
export type ThresholdGoal =
  | 'f1'
  | 'accuracy'
  | 'balanced-accuracy'
  /** The most recall at this precision or more. */
  | { readonly precision: number }
  /** The most precision at this recall or more. */
  | { readonly recall: number }
  /** The least cost, given that of each error. */
  | { readonly falsePositive: number; readonly falseNegative: number };

function isGoal(goal: unknown): boolean {
  if (typeof goal === 'string') return Object.hasOwn(metrics, goal);
  const names = Object.keys(Object(goal)).sort().join();
  const most = names === 'precision' || names === 'recall' ? 1 : Number.MAX_VALUE;
  return (
    (most === 1 || names === 'falseNegative,falsePositive') &&
    Object.values(goal as object).every((value) => typeof value === 'number' && value > 0 && value <= most)
  );
}

export const goalRule: Rule<ThresholdGoal> = [
  isGoal,
  'f1, accuracy or balanced-accuracy; a precision or a recall, above 0 and at most 1; or the costs of both a false positive and a false negative',
];

/** `checkOptions` cannot show a goal that is an object, nor how to write one. */
export function checkGoal(goal: unknown): void {
  if (goal === undefined || isGoal(goal)) return;
  throw new SvmlabError(
    'invalid-option',
    `${named('chooseThreshold')} must be ${goalRule[1]}. Write such as { recall: 0.9 } or { falsePositive: 1, falseNegative: 5 }, or as a flag recall=0.9 or false-positive=1,false-negative=5.`,
  );
}

/** Higher is better. Falling short of a floor is below 0, and the nearer the better. */
function worthBy(goal: ThresholdGoal): (outcomes: Outcomes) => number {
  if (typeof goal === 'string') return metrics[goal];
  if ('falsePositive' in goal) return ({ fp, fn }) => -goal.falsePositive * fp - goal.falseNegative * fn;
  const [floor, held, gained] =
    'precision' in goal ? [goal.precision, precisionOf, recallOf] : [goal.recall, recallOf, precisionOf];
  return (outcomes) => (held(outcomes) >= floor - 1e-12 ? gained(outcomes) : held(outcomes) - floor);
}

export interface ChosenThreshold {
  /** A score of this or more is positive. It lies halfway between two scores, or just past them all. */
  readonly at: number;
  /** On the scores that it was chosen by. */
  readonly precision: number;
  readonly recall: number;
}

/** Tries every gap between the scores. In a tie the higher threshold wins. */
export function chooseThreshold(
  { scores, positive, weights }: Evidence,
  goal: ThresholdGoal,
): ChosenThreshold {
  const worth = worthBy(goal);
  const order = range(scores.length).sort((i, j) => scores[j] - scores[i]);
  const positives = sum(weights.map((weight, i) => weight * positive[i]));
  const now = { tp: 0, fp: 0, fn: positives, tn: sum(weights) - positives };
  const past = (score: number, side: number) => score + side * 1e-6 * Math.max(1, Math.abs(score));
  let best = { at: past(scores[order[0]], 1), outcomes: { ...now }, worth: worth(now) };
  order.forEach((i, r) => {
    now[positive[i] ? 'tp' : 'fp'] += weights[i];
    now[positive[i] ? 'fn' : 'tn'] -= weights[i];
    const next = scores[order[r + 1]];
    if (next === scores[i] || !(worth(now) > best.worth)) return;
    const at = next === undefined ? past(scores[i], -1) : (scores[i] + next) / 2;
    best = { at: at > next || next === undefined ? at : scores[i], outcomes: { ...now }, worth: worth(now) };
  });
  return { at: best.at, precision: precisionOf(best.outcomes), recall: recallOf(best.outcomes) };
}
