/** What every kernel learner does: check the data, have its solver fit them, and report. */
import {
  withJob,
  type Dataset,
  type Features,
  type FitReport,
  type FitRun,
  type Job,
  type ModelTask,
  type StopReason,
} from '@svmlab/core';
import { announce } from '@svmlab/core/checks';
import { overall } from '@svmlab/core/jobs';
import { isUserCode } from '@svmlab/core/kernel-traits';
import { inlineJob, startThreads, threadCount } from '@svmlab/engine/threads';
import { loadEngine, reportEngine } from '@svmlab/engine/workspaces';
import { createModel, type ExpansionData, type ModelData, type SvmLearner } from '@svmlab/model';
import { outputCount } from '@svmlab/model/forms';
import type { SolverTask } from '../dual/task.js';
import { assemble } from './assemble.js';
import { kernelWarnings } from './kernel-warnings.js';
import { learns, type KernelSettings } from './options.js';
import { solveOutputs, type Fit, type Summary } from './solve-outputs.js';
import { outputsOf, toTraining, type Training } from './training.js';
import { warmStart } from './warm-start.js';

/** Fits of fewer rows take a few milliseconds, and run on the caller's thread. */
const INLINE_ROWS = 400;
/** With no more rows than this, a fit of many classes may be over before a thread could start. */
const MOST_BRIEF_ROWS = 5000;

/** A user's function cannot go to a thread either, but a worker elsewhere has loaded its own. */
export function jobFor({ x, kernel }: Pick<Training, 'x' | 'kernel'>, job: Job): Job {
  const tiny = x.rows <= INLINE_ROWS && x.values.length <= 200 * INLINE_ROWS;
  return tiny || (isUserCode(kernel) && !job.executor?.workers) ? inlineJob(job) : job;
}

export interface Fitted<Data extends ModelData> {
  readonly data: Data;
  readonly summaries: readonly Summary[];
  /** Default: the vectors of an expansion. */
  readonly supportVectors?: number;
  /** The options whose defaults depended on the data. */
  readonly resolved?: object;
  /** Whether a time limit leaves the objective estimated from some of the rows. */
  readonly estimates?: boolean;
  readonly levels?: FitReport['levels'];
  /** Steps that went into a start for the problems in `summaries`. */
  readonly earlierSteps?: number;
  /** How the fit ends even if every one of those problems has converged. */
  readonly stop?: StopReason;
}

/** The usual way to fit: every output on all the rows, by one solver. */
export const fitWith =
  <Options>(task: SolverTask<Options>, options?: Options) =>
  async (fit: Fit): Promise<Fitted<ExpansionData>> => {
    const { functions, summaries } = await solveOutputs(fit, outputsOf(fit.training), task, options);
    return { data: assemble(fit.training, functions), summaries };
  };

/** Where a learner differs from an exact one. */
interface Manner {
  /** Its options, if they are not all the settings. */
  readonly shown?: object;
  /**
   * It ignores `run.start`, and either nears the `whole` problem's optimum, with a gap only if it gets there, or solves a
   * `smaller` problem and gives the gap of that.
   */
  readonly approximates?: 'whole' | 'smaller';
  readonly jobFor?: typeof jobFor;
  /** Default: that of the settings. */
  readonly task?: ModelTask;
}

function stopWarnings(
  { stop, gap }: Summary,
  tolerance: number,
  { approximates, estimates }: Manner & { estimates?: boolean },
): string[] {
  const short = `with a gap of ${Number(gap.toPrecision(2))} against a tolerance of ${tolerance}`;
  if (stop === 'stalled')
    return [
      `The solver could not confirm an optimum, and stopped ${short}: the problem is too ill-conditioned. Scale the columns, lower C or loosen the tolerance.`,
    ];
  if (stop !== 'time-limit') return [];
  return [
    approximates
      ? `The time limit ended the fit. The model is usable, but the method had more to do. Allow more time.${estimates ? ' The objective is an estimate.' : ''}`
      : `The time limit ended the fit ${short}. The model is usable but not optimal; allow more time, or go on from it.`,
  ];
}

export function kernelLearner<Data extends ModelData>(
  name: string,
  settings: KernelSettings,
  solve: (fit: Fit) => Promise<Fitted<Data>>,
  manner: Manner = {},
): SvmLearner<Data> {
  const { shown = settings, approximates, task = learns(settings) } = manner;
  const fit = (given: Dataset<Features>, { start: earlier, ...run }: FitRun = {}) =>
    withJob(run, async (outer) => {
      const began = performance.now();
      const rows = given?.y?.length ?? Infinity;
      const onThreads = rows > INLINE_ROWS && !isUserCode(settings.kernel) && !outer.executor;
      if (onThreads && rows > MOST_BRIEF_ROWS) startThreads(threadCount(outer));
      const training = toTraining(given, settings, task);
      if (onThreads && outputCount(training.head) === 1) startThreads(threadCount(outer));
      const job = (manner.jobFor ?? jobFor)(training, outer);
      const engine = await loadEngine(job.engine);
      const warnings = kernelWarnings(training);
      announce([...warnings, ...reportEngine(engine, job).warnings], job);

      const start = earlier && !approximates ? warmStart(training, earlier) : undefined;
      const { data, summaries, levels, ...more } = await solve({ training, settings, job, start });
      const before = { objective: 0, gap: 0, stop: more.stop ?? 'converged', steps: more.earlierSteps ?? 0 };
      const ending = overall([before, ...summaries]);
      job.progress?.({ phase: 'solving', fraction: 1, objective: ending.objective, gap: ending.gap });
      const ran = reportEngine(engine, job);
      const report: FitReport = {
        solver: name,
        engine: ran.engine,
        threads: threadCount(job),
        options: { ...shown, kernel: training.kernel, ...more.resolved },
        ...ending,
        gap: approximates === 'whole' && ending.stop !== 'converged' ? null : ending.gap,
        supportVectors: more.supportVectors ?? (data.kind === 'expansion' ? data.vectors.rows : null),
        seconds: (performance.now() - began) / 1000,
        warnings: [
          ...warnings,
          ...ran.warnings,
          ...new Set(summaries.flatMap(({ warning }) => warning ?? [])),
          ...stopWarnings(ending, settings.tolerance, { approximates, estimates: more.estimates }),
        ],
        ...(levels && { levels }),
      };
      return createModel(data, { report });
    });
  return { name, task, options: { ...shown }, fit } as SvmLearner<Data>;
}
