/** One solver's part in a comparison. */
import { SvmlabError, type FittedModel, type Progress, type Run, type StopReason } from '@svmlab/core';
import { serialize, type SvmModel } from '@svmlab/model';
import { evaluateModel } from '@svmlab/workflow';
import { isImbalanced } from '@svmlab/workflow/trials';
import type { Rows } from '../data.js';
import type { Plan } from '../plan.js';
import { findForm, forms } from '../solver-table.js';
import { hasOpenGamma } from '../solvers.js';
import { testVerdict } from '../verdict.js';
import { dualObjective } from './objective.js';
import { solvedBy, type Problem } from './problem.js';

export interface TracePoint {
  /** Of the fit alone. */
  readonly seconds: number;
  readonly score: number;
  /**
   * The whole problem's dual objective at the solver's α, or null if it has none. If all the solvers are linear, it is
   * their primal. It is null too where the solver's problem is not the others'.
   */
  readonly objective: number | null;
}

export interface SolverResult extends TracePoint {
  readonly name: string;
  readonly solver: string;
  readonly stop: StopReason;
  /** Where the classes are imbalanced, and accuracy flatters: of the positive class, or the mean over more than two. */
  readonly f1?: number;
  /** For all the test rows. */
  readonly predictSeconds: number;
  readonly supportVectors: number | null;
  /** Of its file, or null for a model that cannot be saved. */
  readonly modelBytes: number | null;
  /** What the solver gives with less time, the soonest first. The last point is this result. */
  readonly trace: readonly TracePoint[];
}

export interface Trial {
  readonly name: string;
  readonly plan: Plan;
  readonly test: Rows;
  readonly run: Run;
  readonly points: number;
  readonly report: (progress: Pick<Progress, 'phase' | 'fraction'>) => void;
}

export interface Outcome {
  readonly result: SolverResult;
  readonly problem: Problem;
  /** Whether it fitted a weight for each feature, and so has a primal objective. */
  readonly linear: boolean;
  readonly warnings: readonly string[];
}

/** A shorter fit than this is mostly its fixed costs. */
const LEAST_SECONDS = 0.01;

async function timed<T>(work: () => Promise<T>): Promise<[T, number]> {
  const began = performance.now();
  return [await work(), (performance.now() - began) / 1000];
}

/** A user's learner may not show its kernel until it reports. */
const isLinear = ({ report }: FittedModel, plan: Plan) =>
  plan.solver ? plan.linear : !report.options?.kernel;

async function objectiveOf(model: FittedModel, { plan }: Trial, run: Run): Promise<number | null> {
  const { solver, objective, stop } = model.report;
  // A user's learner is taken at its word, and its options say which problem it solved.
  if (isLinear(model, plan) || !forms.some(({ name }) => name === solver)) return objective;
  const { solvesDual, ownGamma } = findForm(solver, false) ?? {};
  if (!solvesDual || (ownGamma && hasOpenGamma(plan.kernel))) return null;
  // Its objective could be worked out only from a model that no thresholds have moved.
  if (plan.multilabel && stop !== 'converged') return null;
  return plan.task === 'svc' && stop !== 'converged' ? dualObjective(model, run) : objective;
}

async function scoreOf(model: FittedModel, test: Rows, run: Run) {
  const scores = await evaluateModel(model, test, {}, run);
  const labelled = scores.task === 'one-class' ? scores.labelled : scores;
  if (!labelled)
    throw new SvmlabError(
      'invalid-data',
      'The test rows need answers: 1 for an inlier and -1 for an outlier.',
    );
  const f1 = labelled.classes && isImbalanced(test) ? labelled.f1 : undefined;
  return {
    score: scores.rmse ?? scores.microF1 ?? labelled.accuracy!,
    f1,
    warnings: [...testVerdict(scores, model, test), ...scores.warnings],
  };
}

function bytesOf(model: FittedModel): number | null {
  try {
    return 'plugins' in model ? serialize(model as unknown as SvmModel).length : null;
  } catch (error) {
    if (error instanceof SvmlabError) return null;
    throw error;
  }
}

export async function runTrial(trial: Trial): Promise<Outcome> {
  const { name, plan, test, run, points, report } = trial;
  const measuring = { ...run, timeLimit: undefined, onProgress: undefined };
  const share = points > 1 ? 0.5 : 1;

  async function fitAndMeasure(how: Run) {
    const learner = plan.learner();
    const [model, seconds] = await timed(() => learner.fit(plan.data, how));
    const { score, f1, warnings } = await scoreOf(model, test, measuring);
    return {
      model,
      f1,
      warnings,
      point: { seconds, score, objective: await objectiveOf(model, trial, measuring) },
    };
  }

  const onProgress = ({ phase, fraction }: Progress) => report({ phase, fraction: share * fraction });
  const { model, f1, warnings, point } = await fitAndMeasure({ ...run, onProgress });
  const [, predictSeconds] = await timed(() => model.predictBatch(test.x, measuring));
  const trace = [point];
  for (let k = 1; k < points && point.seconds / 2 ** k >= LEAST_SECONDS; k++) {
    report({ phase: 'tracing', fraction: 1 - 0.5 ** k });
    const sooner = (await fitAndMeasure({ ...measuring, timeLimit: point.seconds / 2 ** k })).point;
    // A solver that cannot stop any sooner than it just did has no earlier model.
    if (sooner.seconds > 0.9 * trace[0].seconds) break;
    trace.unshift(sooner);
  }
  const { solver, stop, supportVectors } = model.report;
  return {
    result: {
      name,
      solver,
      ...point,
      ...(f1 !== undefined && { f1 }),
      stop,
      predictSeconds,
      supportVectors,
      modelBytes: bytesOf(model),
      trace,
    },
    problem: solvedBy(model, plan),
    linear: isLinear(model, plan),
    warnings: [...plan.warnings, ...model.report.warnings, ...warnings],
  };
}
