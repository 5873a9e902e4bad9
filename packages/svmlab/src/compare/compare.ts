/** Several solvers on one problem, one after another. Only their fits are timed. */
import { checkOptions, SvmlabError, withJob, type Job, type Rule } from '@svmlab/core';
import { isPrecomputed } from '@svmlab/core/kernel-traits';
import type { OptionsOf } from '@svmlab/core/specs';
import { sample, type DependenceOptions, type Division } from '@svmlab/workflow';
import { holdOut, metricsFor } from '@svmlab/workflow/trials';
import { toRows, toTestRows, type Rows } from '../data.js';
import {
  badOption,
  comparisonOptions,
  dependenceOptions,
  notCompared,
  pick,
  runOptions,
  solverOptions,
  trainOptions,
  type TrainingData,
  type TrainOptions,
} from '../options.js';
import { isLopsided, isOpenMatrix } from '../open-matrix.js';
import type { Plan } from '../plan.js';
import { kernelName } from '../solvers.js';
import { chooseTask, goalOf, targetKeys } from '../task.js';
import { defaultEntrants, toEntries, type Entrant } from './entrants.js';
import { isRefusal, lineUp } from './line-up.js';
import { withOneProblem, type Finisher } from './objective-column.js';
import { differences, statedBy, type Problem } from './problem.js';
import { runTrial, type SolverResult, type Trial } from './trial.js';

export interface CompareOptions
  extends
    Omit<TrainOptions, (typeof notCompared)[number] | 'timeLimit'>,
    DependenceOptions,
    OptionsOf<typeof comparisonOptions> {
  /** Default: a few that suit the task. */
  readonly solvers?: readonly Entrant[];
  /** The rows to score on. Default: a quarter of the data, which the solvers then do not see. */
  readonly test?: TrainingData;
}

export interface Comparison {
  /** What `score` is. Accuracy is a fraction. */
  readonly metric: 'accuracy' | 'rmse' | 'micro-f1';
  readonly rows: number;
  readonly testRows: number;
  /** How the test rows were held out, unless they were given. */
  readonly division?: Division;
  readonly timeLimit: number;
  /** In the order given. */
  readonly results: readonly SolverResult[];
  /** The solvers that cannot take this problem, for its kernel, its task, an option or its size. */
  readonly skipped: readonly { readonly name: string; readonly reason: string }[];
  /** One that is not about every solver begins with the names of those that it is about. */
  readonly warnings: readonly string[];
}

const isList: Rule = [
  (value) => Array.isArray(value) && value.length > 0,
  'a list of solvers, such as ["block", "llsvm"]',
];
const compareRules = {
  ...(Object.fromEntries(
    Object.entries(trainOptions).filter(([name]) => !notCompared.includes(name as never)),
  ) as typeof trainOptions),
  solvers: isList,
  test: [(value) => typeof value === 'object' && value !== null, 'rows with their answers'] as Rule,
  ...comparisonOptions,
  ...dependenceOptions,
};

const runOf = (options: TrainOptions) => ({
  ...pick(options, runOptions),
  executor: options.executor?.afresh ?? options.executor,
  onProgress: undefined,
});

/** Starting threads and compiling would otherwise count against whichever solver came first. */
const WARM_UP = { rows: 1500, seconds: 0.3 };

async function warmUp(plan: Plan, options: CompareOptions): Promise<void> {
  if (isPrecomputed(plan.kernel)) return;
  const run = { ...runOf(options), timeLimit: WARM_UP.seconds };
  try {
    const rows = Math.min(WARM_UP.rows, plan.data.x.rows);
    await plan.learner().fit(sample(plan.data, { rows, stratify: false }), run);
  } catch (error) {
    // A few rows may not make a problem. Any other fault will show again in the real fit.
    if (!(error instanceof SvmlabError) || error.code === 'aborted') throw error;
  }
}

