/**
 * A linear one-class model of text learns each training row's rare words, so at its own boundary it flags several times
 * ν of the ordinary new texts. This moves the boundary to where it flags ν of the rows that inner folds hold out.
 */
import { withJob, type Learner } from '@svmlab/core';
import { gather, sum } from '@svmlab/core/numerics';
import { createModel, type LinearData, type PipelineData } from '@svmlab/model';
import { DEFAULT_FOLDS, planFolds } from '../choose/folds.js';
import { toRows, weightedRows } from '../data.js';
import { valuePast } from './fit-rule.js';
import { fitAndHoldOut } from './held-out.js';

/** `learner` is a pipeline around a linear one-class solver. */
export function withHeldOutBoundary(learner: Learner): Learner {
  const nu = learner.options.nu as number;
  return {
    ...learner,
    fit: (given, run = {}) =>
      withJob({ ...run, start: undefined } as typeof run, async (job) => {
        const began = performance.now();
        const data = toRows(given);
        const rows = weightedRows(data);
        // With fewer rows, no share as small as ν can be told.
        if (rows.length < Math.max(2 * DEFAULT_FOLDS, 1 / nu)) return learner.fit(given, run);
        const plan = planFolds('train', data, { seed: job.seed, stratify: false, ordered: false });
        const work = { learner, given, data, plan, pairs: false };
        const { whole, held, stop } = await fitAndHoldOut(work, { signal: run.signal }, job);

        const counts = Float64Array.from(rows, (i) => data.weights?.[i] ?? 1);
        const edge = valuePast(gather(held.scores.values, rows), counts, nu * sum(counts));
        // The dual's variables sum to ν × rows, so scores grow with the rows. A larger vocabulary slows that,
        // and so this errs towards flagging fewer.
        const shift = Math.min(0, (edge * plan.count) / (plan.count - 1));

        const outer = whole.data as PipelineData;
        const linear = outer.model as LinearData;
        const model = { ...linear, intercepts: linear.intercepts.map((b) => b - shift) };
        const report = { ...whole.report, stop, seconds: (performance.now() - began) / 1000 };
        return createModel({ ...outer, model }, { report });
      }),
  };
}
