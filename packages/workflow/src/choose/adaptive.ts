/**
 * A search that spends its fits where they may change the winner. On a few thousand rows it tries each kind of model,
 * and climbs from cell to neighbouring cell. The best then go on to more rows.
 */
import { range } from '@svmlab/core/numerics';
import { weightedRows } from '../data.js';
import { classSizes } from '../judge/imbalance.js';
import { errorOf, isAhead, leadOf, rank, type Simpler } from './evidence.js';
import type { AnyParameters } from './grid.js';
import type { Guide } from './guide.js';
import { openRace } from './race.js';
import type { Contest, Standing } from './round.js';
import type { Trial } from './trial.js';

/** Training rows for the first round: in all, for each class, and for the second commonest. */
const FIRST_ROWS = { inAll: 2500, perClass: 40, ofSecond: 100 };
/** Each round has between so many times the rows of the last. */
const GROWTH = { least: 1.6, most: 4.5 };
/** Held-out rows: more folds are fitted until there are enough. */
const ENOUGH_TESTED = 6000;
/** In standard errors: a gain from more rows that is worth a last round, and a loss that rules a cell out of the next. */
const ERRORS = { learning: 3, behind: 2 };

export interface Rounds {
  readonly cells: readonly Standing[];
  /** The cells of the round that decided, best first. */
  readonly ranked: readonly Standing[];
  readonly best?: Standing;
  readonly complete: boolean;
}

/** The share of the rows that each round trains on. The last has them all. */
function sharesOf({ data, plan, judge }: Trial): number[] {
  const rows = weightedRows(data).length;
  const { length: classes } = judge.classes;
  const second = classes > 0 ? (classSizes({ y: data.y })[1] ?? rows) : rows;
  const first = Math.max(
    FIRST_ROWS.inAll,
    FIRST_ROWS.perClass * classes,
    (FIRST_ROWS.ofSecond * rows) / second,
  );
  const growth = (rows * (1 - 1 / plan.count)) / first;
  if (growth < GROWTH.least) return [1];
  const steps = Math.ceil(Math.log(growth) / Math.log(GROWTH.most));
  return Array.from({ length: steps + 1 }, (_, step) => growth ** (step / steps - 1));
}

/** Folds of groups or of times differ too much for some to speak for the rest. */
function foldsOf({ data, plan }: Trial, all: boolean): number[] {
  const { grouped, ordered, time } = plan.division;
  const enough = Math.ceil((ENOUGH_TESTED * plan.count) / weightedRows(data).length);
  return [
    ...range(all || grouped || ordered || time !== undefined ? plan.count : Math.min(plan.count, enough)),
  ];
}

/** The best cell, and the best of one other kind if the round could not rule it out. */
function finalists(trial: Trial, [top, ...rest]: readonly Standing[], { akin }: Guide): AnyParameters[] {
  const other = rest.find(({ parameters }) => !akin?.(parameters, top.parameters));
  return [top, ...(other && !isAhead(trial, top, other, 1) ? [other] : [])].map(
    ({ parameters }) => parameters,
  );
}

export async function adapt(
  contest: Contest,
  first: readonly AnyParameters[],
  guide: Guide,
  { allFolds, inTie }: { allFolds: boolean; inTie: Simpler },
): Promise<Rounds> {
  const { trial } = contest;
  const { turns = [], neighbours, onward = () => [] } = guide;
  const shares = sharesOf(trial);
  const folds = foldsOf(trial, allFolds);
  const count = turns.length + shares.length;
  const stretch = (step: number, r: number) => ({
    phase: shares.length > 1 ? `searching, round ${r + 1} of ${shares.length}` : 'searching',
    from: step / count,
    to: (step + 1) / count,
  });

  let race = openRace(contest, guide, inTie, shares[0], folds);
  await race.climb(first, neighbours, stretch(0, 0));
  for (const [t, turn] of turns.entries()) {
    const [top] = race.ranked();
    if (top) await race.climb(turn(top.parameters), neighbours, stretch(t + 1, 0));
  }
  await race.surround();
  const cells = race.cells();
  let complete = !race.isStopped();

  let earlier: Standing | undefined;
  for (let r = 1; r < shares.length && complete && race.winner(); r++) {
    const ranked = race.ranked();
    const [top] = ranked;
    // The last round costs more than all the others. It is spared if the one before gained little from its rows.
    if (
      r === shares.length - 1 &&
      earlier &&
      leadOf(trial, top, earlier) <= ERRORS.learning * errorOf(top.parts)
    )
      break;
    const behind = ranked
      .filter((cell) => r > 1 && isAhead(trial, top, cell, ERRORS.behind))
      .map(({ candidate }) => candidate);
    const around = (cell: AnyParameters) =>
      onward(cell).filter((each) => !behind.includes(contest.candidateFor(each)));
    const seeds = guide.onward
      ? [...finalists(trial, ranked, guide), ...around(top.parameters)]
      : ranked
          .filter((cell) => !isAhead(trial, top, cell, ERRORS.behind))
          .slice(0, Math.ceil(ranked.length / 3))
          .map(({ parameters }) => parameters);
    const next = openRace(contest, guide, inTie, shares[r], folds);
    await next.climb(seeds, around, stretch(turns.length + r, r));
    cells.push(...next.cells());
    complete = !next.isStopped();
    // Part of a round may lack the last round's winner, which then stands.
    if (!next.ranked().some(({ candidate }) => candidate === top.candidate)) break;
    [earlier, race] = [top, next];
  }
  const ranked = race.ranked();
  // A search that is stopped early may have no cell that has met every fold.
  if (ranked.length === 0)
    return { cells, ranked: rank(trial, cells, inTie), best: rank(trial, cells, inTie)[0], complete };
  return { cells, ranked, best: race.winner(), complete };
}