async function splitRows(given: TrainingData, options: CompareOptions) {
  const { rows, warnings } = await toRows(given, targetKeys(options), options.text);
  const choice = chooseTask(rows, options);
  const { task } = choice;
  if (task === 'one-class' && !options.test)
    throw badOption(
      'To compare one-class solvers, give test rows marked 1 for an inlier and -1 for an outlier.',
    );
  if (options.test) {
    const read = await toTestRows(options.test, { like: rows.source && { source: rows.source } });
    const { rows: test } = await toRows(read.rows, {});
    return { choice, warnings: [...warnings, ...read.warnings], seen: rows, test };
  }
  if (isPrecomputed({ name: kernelName(options) }))
    throw badOption(
      'The columns of a precomputed kernel are rows too, so it cannot be split. Give test rows.',
    );
  const stratify = goalOf(choice) === 'regression' ? false : undefined;
  const { seed, groups, ordered } = options;
  const { seen, unseen, division } = holdOut(rows, { holdout: 0.25, seed, stratify, groups, ordered });
  return { choice, warnings, seen: seen as Rows, test: unseen as Rows, division };
}

/** A learner is finished before the comparison has any options to give it. */
function unheeded({ entry, problem }: Finisher, shared: Problem): string[] {
  const missed = typeof entry.solver === 'object' ? differences(problem, shared, Object.keys(shared)) : [];
  if (missed.length === 0) return [];
  return [
    `A learner keeps its own options, and this one has ${missed.join('; ')}. To give it the shared ones, list a function that makes it, such as ({ C }) => learner({ C }).`,
  ];
}

async function runAll(
  data: TrainingData,
  options: CompareOptions,
  tell: Job['progress'],
): Promise<Comparison> {
  const { timeLimit = comparisonOptions.timeLimit.default, points = comparisonOptions.points.default } =
    options;
  const { scaleTarget, calendar, extrapolate } = options;
  const { choice, warnings, seen, test, division } = await splitRows(data, options);
  const { task } = choice;
  const shared = pick(options as TrainOptions, solverOptions);
  const entries = toEntries(options.solvers ?? defaultEntrants(choice), shared, task);
  // One choice for all, or `auto` alone would see standardised rows.
  const lopsided = isOpenMatrix(seen, options as TrainOptions) && isLopsided(seen, {});
  const { scale = seen.x.kind === 'table' ? undefined : lopsided ? 'standard' : 'none' } = options;
  const plans = await lineUp(entries, seen, { task, scale, scaleTarget, calendar, extrapolate });

  const finishers: Finisher[] = [];
  const refusals = new Map<string, SvmlabError>();
  for (const [k, entry] of entries.entries()) {
    const { name } = entry;
    const plan = plans[k];
    const report: Trial['report'] = (progress) =>
      tell?.({
        phase: `${name}: ${progress.phase}`,
        fraction: (k + progress.fraction) / entries.length,
      });
    const run = { ...runOf(options), timeLimit };
    try {
      if (isRefusal(plan)) throw plan;
      await warmUp(plan, options);
      finishers.push({ entry, ...(await runTrial({ name, plan, test, run, points, report })) });
    } catch (error) {
      if (!isRefusal(error)) throw error;
      refusals.set(name, error);
    }
  }
  if (finishers.length === 0) throw refusals.get(entries[0].name);

  const skipped = Array.from(refusals, ([name, { message }]) => ({ name, reason: message }));
  const results: SolverResult[] = [];
  const warned = new Map<string, string[]>();
  for (const finisher of withOneProblem(finishers)) {
    results.push(finisher.result);
    for (const warning of new Set([...finisher.warnings, ...unheeded(finisher, statedBy(shared))]))
      warned.set(warning, [...(warned.get(warning) ?? []), finisher.entry.name]);
  }
  const metric = Object.keys(metricsFor[goalOf(choice)])[0] as Comparison['metric'];
  const all = [
    ...warnings,
    ...Array.from(warned, ([warning, names]) =>
      names.length === results.length ? warning : `${names.join(', ')}: ${warning}`,
    ),
    ...skipped.map(({ name, reason }) => `${name} was skipped. ${reason}`),
  ];
  return {
    metric,
    rows: seen.x.rows,
    testRows: test.x.rows,
    ...(division && { division }),
    timeLimit,
    results,
    skipped,
    warnings: all,
  };
}

/** Runs each solver under the same time limit, and gives its time, score, objective and size, and how they developed. */
export async function compare(data: TrainingData, given: CompareOptions = {}): Promise<Comparison> {
  const options = checkOptions<CompareOptions>('compare', given, compareRules);
  return withJob(pick(options as TrainOptions, runOptions), (job) => runAll(data, options, job.progress));
}
