/** What goes around a solver. It is a module of its own, so that a plain fit does not load the workflow. */
import { toTargets, type Dataset, type Learner } from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { encodeRows } from '@svmlab/model/encoding';
import {
  classificationScores,
  decided,
  pipeline,
  type DecisionOptions,
  type PipelineOptions,
} from '@svmlab/workflow';
import { decisionContext, decisionOptions, type Decisions } from './decision-options.js';
import { badOption, pick, type SolverOptions } from './options.js';

export { withHeldOutBoundary, withoutIsolated } from '@svmlab/workflow/outliers';

/** A threshold's class is found from all the rows, since in a fold the other one may be the rarer. */
export function deciding(learner: Learner, options: Decisions, { y, weights }: Dataset<unknown>): Learner {
  const own = pick(options, { ...decisionOptions, ...decisionContext });
  const parts =
    learner.task === 'classification' && y && (own.threshold ?? own.chooseThreshold) !== undefined;
  const positive = parts && classificationScores(y, y, { weights, positive: own.positive }).positive;
  return decided(learner, {
    ...own,
    positive: parts ? (positive ?? undefined) : undefined,
  } as DecisionOptions);
}

/** The solver behind a pipeline. Its validation rows, if it has any, go through the same preparation. */
export function prepared(
  create: (changes?: SolverOptions) => Learner,
  preparation: PipelineOptions,
  stopAt: SolverOptions['stopAt'],
): Learner {
  const whole = pipeline(create(), preparation);
  if (!stopAt) return whole;
  if (preparation.compressTarget)
    throw badOption(
      `An error to stop at has no meaning for a compressed target. Leave ${named('compressTarget')} out.`,
    );
  return {
    ...whole,
    async fit(data, run = {}) {
      // A pipeline gives up its preparation only with a model, and one step is the cheapest.
      const probe = pipeline(create({ steps: 1, stopAt: undefined }), preparation);
      const { data: learned } = await probe.fit(data, { signal: run.signal });
      const { centre = 0, scale = 1 } = learned.targetScaling ?? {};
      const x = encodeRows(learned, stopAt.data.x);
      const y = learned.targetScaling
        ? toTargets(stopAt.data).map((value) => (value - centre) / scale)
        : stopAt.data.y;
      const inner = create({
        stopAt: { ...stopAt, data: { ...stopAt.data, x, y }, error: stopAt.error / scale },
      });
      return pipeline(inner, preparation).fit(data, run);
    },
  };
}
