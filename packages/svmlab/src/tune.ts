import { checkOptions, isTable, rules, type Dataset, type Label, type Matrix } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { isPrecomputed, isUserCode } from '@svmlab/core/kernel-traits';
import { largestMagnitude } from '@svmlab/core/numerics';
import type { OptionsOf } from '@svmlab/core/specs';
import { startThreads, threadCount } from '@svmlab/engine/threads';
import { partsOf } from '@svmlab/model';
import { defaultScale, type Grid, type Search, type SearchOptions } from '@svmlab/workflow';
import { guidedSearch } from '@svmlab/workflow/trials';
import type { Rows } from './data.js';
import { decides } from './decision-options.js';
import { isLopsided } from './open-matrix.js';
import {
  badOption,
  cellOptions,
  pick,
  runOptions,
  searchOptions,
  trainOptions,
  trialOptions,
  type CellOptions,
  type TaskName,
  type TrainingData,
  type TrainOptions,
} from './options.js';
import { announce, planFit, type Plan } from './plan.js';
import { kernelName } from './solvers.js';
import { learns } from './task.js';
import { finishPlan, refuseStart, withCheckpoints, type TrainedModel } from './train.js';
import { byPaths } from './tuning/paths.js';
import { refit } from './tuning/refit.js';
import { simplerFor } from './tuning/simpler.js';
import { defaultSpace } from './tuning/space.js';
import type { Checked, Predicted } from './typing.js';
import { searchVerdict, verdictIn, warnedOf } from './verdict.js';

export interface TuneOptions
  extends
    TrainOptions,
    Omit<SearchOptions<CellOptions>, 'grid' | keyof typeof searchOptions>,
    OptionsOf<typeof searchOptions> {
  /** The only values to try, for any of the solver's options. By default it searches whatever you have left open. */
  readonly grid?: Grid<CellOptions>;
}

/** `best.score` is the `expected` one. The winner's entry in `cells` has the plain mean of its folds. */
export interface Tuning<Answer = Label> extends Search<CellOptions, TrainedModel<Answer>> {
  readonly method: 'grid' | 'halving' | 'adaptive';
}

const MOST_GRID_ROWS = 5000;
/** Fewer rows may need no thread. */
const INLINE_ROWS = 400;
/** Of a time limit. The rest is for the winner's fit, which a decision makes six. */
const SEARCH_SHARE = { plain: 0.7, decided: 0.5 };
/** Every fold's scores for every pair of classes come back at once from a path, which with more classes is too many. */
const MOST_RANKED_PAIRS_CLASSES = 12;

const WITHOUT_RULE =
  "The search's scores are of models with no threshold or abstention. To score the winner with those, test it on other rows.";

const tuneRules = {
  ...trainOptions,
  ...trialOptions,
  ...searchOptions,
  grid: rules.object,
  refit: rules.boolean,
};

function checkGrid(grid: Grid<CellOptions>, options: TrainOptions): void {
  const names = Object.keys(grid) as (keyof CellOptions)[];
  if (names.length === 0)
    throw badOption(
      `There is nothing left to tune. Leave C or gamma open, or give a grid (${named('grid')}).`,
    );
  for (const name of names) {
    if (!Object.hasOwn(cellOptions, name) || name === 'stopAt')
      throw badOption(
        `The grid names ${showValue(name)}, which is not an option of a solver. Try C, gamma, nu, epsilon or lambda.`,
      );
    if (options[name] !== undefined)
      throw badOption(`${named(name)} is both fixed and in the grid. Give it in one place.`);
  }
}

/** Rounding in a file's text can leave a scaled value just past 1. */
const SCALED_UP_TO = 1.001;

/** A classifier's matrix that someone has scaled already is used as it is, unless a value of γ is given for it. */
function scaleFor(data: Rows, task: TaskName, options: TuneOptions): Plan['scale'] {
  if (isPrecomputed({ name: kernelName(options) })) return 'none';
  const gamma = options.gamma ?? (Object(options.kernel) as { gamma?: number }).gamma;
  const isOpen =
    !isTable(data.x) && learns[task] === 'classification' && !options.grid && gamma === undefined;
  const size = isOpen ? largestMagnitude((data.x as Matrix).values) : Infinity;
  return size <= SCALED_UP_TO && size > 0.1 && !isLopsided(data, options) ? 'none' : defaultScale(data.x);
}

export async function planTuning(data: TrainingData, options: TuneOptions): Promise<Plan> {
  const { solver } = checkOptions('tune', options, tuneRules);
  refuseStart(options);
  if (typeof solver === 'object')
    throw badOption(
      "A learner's options are fixed. Name the solver, or use search() with a function that makes learners.",
    );
  const rows = Array.isArray(data) ? data.length : ((data as Dataset)?.y?.length ?? 0);
  // The threads load while the rows are checked and divided.
  if (rows > INLINE_ROWS && !options.executor && !isUserCode({ name: kernelName(options) }))
    startThreads(threadCount(options));
  return planFit(data, options, true, (rows, task) => scaleFor(rows, task, options));
}

