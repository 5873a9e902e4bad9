import {
  checkOptions,
  rules,
  SvmlabError,
  withJob,
  type Dataset,
  type Features,
  type FittedModel,
  type Learner,
  type Run,
} from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { throwIfAborted } from '@svmlab/core/jobs';
import { learnerRule } from '../data.js';
import { metricRules, type MetricOptions } from '../judge/metric.js';
import { secondsLeft } from '../lanes.js';
import type { Division } from './dependence.js';
import { DEFAULT_FOLDS, foldRules, type FoldOptions } from './folds.js';
import { combinations, edgeFinder, keyMaker, type AnyParameters, type Edge, type Grid } from './grid.js';
import { adapt, type Rounds } from './adaptive.js';
import { expectedScore, leadOf, type Simpler } from './evidence.js';
import type { Guide } from './guide.js';
import { runRounds } from './halving.js';
import { toCell, type Cell, type Contest } from './round.js';
import { byFits, type Candidate } from './walk.js';
import { metricToSearchBy } from '../judge/imbalance.js';
import { setUpTrial, undefinedScores, type Trial } from './trial.js';

export interface SearchOptions<Parameters> extends FoldOptions, MetricOptions {
  /** A parameter named `C` is tried in rising order, each fit going on from the one before. */
  readonly grid: Grid<Parameters>;
  /**
   * `halving` tries every cell on few rows, then the best third on three times as many, and so on. `adaptive` also drops
   * a cell that is hopeless on the first fold, and fits fewer folds of large data. Default `grid`.
   */
  readonly method?: 'grid' | 'halving' | 'adaptive';
  /** Seconds for one cell, shared evenly among its folds. A cell that needs more is marked, and the search goes on. */
  readonly cellTimeLimit?: number;
  /** Whether to fit the winner to all the rows. Default true. */
  readonly refit?: boolean;
}

export interface Search<Parameters = AnyParameters, Fitted = FittedModel> {
  readonly metric: string;
  readonly best: Cell<Parameters>;
  /** The score to expect on new rows. The best of many cells was partly lucky, and this allows for that. */
  readonly expected: number;
  /** The finished cells, in the grid's order. With halving, one round after another. */
  readonly cells: readonly Cell<Parameters>[];
  /** The parameters of which the winner has the smallest or largest value tried. A better one may lie beyond. */
  readonly edges: readonly string[];
  readonly baseline: number;
  readonly division: Division;
  /** The winner, fitted to all the rows. Absent after an abort, or with `refit: false`. */
  readonly model?: Fitted;
  readonly stop: 'finished' | 'time-limit' | 'aborted';
  readonly seconds: number;
  readonly warnings: readonly string[];
}

/** The share of a time limit that is kept for fitting the winner. */
const REFIT_SHARE = 0.2;

function cellWarnings(edges: readonly Edge[], cells: readonly Cell[], best: Cell): string[] {
  const warnings = edges.map(
    ([name, side]) =>
      `The best ${name}, ${showValue(best.parameters[name])}, is the ${side} in the grid. Widen the grid: a better one may lie beyond.`,
  );
  const [failed, late] = ['failed', 'time-limit'].map((reason) =>
    cells.filter(({ stop }) => stop === reason),
  );
  if (failed.length > 0)
    warnings.push(`${failed.length} of ${cells.length} cells failed. The first: ${failed[0].error}`);
  if (late.length > 0)
    warnings.push(
      `${late.length} of ${cells.length} cells ran past their limit, and were scored unfinished. Give them more seconds (${named('cellTimeLimit')}) to judge them fairly.`,
    );
  return warnings;
}

/** Why a search has no winner. */
function noWinner({ judge }: Trial, { cells }: Rounds, signal: AbortSignal | undefined): SvmlabError {
  if (signal?.aborted)
    return new SvmlabError('aborted', 'The search was aborted before any cell had finished.');
  const refusal = cells.find((cell) => cell.refusal)?.refusal;
  if (refusal) return refusal;
  if (cells.length > 0) undefinedScores(judge, cells[0].scores);
  return new SvmlabError(
    'invalid-option',
    'The time limit passed before any cell had finished. Raise it, or use fewer rows.',
  );
}

/** Makes and checks each cell's learner, once. */
function candidateSource(create: (parameters: AnyParameters) => Learner): Contest['candidateFor'] {
  const keyOf = keyMaker();
  const made = new Map<string, Candidate>();
  let task: Learner['task'] | undefined;
  return (parameters) => {
    const key = keyOf(parameters);
    if (made.has(key)) return made.get(key)!;
    const learner = create(parameters);
    checkOptions(
      'search',
      { 'what the function gives': learner ?? null },
      { 'what the function gives': learnerRule },
    );
    if (learner.task !== (task ??= learner.task))
      throw new SvmlabError(
        'invalid-option',
        'search: the learners are for different tasks. Search one task at a time.',
      );
    return made.set(key, { parameters, learner }).get(key)!;
  };
}

