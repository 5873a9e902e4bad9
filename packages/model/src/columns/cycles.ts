/** The year, the week and the day as features, in which the end of each lies beside its start. Times are in days. */
import { extent } from '@svmlab/core/tallies';
import type { StepGraph } from '../steps/step.js';
import type { TrainingTable } from './encoder.js';
import { timeEvidence } from './time-evidence.js';

const periods = { year: 365.2425, week: 7, day: 1 };
export type Cycle = keyof typeof periods;

export const cycleWidths = { year: 4, week: 7, day: 4 };

/** How much of its cycle has passed, from 0 to 1. */
const phase = (cycle: Cycle, days: number) => days / periods[cycle] - Math.floor(days / periods[cycle]);

/** Feature k of a cycle: a flag for each weekday from Thursday, as 1970 began; or sin θ, cos θ, ½ sin 2θ, ½ cos 2θ. */
export function cycleFeature(cycle: Cycle, k: number, days: number): number {
  if (cycle === 'week') return Number(Math.floor(days) - 7 * Math.floor(days / 7) === k);
  const harmonic = k < 2 ? 1 : 2;
  return Math.sin(Math.PI * (2 * harmonic * phase(cycle, days) + (k % 2) / 2)) / harmonic;
}

/** How many of its cycles the rows must span. A week takes two, to tell a weekday from one odd day. */
const LEAST_SPAN = { year: 0.9, week: 13 / 7, day: 0.9 };

/** The cycles that the dates span, and at more than one point, with the number of turns. */
function spannedCycles(days: Float64Array): Map<Cycle, number> {
  const [first, last] = extent(days);
  const spanned = new Map<Cycle, number>();
  for (const cycle of ['year', 'week', 'day'] as const) {
    const mean = (wave: (angle: number) => number) =>
      days.reduce((sum, day) => sum + wave(2 * Math.PI * phase(cycle, day)), 0) / days.length;
    const turns = (last - first) / periods[cycle];
    // An hour's shift for summer time moves a fixed time of day by less than this.
    if (turns >= LEAST_SPAN[cycle] && Math.hypot(mean(Math.sin), mean(Math.cos)) < 0.98)
      spanned.set(cycle, turns);
  }
  return spanned;
}

/** The cycles that show in the target, and the emphasis that a trend deserves. `times` are a column's, `perDay` to a day. */
export function findCycles(times: Float64Array, training: TrainingTable, perDay = 1) {
  const known = times.filter((time, i) => !Number.isNaN(time) && training.weights?.[i] !== 0);
  const spanned = [...spannedCycles(known.map((time) => time / perDay))];
  const candidates = spanned.map(([cycle, turns]) => ({
    turns,
    features: Array.from(
      { length: cycleWidths[cycle] },
      (_, k) => (time: number) => cycleFeature(cycle, k, time / perDay),
    ),
  }));
  const { trend, shown } = timeEvidence(times, candidates, training);
  return { trend, cycles: spanned.map(([cycle]) => cycle).filter((_, c) => shown[c]) };
}

const WEEKDAYS = ['Thursday', 'Friday', 'Saturday', 'Sunday', 'Monday', 'Tuesday', 'Wednesday'];
const WAVES = ['sin', 'cos', 'second sin', 'second cos'];

export const cycleNames = (cycle: Cycle, column: string) =>
  cycle === 'week'
    ? WEEKDAYS.map((weekday) => `${column}=${weekday}`)
    : WAVES.map((wave) => `${column}: time of ${cycle}, ${wave}`);

/** `cycleFeature` for all k, from days as [rows, 1]. */
export function cycleToOnnx(g: StepGraph, cycle: Cycle, days: string): string {
  const turns = g.op('Div', [days, periods[cycle]]);
  const whole = g.op('Floor', [turns]);
  if (cycle === 'week') {
    const weekday = g.op('Sub', [g.op('Floor', [days]), g.op('Mul', [whole, 7])]);
    const apart = g.op('Abs', [g.op('Sub', [weekday, g.reals([7], [...WEEKDAYS.keys()])])]);
    return g.toReal(g.op('Less', [apart, 0.5]));
  }
  const each = (factors: number[], unit = 1) =>
    g.reals(
      [4],
      factors.map((factor) => factor * unit),
    );
  const angles = g.op('Mul', [g.op('Sub', [turns, whole]), each([2, 2, 4, 4], Math.PI)]);
  return g.op('Div', [
    g.op('Sin', [g.op('Add', [angles, each([0, 0.5, 0, 0.5], Math.PI)])]),
    each([1, 1, 2, 2]),
  ]);
}
