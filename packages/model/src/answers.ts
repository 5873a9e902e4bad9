/** All that a model has to say of each row, from one pass over its scores. */
import { SvmlabError, type Label, type Scores } from '@svmlab/core';
import type { Kinds, Tagged } from './kind.js';
import { choose, groundsOf, meritOf, type Rule } from './kinds/rule.js';
import { partsOf } from './parts.js';

export interface RankedClass<Class = Label> {
  readonly label: Class;
  readonly score: number;
  /** If the model has them. */
  readonly probability?: number;
}

export interface RowAnswer<Answer = Label> {
  /** What `predict` gives. */
  readonly prediction: Answer;
  /** Of a class: what abstention goes by. It is the best class's score, or the distance from a threshold. */
  readonly confidence?: number;
  /** When asked for: the classes with the highest scores, from the highest. */
  readonly top?: readonly RankedClass[];
  /** Of a classifier with a coverage: the classes that the row may be in, from the highest score. */
  readonly set?: readonly Label[];
  /** Of a regression with a coverage. */
  readonly interval?: readonly [low: number, high: number];
}

/** One of the classes, or of the several labels, of a model that predicts `Answer`. */
type ClassOf<Answer> = Answer extends readonly (infer Item)[] ? Item : NonNullable<Answer>;

/** The answer for a row when `top` was asked for. */
export type RankedAnswer<Answer = Label> = Omit<RowAnswer<Answer>, 'top'> & {
  readonly top: readonly RankedClass<ClassOf<Answer>>[];
};

export interface AnswerOptions {
  /** How many classes to rank. */
  readonly top?: number;
}

export function needClasses(data: Tagged, kinds: Kinds): void {
  if (kinds.head(data).kind === 'regression')
    throw new SvmlabError(
      'unavailable',
      'A regression has no classes to score or rank. Use its predictions.',
    );
}

/** Checks the options before any row is scored, and gives the function from scores to answers. */
export function answerer(
  data: Tagged,
  options: AnswerOptions,
  kinds: Kinds,
): (scores: Scores) => RankedAnswer[] {
  // Not `checkOptions`, which is large for a page that only predicts.
  const { top, ...others }: AnswerOptions = Object(options);
  const whole = top === undefined || (Number.isInteger(top) && top > 0);
  if (!whole || typeof options !== 'object' || Object.keys(others).length > 0)
    throw new SvmlabError(
      'invalid-option',
      'answers: give the options as { top }, a whole number, 1 or more.',
    );
  if (top) needClasses(data, kinds);
  const rule: Rule = partsOf({ data }).rule ?? {};
  const cut = rule.coverage?.cut;
  const covers = cut !== undefined;
  const answer = (raw: Scores): RowAnswer[] => {
    const predictions = kinds.labels(data, raw);
    if (kinds.head(data).kind === 'regression')
      return Array.from(raw.values, (y) => ({
        prediction: y,
        ...(covers && { interval: [y - cut, y + cut] }),
      }));
    const grounds = groundsOf(data, raw, kinds);
    const several = 'labels' in kinds.head(data);
    const { classes, columns, values } = grounds.scores;
    const places = [...classes.keys()];
    const ranks = new Float64Array(columns);
    return predictions.map((prediction, i) => {
      const [best, confidence] = choose(rule, grounds, i);
      const score = (c: number) => values[i * columns + c];
      const merit = (c: number) => meritOf(grounds, i, c);
      // Each of several labels has its score from its own threshold, so only their probabilities compare.
      const rank = several ? merit : score;
      const inOrder = (keep: (c: number) => boolean) => places.filter(keep).sort((a, b) => rank(b) - rank(a));
      // Sorting only the few that are wanted is far quicker, with many classes.
      const least = top && top < columns ? ranks.map((_, c) => rank(c)).sort()[columns - top] : -Infinity;
      const ranked = (c: number) => ({
        label: classes[c],
        score: score(c),
        ...(grounds.probabilities && { probability: merit(c) }),
      });
      return {
        prediction,
        ...(!several && { confidence }),
        ...(top && {
          top: inOrder((c) => rank(c) >= least)
            .slice(0, top)
            .map(ranked),
        }),
        ...(covers && { set: inOrder((c) => c === best || merit(c) >= cut).map((c) => classes[c]) }),
      };
    });
  };
  // A caller that gave no `top` is shown the plain type.
  return answer as (scores: Scores) => RankedAnswer[];
}
