/** Poses each output of a model as a dual problem, solves them as tasks, and reads the solutions as functions. */
import { outOfTime, type Job } from '@svmlab/core';
import type { Ending } from '@svmlab/core/jobs';
import { sum } from '@svmlab/core/numerics';
import { runTasks } from '@svmlab/engine/threads';
import { overflow } from '@svmlab/kernels/products';
import type { DualProblem, DualSolution } from '../dual/problem.js';
import { setUp } from '../dual/set-up.js';
import type { SolverTask } from '../dual/task.js';
import { constantOf, toFunction, type OutputFunction } from './assemble.js';
import type { KernelSettings } from './options.js';
import { outputsOf, type Output, type Training } from './training.js';
import type { WarmStart } from './warm-start.js';

/** A fit in progress. */
export interface Fit {
  readonly training: Training;
  readonly settings: KernelSettings;
  readonly job: Job;
  readonly start?: WarmStart;
  /** Changes each problem before it is solved. */
  readonly restate?: (problem: DualProblem, output: number) => DualProblem;
}

export type Summary = Ending & { readonly warning?: string };

type SampledOutput = Extract<Output, { size: number }>;

/** Small problems share a task up to this many rows, because a message to a thread costs as much as a tiny fit. */
const BUNDLE_ROWS = 6000;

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
function poseOutput({ training, settings, start, restate }: Fit, output: SampledOutput, index: number) {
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
    problem: restate?.(problem, index) ?? problem,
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

/** The dual problems of a whole fit, each posed only when it is wanted. */
export const problemsOf = (fit: Fit) =>
  outputsOf(fit.training).flatMap((output, o) =>
    'size' in output ? { size: output.size, pose: () => poseOutput(fit, output, o) } : [],
  );

/** Solves any list of outputs: those of one model, or of several. */
export async function solveOutputs<Options>(
  fit: Fit,
  outputs: readonly Output[],
  task: SolverTask<Options>,
  options?: Options,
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

  const functions = outputs.map(constantOf);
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
