/** Fits a search's cells by the block solver's path along C, in place of one model for each. */
import { childSeed, type Job, type Learner } from '@svmlab/core';
import { gather } from '@svmlab/core/numerics';
import { runPath, type HeldOut, type PathInput } from '@svmlab/solvers-kernel/fitting';
import { classScores } from '@svmlab/model/forms';
import {
  halvesOf,
  keyMaker,
  refusalIn,
  runWithin,
  type Attempt,
  type Candidate,
  type Course,
  type Sides,
  type Walk,
  type Walker,
} from '@svmlab/workflow/trials';
import { layFold, layTogether, sharesKernel, type Laid } from './lay-out.js';

type Settings = PathInput['settings'][number];
type Shares = NonNullable<HeldOut['shares']>;

/** Scores of held-out rows hardly move once the gap is this small a part of the margin, or of a regression's tube. */
const LOOSE = { margin: 0.03, ofTube: 0.25 };
/** An abort loses a task's cells, so it takes no more than have this many kernel values between them. */
const VALUES_IN_A_TASK = 4e8;

interface Manner {
  /** Solves to a tolerance that is enough for ranking. */
  readonly loose: boolean;
  /** Keeps every fit's α, for later batches to start from. */
  readonly remembers: boolean;
}

function settingsOf(learner: Learner, { loose }: Manner): Settings {
  const settings = (halvesOf.get(learner)?.inner ?? learner).options as unknown as Settings;
  const tube = settings.task === 'svr' ? LOOSE.ofTube * settings.epsilon : 0;
  const enough = settings.task === 'svc' ? LOOSE.margin : Math.min(LOOSE.margin, tube);
  return loose ? { ...settings, tolerance: Math.max(settings.tolerance, enough) } : settings;
}

/** A finished fit, from which one with the same kernel may start. Its rows are numbered as the search's. */
interface Known {
  readonly fold: number;
  readonly C: number;
  readonly rows: number;
  readonly shares: Shares;
}

const priceOf = ({ parameters: { C = 1 } }: Candidate) => C as number;

/** The fit on the most rows, then that of the nearest C, where another fold counts as a factor of 3. */
function nearestTo(known: readonly Known[], fold: number, C: number): Known | undefined {
  const distance = (other: Known) =>
    Math.abs(Math.log(other.C / C)) + (other.fold === fold ? 0 : Math.log(3));
  const size = ({ rows }: Known) => Math.round(4 * Math.log(rows));
  return known.toSorted(
    (a, b) => size(b) - size(a) || distance(a) - distance(b) || a.C - b.C || a.fold - b.fold,
  )[0];
}

function startIn({ origins }: Laid, rows: number, earlier: Shares): Shares {
  const places = new Int32Array(rows).fill(-1);
  origins.forEach((row, place) => (places[row] = place));
  return { ...earlier, trainingRows: gather(places, earlier.trainingRows) };
}

/** Some cells of a chain, and what they may start from. */
interface Leg {
  readonly cells: readonly Candidate[];
  readonly folds: readonly number[];
  readonly sides: readonly Sides[];
  readonly starts: readonly (Shares | undefined)[];
  readonly leavesShares: boolean;
}

async function runLeg(leg: Leg, course: Course, manner: Manner, own: Job): Promise<[Attempt, Known?][]> {
  const { cells, folds, sides, starts } = leg;
  const { trial, job, cellTimeLimit } = course;
  const laid = sharesKernel(cells[0], course)
    ? layTogether(course, sides)
    : await layFold(cells[0].learner, sides[0], job);
  const ranks = !!trial.judge.metric.needs && cells[0].learner.task !== 'regression';
  const input: PathInput = {
    data: laid.data,
    folds: laid.folds.map((fold, f) => ({
      ...fold,
      start: starts[f] && startIn(laid, trial.data.x.rows, starts[f]),
    })),
    settings: cells.map(({ learner }) => settingsOf(learner, manner)),
    wanted: { scores: ranks, shares: leg.leavesShares },
    seconds: cellTimeLimit && cellTimeLimit / trial.plan.count,
  };
  return (await runPath(input, own)).flatMap((fits, f) =>
    fits.map((heldOut, c): [Attempt, Known?] => {
      const { head, scores, shares, stop, seconds } = heldOut;
      const outputs = {
        predicted: laid.predictions(heldOut),
        ...(ranks && { scores: classScores(head, scores!) }),
      };
      const attempt = { candidate: cells[c], fold: folds[f], sides: sides[f], seconds, stop, outputs };
      if (!shares || stop !== 'converged') return [attempt];
      const renumbered = { ...shares, trainingRows: gather(laid.origins, shares.trainingRows) };
      return [
        attempt,
        { fold: folds[f], C: priceOf(cells[c]), rows: sides[f].train.length, shares: renumbered },
      ];
    }),
  );
}

function refused({ cells, folds, sides }: Leg, error: unknown): [Attempt, Known?][] {
  const ending = { seconds: 0, stop: 'stalled', outputs: refusalIn(error) } as const;
  return cells.flatMap((candidate) =>
    folds.map((fold, f): [Attempt] => [{ ...ending, candidate, fold, sides: sides[f] }]),
  );
}

export function byPaths(manner: Manner): Walker {
  const keyOf = keyMaker();
  const memory = new Map<string, Known[]>();

  function walk(
    chain: readonly Candidate[],
    folds: readonly number[],
    course: Course,
    known: readonly Known[],
  ): Walk {
    const starts = folds.map((fold) => nearestTo(known, fold, priceOf(chain[0]))?.shares);
    return async (lane) => {
      const sides = folds.map(course.sidesOf);
      const count = Math.ceil(VALUES_IN_A_TASK / sides[0].train.length ** 2);
      const rest = chain.slice(count);
      const leg = {
        cells: chain.slice(0, count),
        folds,
        sides,
        starts,
        leavesShares: manner.remembers || rest.length > 0,
      };
      const run = { ...lane, seed: childSeed(course.job.seed, folds[0]) };
      const results = await runWithin(course.job, run, (own) => runLeg(leg, course, manner, own)).catch(
        (error: unknown) => refused(leg, error),
      );
      const found = results.flatMap(([, each]) => each ?? []);
      if (manner.remembers) memoryOf(chain).push(...found);
      return {
        attempts: results.map(([attempt]) => attempt),
        next: rest.length > 0 ? walk(rest, folds, course, found) : undefined,
      };
    };
  }

  function memoryOf([{ parameters }]: readonly Candidate[]): Known[] {
    const key = keyOf({ ...parameters, C: 0 });
    return memory.get(key) ?? memory.set(key, []).get(key)!;
  }

  return (chain, folds, course) =>
    (sharesKernel(chain[0], course) ? [folds] : folds.map((fold) => [fold])).map((some) =>
      walk(chain, some, course, memoryOf(chain)),
    );
}
