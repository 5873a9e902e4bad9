/** A problem for each label, all on one store of kernel values. */
import type { Job, Learner } from '@svmlab/core';
import { sharesOf, type LabelSetLearner } from '@svmlab/core/label-sets';
import { range, slices } from '@svmlab/core/numerics';
import { defineTask } from '@svmlab/engine';
import { runTasks } from '@svmlab/engine/threads';
import { withKernelStore } from '@svmlab/engine/workspaces';
import type { ExpansionData } from '@svmlab/model';
import { outputCount } from '@svmlab/model/forms';
import { defineSolver } from '../dual/task.js';
import { stepAlongC } from '../path/along-c.js';
import { assemble, type OutputFunction } from './assemble.js';
import { kernelLearner, type Fitted } from './learner.js';
import type { KernelSettings } from './options.js';
import { solveOutputs, type Fit, type Summary } from './solve-outputs.js';
import { outputsOf } from './training.js';

/** A problem holds several numbers for each row, so only this many are posed at a time. */
const POSED_AT_ONCE = 64;

interface Share extends Pick<Fit, 'training' | 'settings'> {
  /** The places of its labels. */
  readonly places: readonly number[];
}

/** As a path's first step, which spares a small problem the search through its rows for repeats and islands. @task */
export const labelTask = defineSolver(
  import.meta.url,
  'labelTask',
  async (problem, job) => (await stepAlongC(problem, job)).solution,
);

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
          labelTask,
        );
        functions.push(...solved.functions);
        summaries.push(...solved.summaries);
      }
      return { functions, summaries };
    }),
);

async function fitLabels({ training, settings, job }: Fit): Promise<Fitted<ExpansionData>> {
  const { shares, inOrder } = sharesOf([...range(outputCount(training.head))], job);
  const solved = await runTasks(
    labelsTask,
    shares,
    (places) => ({ training, settings, places }),
    job,
    'solving',
  );
  const functions = inOrder(solved.map((share) => share.functions));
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
