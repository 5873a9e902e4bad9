/** Says whether our answers are right, and whether the goals are met. */
import type { Case, Goal, Measure, OurRunner } from './case.js';
import { cold, entryFor, typical, type Entry } from './results.js';

/** The share by which an objective may be worse than another, and count as the same. */
const AGREEMENT = 1e-5;
/** Every kernel case asks for this. */
const TOLERANCE = 1e-3;
/** As a share of C: room for the rounding in a long float64 sum. */
const FEASIBILITY = 1e-8;

export interface Verdict {
  readonly passed: boolean;
  readonly text: string;
}

const fail = (text: string): Verdict => ({ passed: false, text: `FAILED: ${text}` });
const pass = (text: string): Verdict => ({ passed: true, text });
const brief = (value: number) => value.toExponential(1);

export function entriesOf(entries: readonly Entry[], item: Case, side: 'ours' | 'peers'): Entry[] {
  return item.runners
    .flatMap((runner) => (runner.side === side && entryFor(entries, item, runner.name)) || [])
    .filter((entry) => !entry.error);
}

/** Each fit of a sweep, with the fastest peer's time. That is infinite if they were all cut off, and so is ours. */
export function cellsOf(entries: readonly Entry[], item: Case, runner: string) {
  const peers = entriesOf(entries, item, 'peers');
  return (entryFor(entries, item, runner)?.cells ?? []).map(({ seconds = Infinity, objective, stop }, k) => {
    const theirs = peers.flatMap(({ cells }) => cells?.[k] ?? []);
    const best = Math.min(...theirs.map((cell) => cell.objective ?? Infinity));
    const worse = objective! > best + AGREEMENT * Math.abs(best);
    return {
      seconds,
      peerSeconds:
        theirs.length > 0 ? Math.min(...theirs.map((cell) => cell.seconds ?? Infinity)) : undefined,
      fault: seconds < Infinity && (stop !== 'converged' || worse),
    };
  });
}

/** Every objective here is minimised. Ours is held against the best peer's, or else against our other solvers'. */
export function verdictOn(entries: readonly Entry[], item: Case, runner: OurRunner): Verdict {
  const ours = entryFor(entries, item, runner.name);
  if (!ours) return pass('');
  if (ours.error) return fail(ours.error);
  if (ours.cutOffSeconds !== undefined) return fail('it did not finish');
  if (item.job.kind === 'sweep') {
    const faults = cellsOf(entries, item, runner.name).filter(({ fault }) => fault).length;
    return faults > 0 ? fail(`${faults} of its fits are unconverged or worse than a peer's`) : pass('');
  }
  if (item.job.kind !== 'fit') return pass('');
  if (runner.approximate) return pass('approximate');
  if (ours.stop !== 'converged') return fail(`it stopped with "${ours.stop}"`);
  if (!Number.isFinite(ours.objective)) return fail('it has no objective');
  if (ours.violation !== undefined) {
    const text = `worst violation on any row ${brief(ours.violation)}, infeasibility ${brief(ours.infeasibility!)}`;
    return ours.violation <= TOLERANCE && ours.infeasibility! <= FEASIBILITY ? pass(text) : fail(text);
  }
  const exact = {
    ...item,
    runners: item.runners.filter((other) => other !== runner && !('approximate' in other)),
  };
  const [best] = (['peers', 'ours'] as const).flatMap((side) =>
    entriesOf(entries, exact, side)
      .filter((entry) => entry.objective !== undefined)
      .sort((a, b) => a.objective! - b.objective!),
  );
  if (!best) return pass('unchecked: nothing to compare with');
  const excess = (ours.objective! - best.objective!) / Math.abs(best.objective!);
  if (excess > AGREEMENT) return fail(`${best.runner}'s objective is better by ${brief(excess)}`);
  return pass(
    excess < -AGREEMENT ? `better than ${best.runner} by ${brief(-excess)}` : `agrees with ${best.runner}`,
  );
}

/** Seconds, megabytes, or work per second. */
export function measureOf(entry: Entry | undefined, measure: Measure): number | undefined {
  if (!entry || entry.error) return undefined;
  if (measure === 'memory') return entry.peakBytes && entry.peakBytes / 1e6;
  if (measure === 'time') return cold(entry);
  const seconds = typical(measure === 'predict' ? entry.predictSeconds : entry.seconds);
  return measure === 'rate' ? entry.work && seconds && entry.work / seconds : seconds;
}

export interface Outcome {
  readonly ours: number;
  readonly rival?: { readonly name: string; readonly value: number; readonly cutOff: boolean };
  /** The rival's measure over ours; only a lower bound if the rival was cut off. */
  readonly ratio?: number;
  /** Absent without a target, or when too little was measured to tell. */
  readonly met?: boolean;
}

function rivalsFor(
  entries: readonly Entry[],
  all: readonly Case[],
  item: Case,
  against: Goal['against'],
): Entry[] {
  if (!against) return [];
  if (against === 'peers') return entriesOf(entries, item, 'peers');
  const home = all.find(({ name }) => name === against.case) ?? item;
  return [entryFor(entries, home, against.runner) ?? []].flat().filter((entry) => !entry.error);
}

export function outcomeOf(
  entries: readonly Entry[],
  all: readonly Case[],
  item: Case,
  goal: Goal,
): Outcome | undefined {
  const { measure, least = -Infinity, most = Infinity } = goal;
  const entry = entryFor(entries, item, goal.runner);
  const ours = measureOf(entry, measure);
  if (ours === undefined) return undefined;
  const within = (value: number) =>
    (goal.least ?? goal.most) === undefined ? undefined : value >= least && value <= most;
  if (!goal.against) return { ours, met: within(ours) };

  const rivals = rivalsFor(entries, all, item, goal.against).flatMap((other) => {
    const value = measureOf(other, measure) ?? (measure === 'predict' ? undefined : other.cutOffSeconds);
    const name = other.case === item.name ? other.runner : `${other.runner} on ${other.case}`;
    return value === undefined ? [] : [{ name, value, cutOff: !other.seconds }];
  });
  if (rivals.length === 0) return { ours };
  const [rival] = rivals.sort((a, b) => a.value - b.value);
  const ratio = rival.value / ours;
  const undecided = rival.cutOff && ratio <= most && (ratio < least || most < Infinity);
  return { ours, rival, ratio, met: undecided ? undefined : within(ratio) };
}
