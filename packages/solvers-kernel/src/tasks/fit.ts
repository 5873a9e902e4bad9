/** What every learner on a dual solver does: set the problems up, solve them as tasks, and build the model. */
import {
  outOfTime,
  withJob,
  type Dataset,
  type Features,
  type FitReport,
  type FitRun,
  type Job,
  type Learner,
  type StopReason,
} from '@svmlab/core';
import { announce, sum, worstStop } from '@svmlab/core/internal';
import {
  inlineJob,
  loadEngine,
  reportEngine,
  runTasks,
  startThreads,
  threadCount,
} from '@svmlab/engine/internal';
import { createModel, type ExpansionData, type FittedSvmModel, type ModelData } from '@svmlab/model';
import { overflow, type DualProblem, type DualSolution, type SolverTask } from '../dual.js';
import { assemble, toFunction, type OutputFunction } from './assemble.js';
import { kernelWarnings } from './kernel-warnings.js';
import { learns, type KernelSettings } from './options.js';
import { setUp } from './set-up.js';
import { outputsOf, toTraining, type Output, type Training } from './training.js';
import { warmStart, type WarmStart } from './warm-start.js';

export type Summary = Pick<DualSolution, 'objective' | 'gap' | 'stop' | 'steps'> & {
  readonly warning?: string;
};

type SampledOutput = Extract<Output, { size: number }>;

/** Small problems share a task up to this many rows, because a message to a thread costs as much as a tiny fit. */
const BUNDLE_ROWS = 6000;
/** Fits of fewer rows take a few milliseconds, and run on the caller's thread. */
const INLINE_ROWS = 400;

/** With more problems than this, one step of each would take far longer than a short time limit. */
const MOST_TO_BEGIN = 1000;
/** A pair of classes whose α are all 0 scores 0, and is a whole margin from optimal. */
const NOT_BEGUN: Summary = {
  objective: 0,
  gap: 2,
  stop: 'time-limit',
  steps: 0,
  warning: 'Time ran out before some pairs of classes were begun, and the model cannot tell those apart.',
};

/** The outputs that need solving, largest first, in bundles. */
function bundle(outputs: readonly Output[]): number[][] {
  const sizeOf = (output: Output) => ('size' in output ? output.size : 0);
  const order = [...outputs.keys()]
    .filter((o) => 'size' in outputs[o])
    .sort((a, b) => sizeOf(outputs[b]) - sizeOf(outputs[a]));
  const most = Math.min(BUNDLE_ROWS, sum(outputs.map(sizeOf)) / 16);
  const bundles: number[][] = [];
  let rows = Infinity;
  for (const o of order) {
    if (rows >= most) {
      bundles.push([]);
      rows = 0;
    }
    bundles[bundles.length - 1].push(o);
    rows += sizeOf(outputs[o]);
  }
  return bundles;
}

/** The dual problem of the model's output number `index`, and how to read its solution. */
export function poseOutput({ training, settings, start }: Fit, output: SampledOutput, index: number) {
  const { terms, unit = 1, read } = setUp(settings, output.sample());
  const { x, kernel } = training;
  const problem: DualProblem = {
    x,
    kernel,
    ...terms,
    tolerance: settings.tolerance * unit,
    start: start?.(index, terms),
  };
  return {
    problem,
    read(solution: DualSolution): { function: OutputFunction; summary: Summary } {
      const { intercept, scale, warning } = read(solution);
      const { objective, gap, stop, steps } = solution;
      if (!Number.isFinite(objective + gap + intercept)) throw overflow();
      return {
        function: toFunction(terms.rows, solution.beta, intercept, scale),
        summary: { objective: objective / scale ** 2, gap, stop, steps, warning },
      };
    },
  };
}

/** Solves any list of outputs: those of one model, or of several. */
export async function solveOutputs<Options>(
  fit: Fit,
  outputs: readonly Output[],
  task: SolverTask<Options>,
  options: Options,
  phase = 'solving',
): Promise<{ functions: OutputFunction[]; summaries: Summary[] }> {
  const readers = new Map<number, ReturnType<typeof poseOutput>['read']>();
  const toProblem = (o: number): DualProblem => {
    const { problem, read } = poseOutput(fit, outputs[o] as SampledOutput, o);
    readers.set(o, read);
    return problem;
  };
  const bundles = bundle(outputs);
  // A warm start's pairs would lose what they had.
  const dispensable = !fit.start && sum(bundles.map(({ length }) => length)) > MOST_TO_BEGIN;
  const solved = await runTasks(
    task,
    bundles,
    (members) => ({
      problems: dispensable && outOfTime(fit.job) ? [] : members.map(toProblem),
      options,
      dispensable,
    }),
    fit.job,
    phase,
    // A problem that is yet to be solved has α = 0, and adds nothing.
    (solutions) => sum(solutions.map(({ objective }) => objective)),
  );

  const functions = outputs.map((output): OutputFunction => ({
    rows: [],
    coefficients: [],
    intercept: 'constant' in output ? output.constant : 0,
  }));
  const summaries = bundles.flatMap((members, b) =>
    members.map((o, m) => {
      if (m >= solved[b].length) return NOT_BEGUN;
      const result = readers.get(o)!(solved[b][m]);
      functions[o] = result.function;
      return result.summary;
    }),
  );
  return { functions, summaries };
}

