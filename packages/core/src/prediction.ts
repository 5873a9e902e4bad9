/** What a model predicts, as far as the compiler can tell. */
import type { Label } from './dataset.js';
import type { LabelSet } from './label-sets.js';
import type { Model } from './learner.js';

/** A model of any task, also one that gives several labels or may leave a row unanswered. */
export type AnyModel<Data = unknown> = Model<Data, Label | LabelSet | null>;

/**
 * What is predicted after learning from answers of the type `Y`. Numbers are widened, as a regression gives others than
 * it saw. A missing answer is never learned, and a row of marks stands for the places that are marked.
 */
export type PredictionOf<Y> = unknown extends Y
  ? Label
  : Y extends null | undefined
    ? never
    : Y extends number | bigint | Date
      ? number
      : Y extends Label
        ? Y
        : Y extends Iterable<infer Item>
          ? (Item extends string ? Item : number)[]
          : Label;
