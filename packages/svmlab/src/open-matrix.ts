/**
 * A matrix is used as it is once the user has set any part of the problem, so that the same options give LIBSVM's
 * model. With nothing set, it gets what it needs of a table's care.
 */
import { selectRows, toDataset, type Learner, type Matrix } from '@svmlab/core';
import { evenlySpaced, sum } from '@svmlab/core/numerics';
import { createModel, pipelineOf, type ExpansionData, type FittedSvmModel } from '@svmlab/model';
import { findRanges, fitBounds, survey, varies } from '@svmlab/model/encoding';
import { looksLikeText } from '@svmlab/workflow/advice';
import type { Rows } from './data.js';
import type { TrainOptions } from './options.js';

const fixing = ['task', 'kernel', 'gamma', 'C', 'lambda', 'nu', 'epsilon', 'scale', 'map'] as const;

export const isOpenMatrix = ({ x }: Rows, options: TrainOptions) =>
  x.kind !== 'table' &&
  !looksLikeText(x) &&
  !options.penalty &&
  !options.loss &&
  (options.solver ?? 'auto') === 'auto' &&
  fixing.every((name) => options[name] === undefined);

const SAMPLED_ROWS = 1000;
/** Where the cells as a whole spread this much wider than a middling column, the default γ hardly sees that column. */
const DROWNED = 10;
/** The default γ is as many times too small as the columns' means vary more than their cells. */
const APART = 4;

/** Whether some columns are so much larger than the rest, or so far from them, that the default γ would miss the rest. */
export function isLopsided(data: Rows, { start }: TrainOptions): boolean {
  if (start) return !!pipelineOf(start)?.scaling;
  const x = data.x as Matrix;
  const found = survey(selectRows(x, evenlySpaced(x.rows, SAMPLED_ROWS)));
  const { means, deviations, filled, measured } = found;
  const quantities = deviations.filter(
    (_, j) => varies(found, j) && (measured[j] || x.kind === 'dense') && filled[j] >= 0.2,
  );
  const mean = means.reduce((sum, each) => sum + each / x.columns, 0);
  const within = sum(deviations.map((deviation) => deviation ** 2)) / x.columns;
  const between = sum(means.map((each) => (each - mean) ** 2)) / x.columns;
  const middling = quantities.sort()[(quantities.length - 1) >> 1];
  return between > APART * within || Math.sqrt(within + between) > DROWNED * middling;
}

/** A kernel learner whose models have a pipeline's bounds, and stay plain kernel models. */
export const bounded = (learner: Learner): Learner => ({
  ...learner,
  async fit(data, run) {
    const model = (await learner.fit(data, run)) as FittedSvmModel<ExpansionData>;
    const { x, weights } = toDataset(data);
    const bounds = fitBounds(findRanges(x, weights, survey(x, weights)), model);
    return bounds ? createModel({ ...model.data, bounds }, model) : model;
  },
});
