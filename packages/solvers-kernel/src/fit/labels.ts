/** A problem for each label, all on one store of kernel values. */
import type { Job, Learner } from '@svmlab/core';
import type { LabelSetLearner } from '@svmlab/core/label-sets';
import { range, slices } from '@svmlab/core/numerics';
import { defineTask } from '@svmlab/engine';
import { runTasks } from '@svmlab/engine/threads';
import { withKernelStore } from '@svmlab/engine/workspaces';
import type { ExpansionData } from '@svmlab/model';
import { outputCount } from '@svmlab/model/forms';
import { blockTask } from '../block/task.js';
import { assemble, type OutputFunction } from './assemble.js';
import { kernelLearner, type Fitted } from './learner.js';
import type { KernelSettings } from './options.js';
import { solveOutputs, type Fit, type Summary } from './solve-outputs.js';
import { outputsOf } from './training.js';

/** A problem holds several numbers for each row, so only this many are posed at a time. */
const POSED_AT_ONCE = 64;
/** With more than one share each, workers finish together, and one that is lost costs less. */
const SHARES_PER_WORKER = 2;

interface Share extends Pick<Fit, 'training' | 'settings'> {
  /** The places of its labels. */
  readonly places: readonly number[];
}

/** A store cannot leave its machine, so it is made in here, and the labels go on to that machine's threads. @task */
export const labelsTask = defineTask(
  import.meta.url,
  'labelsTask',
  ({ training, settings, places }: Share, job: Job) =>
    withKernelStore({ kernel: training.kernel, x: training.x }, job, async (store) => {
      const outputs = outputsOf(training);
      const functions: OutputFunction[] = [];
      const summaries: Summary[] = [];
      for (const some of slices(places, POSED_AT_ONCE)) {
        const progress: Job['progress'] =
          job.progress &&
          (({ phase, fraction }) =>
            job.progress!({ phase, fraction: (functions.length + fraction * some.length) / places.length }));
        const solved = await solveOutputs(
          { training, settings, job: { ...job, progress }, restate: (problem) => ({ ...problem, store }) },
          some.map((place) => outputs[place]),
          blockTask,
        );
        functions.push(...solved.functions);
        summaries.push(...solved.summaries);
      }
      return { functions, summaries };
    }),
);

async function fitLabels({ training, settings, job }: Fit): Promise<Fitted<ExpansionData>> {
  const all = [...range(outputCount(training.head))];
  const count = Math.min(all.length, SHARES_PER_WORKER * (job.executor?.workers ?? 0) || 1);
  const shares = Array.from({ length: count }, (_, s) => all.filter((place) => place % count === s));
  const solved = await runTasks(
    labelsTask,
    shares,
    (places) => ({ training, settings, places }),
    job,
    'solving',
  );
  const functions = all.map((place) => solved[place % count].functions[Math.floor(place / count)]);
  return { data: assemble(training, functions), summaries: solved.flatMap(({ summaries }) => summaries) };
}

/** The block solver's learner, with the way for `multilabel` to fit all its labels at once. */
export const withLabelSets = <Plain extends Learner>(
  learner: Plain,
  settings: KernelSettings,
): Plain & LabelSetLearner => ({
  ...learner,
  fitLabelSets: kernelLearner(learner.name, settings, fitLabels, { task: 'multilabel' }).fit,
});
