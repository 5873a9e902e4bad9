/**
 * Which kind of round comes next. No property of the data tells reliably which is best, and the best changes as a solve
 * goes on. So each has turns, and more of them the more it has just lowered the objective for its counted work.
 */
import { sum } from '@svmlab/core/numerics';

/**
 * A block for SMO is made of the `worst` violators; of `varied` ones, as the very worst of many are much alike; or of the
 * `neighbours` of the worst.
 */
export type Selection = 'worst' | 'varied' | 'neighbours';
/** The dear rounds: `newton` on all the free variables, and the `active-set` method on those of the last block. */
type Method = 'newton' | 'active-set';
type Strategy = Selection | Method;

/** What is possible in a round. */
interface Offer {
  readonly selections: readonly Selection[];
  /** The work that each is expected to take, or Infinity. */
  readonly costs: Readonly<Record<Method, number>>;
}

export interface Strategist {
  choose(offer: Offer): Strategy;
  /** Takes note of what the chosen round gained, and of its work. */
  learn(gain: number, work: number): void;
}

/** The share that even the poorest selection keeps, beside the best's 1, so that a change is noticed. */
const LEAST_SHARE = 1 / 16;
/** One round counts as no more than this many times better or worse than those before it. */
const MOST_RATIO = 4;
/** A method has its turn when SMO has done its cost times its patience. This is the range of that. */
const LEAST_PATIENCE = 0.05;
const MOST_PATIENCE = 16;
/** SMO's gains dwindle, so what a method gains now saves this many times the work that it would seem to. */
const WORTH = 4;
/** The most by which one poor turn raises the patience. Newton's first step pays for a factor that later ones share. */
const MOST_SETBACK: Readonly<Record<Method, number>> = { newton: 2, 'active-set': 8 };

const methods = Object.keys(MOST_SETBACK) as Method[];
const within = (least: number, most: number, value: number) => Math.min(most, Math.max(least, value));

export function createStrategist(): Strategist {
  const shares = { varied: 1, worst: 0.5, neighbours: 0.25 };
  /** The turns that each selection is owed. */
  const owed = { varied: 0, worst: 0, neighbours: 0 };
  const patience = { newton: 0.1, 'active-set': 0.5 };
  /** SMO's work that each method has not yet drawn on. */
  const saved = { newton: 0, 'active-set': 0 };
  /** The last few SMO rounds, the latest weighing most, and the mean logarithm of each one's rate over theirs. */
  const recent = { gain: 0, work: 0, trend: 0 };
  let rivals: readonly Selection[] = [];
  let chosen: Strategy;

  function select(selections: readonly Selection[]): Selection {
    const all = sum(selections.map((name) => shares[name]));
    for (const name of selections) owed[name] += shares[name] / all;
    const next = selections.reduce((a, b) => (owed[a] >= owed[b] ? a : b));
    owed[next]--;
    return next;
  }

  function judgeSelection(name: Selection, ratio: number): void {
    // Every selection gains less and less, which says nothing against the one that came last.
    const surprise = Math.log(within(1 / MOST_RATIO, MOST_RATIO, ratio)) - recent.trend;
    recent.trend += surprise / 5;
    shares[name] *= Math.exp(surprise);
    const best = Math.max(...rivals.map((rival) => shares[rival]));
    for (const rival of rivals) shares[rival] = Math.max(LEAST_SHARE, shares[rival] / best);
  }

  function judgeMethod(name: Method, ratio: number, work: number): void {
    const merit = within(1 / MOST_SETBACK[name], MOST_RATIO, WORTH * ratio || 0);
    patience[name] = within(LEAST_PATIENCE, MOST_PATIENCE, patience[name] / merit);
    saved[name] = merit > 1 / 2 ? Math.max(0, saved[name] - patience[name] * work) : 0;
  }

  return {
    choose({ selections, costs }) {
      const due = methods.find((name) => saved[name] > patience[name] * costs[name]);
      // Without a limit, a long wait would pay for many turns in a row.
      if (due) saved[due] = Math.min(saved[due], 2 * patience[due] * costs[due] + recent.work);
      rivals = selections;
      return (chosen = due ?? select(selections));
    },
    learn(gain, work) {
      const ratio = gain / work / (recent.gain / recent.work);
      if (chosen === 'newton' || chosen === 'active-set') return judgeMethod(chosen, ratio, work);
      if (rivals.length > 1 && ratio >= 0) judgeSelection(chosen, ratio);
      for (const name of methods) saved[name] += work;
      recent.gain = recent.gain / 2 + gain;
      recent.work = recent.work / 2 + work;
    },
  };
}
