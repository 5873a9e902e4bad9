/** The steps that suit standardised features to a kernel of distance: shorter tails, and a weight for each column. */
import type { CheckedDataset, Job, Matrix, ModelTask } from '@svmlab/core';
import { range } from '@svmlab/core/numerics';
import type { SavedStep } from '@svmlab/model';
import {
  featureCount,
  inFeatureOrder,
  scalingStep,
  survey,
  tailsStep,
  weightsStep,
  type Treatment,
} from '@svmlab/model/encoding';
import type { StepKind } from '@svmlab/model/steps';
import { learnColumnWeights } from './column-weights.js';
import { columnTails } from './tails.js';
import type { Preparation } from './warm-start.js';

export interface Reshaped {
  readonly preparation: Preparation;
  readonly data: CheckedDataset;
}

/** With one more step, which has learned `saved`. */
export function withStep<Saved, Stage extends Reshaped>(
  stage: Stage,
  kind: StepKind<Saved>,
  saved: Saved,
  x: Matrix = kind.apply(saved, stage.data.x),
): Stage {
  const { preparation, data } = stage;
  const step: SavedStep = { step: kind.step, features: x.columns, saved };
  return {
    ...stage,
    data: { ...data, x },
    preparation: { ...preparation, steps: [...(preparation.steps ?? []), step] },
  };
}

/** A compressed feature is then given the mean and the spread that it had. */
export function withShortTails<Stage extends Reshaped>(
  stage: Stage,
  treatments: readonly Treatment[],
): Stage {
  const { x, weights } = stage.data;
  const tails = columnTails(stage.data, treatments);
  if (!tails) return stage;
  const drawn = withStep(stage, tailsStep, tails);
  const before = survey(x, weights);
  const after = survey(drawn.data.x, weights);
  const scales = tails.scales.map((scale, j) => (scale ? after.deviations[j] / before.deviations[j] : 1));
  const centres = scales.map((scale, j) => (tails.scales[j] ? after.means[j] - scale * before.means[j] : 0));
  return withStep(drawn, scalingStep, { centres, scales });
}

export async function withColumnWeights<Stage extends Reshaped>(
  stage: Stage,
  task: ModelTask,
  job: Job,
): Promise<Stage> {
  const { columns, features, trend } = stage.preparation;
  const owners = columns
    ? Int32Array.from(
        inFeatureOrder(columns).flatMap((column, c) => new Array<number>(featureCount(column)).fill(c)),
      )
    : range(features);
  const weights = await learnColumnWeights(
    stage.data,
    { owners, classifies: task === 'classification' },
    job,
  );
  if (!trend) return withStep(stage, weightsStep, weights);
  // The trend's line reads its feature after the weights, so that one has to stay.
  weights[trend.feature] ||= 1e-3;
  const preparation = {
    ...stage.preparation,
    trend: { ...trend, slope: trend.slope / weights[trend.feature] },
  };
  return withStep({ ...stage, preparation }, weightsStep, weights);
}
