/** Every cell on every fold: on all the rows at once, or by successive halving. */
import { range } from '@svmlab/core/numerics';
import { weightedRows } from '../data.js';
import { classSizes } from '../judge/imbalance.js';
import type { Rounds } from './adaptive.js';
import { isTie, rank, simplestNear, type Simpler } from './evidence.js';
import type { AnyParameters } from './grid.js';
import { beyond, type Guide } from './guide.js';
import { openRound, type Contest, type Standing } from './round.js';
import { LEAST_CLASS_ROWS } from './sides.js';
import type { Trial } from './trial.js';

const FACTOR = 3;
/** Fewer training rows than this say little about what suits all of them. */
const LEAST_ROWS = { inAll: 200, perClass: LEAST_CLASS_ROWS };

/** The share of the rows that each round trains on. The last has them all. */
function halvingShares({ data, plan, judge }: Trial, cells: number): number[] {
  const rows = weightedRows(data).length;
  const trained = 1 - 1 / plan.count;
  const { length: classes } = judge.classes;
  // A rarer class than the second is topped up by the draw, but a round needs two classes in their true proportion.
  const second = classes > 0 ? (classSizes(data)[1] ?? rows) : rows;
  const least = Math.max(
    Math.max(LEAST_ROWS.inAll, LEAST_ROWS.perClass * classes) / rows,
    LEAST_ROWS.perClass / second,
  );
  const shares = [1];
  while (FACTOR ** shares.length < cells && (trained * shares[0]) / FACTOR >= least)
    shares.unshift(shares[0] / FACTOR);
  return shares;
}

/**
 * The best third of the cells, unless the round could not tell them from the rest. If none stands out from the others or the baseline, all go on.
 * Cells that tie across the cut go on together; or, if the best is clearly ahead of them, stop together.
 */
function survivors(
  { judge, baseline }: Trial,
  ranked: readonly Standing[],
  entered: number,
): readonly Standing[] {
  const [best] = ranked;
  const lead = (score: number) => (judge.metric.better === 'higher' ? 1 : -1) * (best.score - score);
  const error = best.spread / Math.sqrt(best.scores.length);
  const kept = ranked.slice(0, Math.ceil(entered / FACTOR));
  const { score: cut } = kept.at(-1)!;
  const unclear = isTie(best.score, cut) || lead(cut) <= 3 * error;
  if (unclear && lead(baseline) <= error) return ranked;
  const tied = ranked
    .slice(kept.length)
    .filter(({ score, stop }) => isTie(score, cut) && stop !== 'time-limit');
  if (tied.length === 0 || unclear) return [...kept, ...tied];
  return kept.filter(({ score }) => !isTie(score, cut));
}

export async function runRounds(
  contest: Contest,
  all: readonly AnyParameters[],
  guide: Guide,
  { halving, inTie }: { halving: boolean; inTie: Simpler },
): Promise<Rounds> {
  const { trial, job, candidateFor } = contest;
  const shares = halving ? halvingShares(trial, all.length) : [1];
  const folds = [...range(trial.plan.count)];
  let cells: Standing[] = [];
  let candidates = all.map(candidateFor);
  let result: Omit<Rounds, 'cells'> = { ranked: [], complete: true };
  for (const [index, share] of shares.entries()) {
    const phase = shares.length > 1 ? `searching, round ${index + 1} of ${shares.length}` : 'searching';
    const round = openRound(contest, { share });
    const earlier = cells;
    let ranked: Standing[] = [];
    for (let more = candidates; more.length > 0;) {
      const complete = await round.run(more, folds, (fraction) => job.progress?.({ phase, fraction }));
      cells = earlier.concat(round.standings(candidates, folds));
      ranked = rank(trial, cells.slice(earlier.length), inTie);
      if (!complete && cells.length === 0) {
        // No cell has met every fold, so the first fold decides.
        cells = round.standings(candidates, [0]).map((cell) => ({ ...cell, dropped: true }));
        ranked = rank(trial, cells, inTie);
      }
      // Part of a round may lack the last round's winner, which then stands.
      if (ranked.length === 0 || (!complete && earlier.length > 0)) return { ...result, cells, complete };
      const best = guide.simpler ? simplestNear(trial, ranked, guide.simpler) : ranked[0];
      result = { ranked, best, complete };
      if (!complete) return { ...result, cells };
      more = [...new Set([ranked[0], best].flatMap((cell) => beyond(guide, cell, cells)).map(candidateFor))];
      candidates = candidates.concat(more);
    }
    const kept = new Set(survivors(trial, ranked, candidates.length).map(({ candidate }) => candidate));
    candidates = candidates.filter((candidate) => kept.has(candidate));
  }
  return { ...result, cells };
}
