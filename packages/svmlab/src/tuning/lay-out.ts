/** A search's folds as the rows of a path's task. */
import {
  shareMatrix,
  toDataset,
  type CheckedDataset,
  type Job,
  type Label,
  type Learner,
  type Matrix,
} from '@svmlab/core';
import { concatenate, range, stackRows } from '@svmlab/core/numerics';
import { encodeRows } from '@svmlab/model/encoding';
import { inTargetUnits } from '@svmlab/model/forms';
import type { HeldOut } from '@svmlab/solvers-kernel/fitting';
import { halvesOf, type Candidate, type Course, type Sides } from '@svmlab/workflow/trials';

/** Rows at least this wide, and at most this many, are worth one store of kernel values for all the folds. */
const SHARED = { width: 40, rows: 8192 };

/** Some folds as one task's input, and the way back from its results. */
export interface Laid {
  readonly data: CheckedDataset;
  readonly folds: readonly { readonly train: Int32Array; readonly test: Int32Array }[];
  /** For each row of `data`, its number in the search's. */
  readonly origins: Int32Array;
  predictions(heldOut: HeldOut): ArrayLike<Label>;
}

const plainly = ({ predicted, scores }: HeldOut) => predicted ?? scores!.values;

/** A fold's training rows and then its test rows, as the learner's pipeline prepares them. */
export async function layFold(learner: Learner, sides: Sides, job: Job): Promise<Laid> {
  const [train, test] = sides.data(false);
  const halves = halvesOf.get(learner);
  const prepared = await halves?.prepare(train, job);
  const preparation = prepared && halves!.complete(prepared, halves!.inner.options);
  const { x, y, weights } = prepared?.data ?? toDataset(train);
  const tested = preparation ? encodeRows(preparation, test.x) : (test.x as Matrix);
  const all = range(x.rows + tested.rows);
  // The test rows' answers stay here, and any other fills their places.
  const filled = <T>(values: ArrayLike<T>) => Array.from(all, (i) => values[i < x.rows ? i : 0]);
  return {
    data: {
      x: stackRows([x, tested]),
      y: filled(y!),
      weights: weights && Float64Array.from(filled(weights)),
    },
    folds: [{ train: all.slice(0, x.rows), test: all.slice(x.rows) }],
    origins: concatenate(Int32Array, [sides.train, sides.test]),
    predictions: (heldOut) =>
      preparation?.targetScaling
        ? inTargetUnits(preparation, tested, heldOut.scores!).values
        : plainly(heldOut),
  };
}

/** With no pipeline, every fold has the same rows, and so the same kernel values. */
export function sharesKernel({ learner }: Candidate, { trial: { data } }: Course): boolean {
  const x = data.x as Matrix;
  return !halvesOf.has(learner) && x.rows <= SHARED.rows && x.values.length >= SHARED.width * x.rows;
}

export function layTogether({ trial }: Course, sides: readonly Sides[]): Laid {
  const { x, y, weights } = toDataset(trial.data);
  const folds = sides.map(({ train, test }) => ({ train, test }));
  return { data: { x: shareMatrix(x), y, weights }, folds, origins: range(x.rows), predictions: plainly };
}
