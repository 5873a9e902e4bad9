import { rules, SvmlabError, type Dataset, type FitReport, type Learner, type Matrix } from '@svmlab/core';

/** What one fit of a trial is asked for. */
export interface Attempt {
  readonly lambda: number;
  /** The same penalty as C = 1/(λ × the rows' total weight). */
  readonly C: number;
  /** One of the contender's `efforts`. If it resumes, what that adds to the one before. */
  readonly effort: number;
  /** For a learner that can stop by itself at an error on held-out rows. */
  readonly stopAt: { readonly data: Dataset; readonly error: number };
}

/** The size of a training sample, before any `map`. */
export interface SampleShape {
  readonly rows: number;
  readonly columns: number;
  /** Stored values: the non-zeros of sparse rows. */
  readonly values: number;
  /** 0 in regression. */
  readonly classes: number;
}

/** A family of learners that try harder and harder. It is charged for the first that reaches the target. */
export interface Contender {
  readonly name: string;
  learner(attempt: Attempt): Learner;
  /** What to try in turn on so many rows: steps, tolerances or whatever `learner` reads. Default: one fit. */
  efforts?(rows: number): readonly number[];
  /** Each fit goes on from the model before it, and their steps and seconds are summed. */
  readonly resumes?: boolean;
  /** The multiply-adds behind a report. Without this, work is measured in seconds. */
  operations?(report: FitReport, shape: SampleShape): number;
  /** A fixed map of the rows, applied to training and test rows before any trial. `columns` is the training rows' width. */
  map?(x: Matrix, columns: number): Matrix;
}

export function checkContender(owner: string, contender: Contender): void {
  if (rules.function[0](contender?.learner) && rules.text[0](contender.name)) return;
  throw new SvmlabError(
    'invalid-option',
    `${owner}: the first argument is not a contender. Pass contenders.pegasos(), or { name, learner: ({ lambda }) => dualCd({ lambda }) }.`,
  );
}

export const unitOf = (contender: Contender) => (contender.operations ? 'operations' : 'seconds');

/** Whole numbers from `first` to `last`, each about `ratio` times the one before. */
export function ladder(first: number, last: number, ratio: number): number[] {
  const rungs = [];
  for (let rung = Math.ceil(first); rung < last; rung = Math.max(rung + 1, Math.round(rung * ratio)))
    rungs.push(rung);
  return [...rungs, last];
}
