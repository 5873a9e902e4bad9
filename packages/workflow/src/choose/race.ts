/** One round of an adaptive search: cells join it in batches, and go on to more folds only while they can still win. */
import { isShare } from '@svmlab/core/wording';
import { isAhead, rank, simplestNear, type Simpler } from './evidence.js';
import type { AnyParameters } from './grid.js';
import { beyond, type Guide } from './guide.js';
import { openRound, type Contest, type Standing } from './round.js';
import type { Candidate } from './walk.js';

/** In standard errors: how far behind a cell is dropped after its first fold, and after its second. */
const HOPELESS = [3, 1.5];
/** In standard errors: the gain that makes it worth trying a cell's neighbours. */
const WORTH_A_STEP = 0.5;
/** Fewer parts say too little of a score's error. */
const LEAST_PARTS = 4;
/** Held-out rows in a fold. */
const MOST_TESTED = 20_000;

/** A part of the whole search's progress. */
interface Stretch {
  readonly phase: string;
  readonly from: number;
  readonly to: number;
}

export function openRace(
  contest: Contest,
  guide: Guide,
  inTie: Simpler,
  share: number,
  folds: readonly number[],
) {
  const { trial, job, candidateFor } = contest;
  const round = openRound(contest, { share, mostTested: MOST_TESTED });
  const entered = new Set<Candidate>();
  const ranked = (on = folds) => rank(trial, round.standings([...entered], on), inTie);
  let stopped = false;
  let stretch: Stretch = { phase: 'searching', from: 0, to: 1 };

  /** A climb's length is not known ahead, so each batch takes a share of what is left of the stretch. */
  async function fit(candidates: readonly Candidate[], on: readonly number[]): Promise<void> {
    if (stopped || candidates.length === 0 || on.length === 0) return;
    const { phase, from, to } = stretch;
    const [top] = ranked();
    const { name } = trial.judge.metric;
    const score =
      top && (isShare(name) ? `${(100 * top.score).toFixed(1)}%` : Number(top.score.toPrecision(4)));
    const news = top ? `${phase}, best ${name} ${score}` : phase;
    const reached = (fraction: number) => from + 0.3 * fraction * (to - from);
    stopped = !(await round.run(candidates, on, (fraction) =>
      job.progress?.({ phase: news, fraction: reached(fraction) }),
    ));
    stretch = { phase, from: reached(1), to };
  }

  async function enter(cells: readonly AnyParameters[]): Promise<void> {
    let hopeful = [...new Set(cells.map(candidateFor))].filter((candidate) => !entered.has(candidate));
    for (const candidate of hopeful) entered.add(candidate);
    for (const [fold, errors] of HOPELESS.slice(0, folds.length).entries()) {
      const met = folds.slice(0, fold + 1);
      await fit(hopeful, [fold]);
      // The cell that leads on all the folds is a fairer rival than one that was lucky on these.
      const rival = ranked()[0]?.candidate;
      const [ahead] = rank(trial, round.standings([...hopeful, ...(rival ? [rival] : [])], met), inTie);
      const canWin = (cell: Standing) =>
        cell.stop !== 'failed' &&
        !(ahead && ahead.parts.length >= LEAST_PARTS && isAhead(trial, ahead, cell, errors));
      hopeful = round
        .standings(hopeful, met)
        .filter(canWin)
        .map(({ candidate }) => candidate);
    }
    await fit(hopeful, folds.slice(HOPELESS.length));
  }

  /** With all the rows the simplest will do. On fewer, the final model can afford more than the round shows. */
  function winner(): Standing | undefined {
    const all = ranked();
    return all.length > 0 && guide.simpler && share === 1 ? simplestNear(trial, all, guide.simpler) : all[0];
  }

  const cells = (): Standing[] =>
    [...entered].flatMap((candidate) => {
      const met = folds.filter((fold) => round.standings([candidate], [fold]).length > 0);
      const [cell] = met.length > 0 ? round.standings([candidate], met) : [];
      return !cell ? [] : met.length < folds.length ? { ...cell, dropped: true as const } : cell;
    });

  return {
    ranked,
    winner,
    isStopped: () => stopped,
    /** Enters the seeds, and then the cells `around` each one that takes the lead by enough. */
    async climb(seeds: readonly AnyParameters[], around: Guide['neighbours'], next: Stretch): Promise<void> {
      stretch = next;
      let [last] = ranked();
      await enter(seeds);
      for (let top; around && !stopped && (top = ranked()[0]); last = top) {
        if (last && !isAhead(trial, top, last, WORTH_A_STEP)) return;
        await enter(around(top.parameters));
      }
    },
    /** Tries the neighbours of the top cell and of the winner, until neither is on an edge. */
    async surround(): Promise<void> {
      for (let best; !stopped && (best = winner());) {
        const more = [ranked()[0], best].flatMap((cell) => beyond(guide, cell, cells()));
        if (more.length === 0) return;
        await enter(more);
      }
    },
    cells,
  };
}
