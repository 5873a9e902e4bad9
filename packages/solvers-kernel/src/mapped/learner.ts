/** What the four learners share: each class against the rest, as tasks. */
import type { Job, Task } from '@svmlab/core';
import { NEVER_PREDICTED } from '@svmlab/core/jobs';
import { isUserCode } from '@svmlab/core/kernel-traits';
import { range, where } from '@svmlab/core/numerics';
import type { OptionsOf, SettingsOf } from '@svmlab/core/specs';
import { runTask } from '@svmlab/engine';
import { inlineJob, threadCount } from '@svmlab/engine/threads';
import type { Head, ModelData, SvmLearner } from '@svmlab/model';
import type { onFeatures } from '../contracts/specs.js';
import { kernelLearner, type Fitted } from '../fit/learner.js';
import type { Fit, Summary } from '../fit/solve-outputs.js';
import type { Training } from '../fit/training.js';
import type { Lane } from './one-vs-rest.js';
import type { Solution } from './problem.js';

/** @interface */
export type MappedOptions = OptionsOf<typeof onFeatures>;

/** Such fits are over in a few tens of milliseconds. */
const INLINE_ROWS = 400;
const INLINE_VALUES = 20_000;

/** One output of the model. A class that was not solved for has only its intercept. */
interface Output<Result> {
  readonly result?: Result;
  readonly intercept: number;
}

export interface MappedFit extends Pick<Training, 'x' | 'kernel' | 'head'> {
  /** The rows' own weights, without their classes'. */
  readonly weights?: Float64Array;
  /** The rows that have weight. */
  readonly rows: Int32Array;
  /** One for two classes, or else one for each class that has weight. */
  readonly problems: number;
  readonly job: Job;
  /** Deals the classes out to tasks: one for each thread, unless `mostTasks` is less. */
  solve<Own, Result extends Solution>(
    task: Task<Lane & Own, (Result | undefined)[]>,
    own: Own,
    mostTasks?: number,
  ): Promise<Output<Result>[]>;
}

function jobFor({ x, kernel }: Pick<Training, 'x' | 'kernel'>, job: Job): Job {
  const small = x.rows <= INLINE_ROWS && x.rows * x.columns <= INLINE_VALUES;
  return small || isUserCode(kernel) ? inlineJob(job) : job;
}

export function mappedLearner<Data extends ModelData>(
  name: string,
  settings: SettingsOf<typeof onFeatures>,
  build: (fit: MappedFit) => Promise<Omit<Fitted<Data>, 'summaries'>>,
): SvmLearner<Data> {
  const { C, bias, tolerance } = settings;

  async function fitClasses({ training, job }: Fit): Promise<Fitted<Data>> {
    const { x, kernel, weights, ownWeights } = training;
    const { classes } = training.head as Extract<Head, { classes: unknown }>;
    const codes = training.answers as Int32Array;
    const rows = where(range(x.rows), (i) => weights[i] > 0);
    const present = new Set(codes.filter((_, i) => weights[i] > 0));
    const outputs = classes.length === 2 ? [1] : [...classes.keys()];
    const positives = outputs.filter((c) => present.has(c));
    const solved = new Map<number, Solution | undefined>();

    const solve: MappedFit['solve'] = async (task, own, mostTasks = Infinity) => {
      const count = Math.min(mostTasks, threadCount(job), positives.length);
      const lane = async (k: number) => {
        const mine = positives.filter((_, p) => p % count === k);
        const input = { x, rows, codes, weights, C, bias, tolerance, positives: mine, ...own };
        const results = await runTask(task, input, k === 0 ? job : { ...job, progress: undefined });
        mine.forEach((c, p) => solved.set(c, results[p]));
      };
      await Promise.all(Array.from({ length: count }, (_, k) => lane(k)));
      return outputs.map((c) => {
        const result = solved.get(c) as Awaited<ReturnType<typeof task.run>>[number];
        // Adding 0 turns −0, which a model file cannot tell from 0, into 0.
        return { result, intercept: result ? result.w.at(-1)! + 0 : present.has(c) ? -1 : NEVER_PREDICTED };
      });
    };
    const head = { kind: 'one-vs-rest', classes } as const;
    const built = await build({
      x,
      kernel,
      head,
      weights: ownWeights,
      rows,
      problems: positives.length,
      job,
      solve,
    });
    const missed = positives.filter((c) => !solved.get(c)).length;
    const warning = `${missed} of the ${classes.length} classes were not reached in time, and will seldom be predicted.`;
    const unreached: Summary = { objective: 0, gap: 1, stop: 'time-limit', steps: 0, warning };
    return { ...built, summaries: positives.map((c) => solved.get(c) ?? unreached) };
  }

  const manner = { shown: settings, approximates: 'smaller', jobFor } as const;
  return kernelLearner(name, { ...settings, task: 'svc' }, fitClasses, manner);
}