/** A fit in progress. */
export interface Fit {
  readonly training: Training;
  readonly settings: KernelSettings;
  readonly job: Job;
  readonly start?: WarmStart;
}

export interface Fitted<Data extends ModelData> {
  readonly data: Data;
  readonly summaries: readonly Summary[];
  readonly supportVectors: number;
  readonly levels?: FitReport['levels'];
  /** Steps that went into a start for the problems in `summaries`. */
  readonly earlierSteps?: number;
  /** How the fit ends even if every one of those problems has converged. */
  readonly stop?: StopReason;
}

/** The usual way to fit: every output on all the rows, by one solver. */
export const fitWith =
  <Options>(task: SolverTask<Options>, options: Options) =>
  async (fit: Fit): Promise<Fitted<ExpansionData>> => {
    const { functions, summaries } = await solveOutputs(fit, outputsOf(fit.training), task, options);
    const data = assemble(fit.training, functions);
    return { data, summaries, supportVectors: data.vectors.rows };
  };

function stopWarnings({ stop, gap }: Pick<Summary, 'stop' | 'gap'>, tolerance: number): string[] {
  const short = `with a gap of ${Number(gap.toPrecision(2))} against a tolerance of ${tolerance}`;
  if (stop === 'time-limit')
    return [
      `The time limit ended the fit ${short}. The model is usable but not optimal; allow more time, or go on from it.`,
    ];
  if (stop === 'stalled')
    return [
      `The solver could not confirm an optimum, and stopped ${short}: the problem is too ill-conditioned. Scale the columns, lower C or loosen the tolerance.`,
    ];
  return [];
}

export function kernelLearner<Data extends ModelData>(
  name: string,
  settings: KernelSettings,
  solve: (fit: Fit) => Promise<Fitted<Data>>,
): Learner<FittedSvmModel<Data>> {
  const fit = (given: Dataset<Features>, { start, ...run }: FitRun = {}) =>
    withJob(run, async (outer) => {
      const began = performance.now();
      const rows = given?.y?.length ?? Infinity;
      if (rows > INLINE_ROWS && settings.kernel.name !== 'custom' && !outer.executor)
        startThreads(threadCount(outer));
      const training = toTraining(given, settings);
      // A user's function cannot go to a thread, but a worker elsewhere has loaded its own.
      const inline =
        (training.x.rows <= INLINE_ROWS && training.x.values.length <= 200 * INLINE_ROWS) ||
        (training.kernel.name === 'custom' && !outer.executor?.workers);
      const job = inline ? inlineJob(outer) : outer;
      const engine = await loadEngine(job.engine);
      const warnings = kernelWarnings(training);
      announce([...warnings, ...reportEngine(engine, job).warnings], job);

      const {
        data,
        summaries,
        supportVectors,
        levels,
        earlierSteps = 0,
        stop = 'converged',
      } = await solve({
        training,
        settings,
        job,
        start: start && warmStart(training, start),
      });
      const summary = {
        objective: sum(summaries.map(({ objective }) => objective)),
        gap: summaries.reduce((most, { gap }) => Math.max(most, gap), 0),
        stop: worstStop([stop, ...summaries.map((each) => each.stop)]),
        steps: earlierSteps + sum(summaries.map(({ steps }) => steps)),
      };
      job.progress?.({ phase: 'solving', fraction: 1, objective: summary.objective, gap: summary.gap });
      const ran = reportEngine(engine, job);
      const report: FitReport = {
        solver: name,
        engine: ran.engine,
        threads: threadCount(job),
        options: { ...settings, kernel: training.kernel },
        ...summary,
        supportVectors,
        seconds: (performance.now() - began) / 1000,
        warnings: [
          ...warnings,
          ...ran.warnings,
          ...new Set(summaries.flatMap(({ warning }) => warning ?? [])),
          ...stopWarnings(summary, settings.tolerance),
        ],
        ...(levels && { levels }),
      };
      return createModel(data, { report });
    });
  return { name, task: learns(settings), options: { ...settings }, fit };
}