/** Whether each cell is the block solver, behind a pipeline or not, and no more. */
function suitsPaths(
  { solver, task, kernel, classes, multilabel }: Plan,
  { metric, grid = {} }: TuneOptions,
): boolean {
  const ranks = typeof metric === 'object' ? !!metric?.needs : ['roc-auc', 'pr-auc'].includes(metric!);
  const kernels = [
    kernel,
    ...[grid.kernel ?? []].flat().map((each) => ({ name: kernelName({ kernel: each }) })),
  ];
  return (
    solver === 'block' &&
    task !== 'one-class' &&
    !multilabel &&
    !kernels.some(isPrecomputed) &&
    !(ranks && classes > MOST_RANKED_PAIRS_CLASSES)
  );
}

async function searchPlan(plan: Plan, options: TuneOptions): Promise<Tuning> {
  const began = performance.now();
  const { data } = plan;
  const { metric, timeLimit, calibrate, refit: refits = true } = options;
  const { method = !options.grid ? 'adaptive' : data.x.rows > MOST_GRID_ROWS ? 'halving' : 'grid' } = options;
  const { grid, guide } = options.grid
    ? { grid: options.grid, guide: {} }
    : defaultSpace(plan, options, method === 'adaptive');
  checkGrid(grid, options.grid ? options : {});
  // A decision makes each fit six, so the cells do without one, unless the metric reads probabilities.
  const inCells = metric === 'log-loss' || (typeof metric === 'object' && metric?.needs === 'probabilities');
  // The exact solvers share one optimum. Most cells have too few rows for DC-SVM, so they are left to the block solver.
  const cellPlan =
    plan.solver === 'dcsvm' && !options.solver && !options.grid
      ? await planFit(data, { ...options, solver: 'block', scale: plan.scale }, true)
      : plan;
  const create = (cell: CellOptions) =>
    cellPlan.learner(checkOptions('grid', cell, cellOptions), inCells ? { calibrate } : {});
  if (decides(options)) plan.learner();
  announce(plan, options);

  const run = pick(options, runOptions);
  const loose = options.tolerance === undefined && !grid.tolerance;
  const walker =
    !inCells && suitsPaths(cellPlan, options) ? byPaths({ loose, remembers: method !== 'grid' }) : undefined;
  const share = refits ? SEARCH_SHARE[decides(options) ? 'decided' : 'plain'] : 1;
  const found = await guidedSearch(
    create,
    data,
    { ...pick(options, { ...trialOptions, ...searchOptions }), grid, method, refit: false },
    { ...run, timeLimit: timeLimit && timeLimit * share },
    { ...guide, walker, simpler: simplerFor(plan.task) },
  );
  const best = { ...found.best, score: found.expected };
  const result = warnedOf(plan.warnings, { ...found, model: undefined, best, method });
  if (!refits) return result;

  const elapsed = () => (performance.now() - began) / 1000;
  const fitted = await refit(plan, best, {
    ...run,
    timeLimit: timeLimit && Math.max(timeLimit - elapsed(), 1e-3),
  });
  const model = await finishPlan(fitted.model, plan, { ...run, signal: undefined });
  const { warnings } = model.report;
  const weak = typeof metric === 'object' ? [] : searchVerdict(result, model.task);
  const verdict = verdictIn(warnings) ? warnings.slice(0, 1) : weak;
  const isShort = fitted.warnings.length > 0 && found.stop === 'finished';
  const stop = options.signal?.aborted ? 'aborted' : isShort ? 'time-limit' : found.stop;
  const { threshold, abstain } = partsOf(model).rule ?? {};
  const unruled = (threshold ?? abstain) ? [WITHOUT_RULE] : [];
  return warnedOf([...verdict, ...result.warnings, ...fitted.warnings, ...unruled], {
    ...result,
    warnings,
    model,
    stop,
    seconds: elapsed(),
  });
}

export function tunePlan(plan: Plan, options: TuneOptions): Promise<Tuning> {
  return withCheckpoints(
    options,
    (given) => searchPlan(plan, given),
    ({ stop }) => stop === 'finished',
  );
}

/**
 * Searches for the options that score best on held-out rows, takes the simplest that does as well, and fits it to all
 * the rows. For a table it also tries the Laplacian kernel, shorter tails and a weight for each column. After an abort
 * or at the time limit it gives the best model so far.
 */
export function tune<Data extends TrainingData, const Given extends TuneOptions = TuneOptions>(
  data: Data,
  options?: Checked<Given, TuneOptions, Data>,
): Promise<Tuning<Predicted<Data, Given>>>;
export async function tune(data: TrainingData, options: TuneOptions = {}): Promise<Tuning<unknown>> {
  return tunePlan(await planTuning(data, options), options);
}