/**
 * Cross-validates the learner that `create` makes for each cell of a grid, and fits the best to all the rows.
 * After an abort or at the time limit, it gives the cells that had finished.
 */
export function search<Parameters extends object, Fitted extends FittedModel>(
  create: (parameters: Parameters) => Learner<Fitted>,
  data: Dataset<Features>,
  options: SearchOptions<Parameters>,
  run: Run = {},
): Promise<Search<Parameters, Fitted>> {
  return guidedSearch(create, data, options, run, {});
}

export async function guidedSearch<Parameters extends object, Fitted extends FittedModel>(
  create: (parameters: Parameters) => Learner<Fitted>,
  data: Dataset<Features>,
  options: SearchOptions<Parameters>,
  run: Run,
  typedGuide: Guide<Parameters>,
): Promise<Search<Parameters, Fitted>> {
  const guide = typedGuide as unknown as Guide;
  const began = performance.now();
  const { signal } = run;
  checkOptions(
    'search',
    { create: create ?? null, signal },
    { create: rules.function, signal: rules.object },
  );
  const given = checkOptions(
    'search',
    { ...options, grid: options?.grid ?? null } as SearchOptions<AnyParameters>,
    {
      grid: rules.object,
      method: rules.oneOf('grid', 'halving', 'adaptive'),
      cellTimeLimit: rules.positive,
      refit: rules.boolean,
      ...foldRules,
      ...metricRules,
    },
  );
  const { grid, method, cellTimeLimit, folds, refit = true } = given;
  // The signal stays out of the job, which would reject at an abort and lose the finished cells.
  return withJob({ ...run, signal: undefined }, async (job) => {
    const candidateFor = candidateSource(create as (parameters: AnyParameters) => Learner<Fitted>);
    const first = guide.first ?? combinations(grid, folds ?? DEFAULT_FOLDS);
    const { task } = first.map(candidateFor)[0].learner;
    const trial = setUpTrial('search', task, data, given, job.seed, (rows) =>
      metricToSearchBy(task, rows, given),
    );
    const deadline = job.deadline - (refit ? REFIT_SHARE * 1000 * (run.timeLimit ?? 0) : 0);
    const adaptive = method === 'adaptive';
    const sliced = adaptive || !!guide.simpler;
    const walker = guide.walker ?? byFits;
    const contest = { trial, job: { ...job, deadline }, signal, cellTimeLimit, walker, sliced, candidateFor };
    // A search that can go past its grid has no edges.
    const edgesOf = edgeFinder(guide.neighbours ? {} : grid);
    const inTie: Simpler = guide.simpler ?? ((a, b) => edgesOf(a).length - edgesOf(b).length);
    const rounds = await (adaptive
      ? adapt(contest, first, guide, { allFolds: folds !== undefined, inTie })
      : runRounds(contest, first, guide, { halving: method === 'halving', inTie }));
    const { best: winner, complete } = rounds;
    if (!winner) throw noWinner(trial, rounds, signal);
    const cells = rounds.cells.map(toCell);
    const best =
      cells[
        rounds.cells.findLastIndex(
          ({ candidate, rows }) => candidate === winner.candidate && rows === winner.rows,
        )
      ];
    let model: FittedModel | undefined;
    if (refit && !signal?.aborted) {
      const { learner } = winner.candidate;
      const onProgress: Run['onProgress'] =
        job.progress && ((update) => (job.progress!(update), throwIfAborted(job)));
      model = await learner
        .fit(data, { ...run, timeLimit: secondsLeft(job), onProgress })
        .catch((error: unknown) => (signal?.aborted ? undefined : Promise.reject(error)));
    }
    const stop = signal?.aborted ? 'aborted' : complete ? 'finished' : 'time-limit';
    const cause = stop === 'aborted' ? 'was aborted' : 'met its time limit';
    const early = complete
      ? []
      : [`The search ${cause} after ${cells.length} cells. The winner is the best of those.`];
    const edges = edgesOf(best.parameters);
    // A winner that is on an edge only for being the simplest says nothing of what lies beyond.
    const isBestThere = ([name]: Edge) =>
      rounds.ranked.every(
        (cell) =>
          cell.parameters[name] === best.parameters[name] ||
          cell.stop === 'time-limit' ||
          leadOf(trial, winner, cell) > 0,
      );
    return {
      metric: trial.judge.metric.name,
      best: best as Cell<Parameters>,
      expected: expectedScore(trial, rounds.ranked, winner),
      cells: cells as Cell<Parameters>[],
      edges: edges.map(([name]) => name),
      baseline: trial.baseline,
      division: trial.plan.division,
      ...(model && { model: model as Fitted }),
      stop,
      seconds: (performance.now() - began) / 1000,
      warnings: [
        ...trial.warnings,
        ...undefinedScores(trial.judge, best.scores),
        ...early,
        // The cells that a search chose for itself are its own business.
        ...cellWarnings(
          edges.filter(isBestThere),
          guide.first && best.stop !== 'time-limit' ? [] : cells,
          best,
        ),
        ...(model?.report.warnings ?? []),
      ],
    };
  });
}
