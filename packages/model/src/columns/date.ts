/**
 * A column of dates becomes features that will still mean something next year: the time of year, the weekday, the time
 * of day, and a trend, which is the count of days. All are in UTC.
 */
import type { Column, Reading } from '@svmlab/core';
import { extent } from '@svmlab/core/tallies';
import * as v from 'valibot';
import { reading } from '../schemas.js';
import type { StepGraph } from '../steps/step.js';
import { toValues } from './cells.js';
import type { Encoder, EncoderTools, TrainingTable, Treatment } from './encoder.js';
import { knownMean } from './numeric.js';
import { isRowTime } from './row-time.js';
import { DAY_MS, readDate, settled } from './spelling.js';
import { timeEvidence } from './time-evidence.js';

/** In days. */
const periods = { year: 365.2425, week: 7, day: 1 };
type Cycle = keyof typeof periods;
type Part = 'trend' | Cycle;

export interface DateColumn {
  readonly type: 'date';
  readonly name: string;
  /** The trend of a missing cell. Its other features are 0. */
  readonly fill: number;
  readonly reading?: Reading;
  /** What its features are, in order. Default: the trend alone. */
  readonly parts?: readonly Part[];
}

const widths = { trend: 1, year: 4, week: 7, day: 4 };
const partsOf = ({ parts = ['trend'] }: DateColumn) => parts;
const featureCount = (column: DateColumn) => partsOf(column).reduce((sum, part) => sum + widths[part], 0);

/** How much of its cycle has passed, from 0 to 1. */
const phase = (cycle: Cycle, days: number) => days / periods[cycle] - Math.floor(days / periods[cycle]);

/** Feature k of a cycle: a flag for each weekday from Thursday, as 1970 began; or sin θ, cos θ, ½ sin 2θ, ½ cos 2θ. */
function cycleFeature(cycle: Cycle, k: number, days: number): number {
  if (cycle === 'week') return Number(Math.floor(days) - 7 * Math.floor(days / 7) === k);
  const harmonic = k < 2 ? 1 : 2;
  return Math.sin(Math.PI * (2 * harmonic * phase(cycle, days) + (k % 2) / 2)) / harmonic;
}

function toDays(cell: unknown, order?: string): number {
  if (cell instanceof Date) return cell.getTime() / DAY_MS;
  return typeof cell === 'string' ? settled(readDate(cell), order ? order === 'mdy' : undefined) : NaN;
}

export const dateEncoder: Encoder<DateColumn> = {
  schema: v.strictObject({
    type: v.literal('date'),
    name: v.string(),
    fill: v.number(),
    reading,
    parts: v.optional(v.array(v.picklist(['trend', 'year', 'week', 'day']))),
  }),
  width: featureCount,
  encode(column, cells) {
    const values = toValues(
      column,
      cells,
      (cell) => toDays(cell, column.reading?.dateOrder),
      'a Date, or text like "2024-03-31"',
    );
    const parts = partsOf(column);
    return {
      stored: cells.rows * featureCount(column),
      write(i, put) {
        const days = values[i];
        let place = 0;
        for (const part of parts) {
          if (part === 'trend') put(place++, Number.isNaN(days) ? column.fill : days);
          else for (let k = 0; k < widths[part]; k++) put(place++, cycleFeature(part, k, days) || 0);
        }
      },
    };
  },
};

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

/**
 * The row's own time will be later in every new row, so its trend is kept only as far as it explains the target, and is
 * held at the edge. Any other date, such as a birth date, is a quantity. Both get the cycles that show in the target.
 */
function chooseParts(given: Column & { type: 'date' }, training: TrainingTable): Map<Part, Treatment> {
  const { values } = given;
  const known = values.filter((day, i) => !Number.isNaN(day) && training.weights?.[i] !== 0);
  const spanned = [...spannedCycles(known)];
  const candidates = spanned.map(([cycle, turns]) => ({
    turns,
    features: Array.from({ length: widths[cycle] }, (_, k) => (day: number) => cycleFeature(cycle, k, day)),
  }));
  const { trend, shown } = timeEvidence(values, candidates, training);
  const cycles = spanned.filter((_, c) => shown[c]);
  const parts = new Map<Part, Treatment>();
  if (!isRowTime(given)) parts.set('trend', {});
  else if (trend) parts.set('trend', { emphasis: trend, beyond: 'held', isTrend: true });
  for (const [cycle] of cycles) parts.set(cycle, { emphasis: 0, beyond: cycle === 'week' ? 'held' : 'free' });
  return parts;
}

const WEEKDAYS = ['Thursday', 'Friday', 'Saturday', 'Sunday', 'Monday', 'Tuesday', 'Wednesday'];
const WAVES = ['sin', 'cos', 'second sin', 'second cos'];

/** `cycleFeature` for all k, from days as [rows, 1]. */
function cycleToOnnx(g: StepGraph, cycle: Cycle, days: string): string {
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

export const dateTools: EncoderTools<DateColumn> = {
  fit(given, training) {
    const dates = given as Column & { type: 'date' };
    const column = {
      type: 'date',
      name: dates.name,
      fill: knownMean(dates.values, training.weights).fill,
      ...(dates.reading && { reading: dates.reading }),
    } as const;
    if (!training.calendar) return { column, treatments: [{}] };
    const parts = chooseParts(dates, training);
    return {
      column: { ...column, parts: [...parts.keys()] },
      treatments: [...parts].flatMap(([part, treatment]) =>
        new Array<Treatment>(widths[part]).fill(treatment),
      ),
    };
  },
  names: (column) =>
    partsOf(column).flatMap((part) => {
      if (part === 'trend') return column.name;
      if (part === 'week') return WEEKDAYS.map((weekday) => `${column.name}=${weekday}`);
      return WAVES.map((wave) => `${column.name}: time of ${part}, ${wave}`);
    }),
  toOnnx(column, g, name) {
    const about = 'Days since 1970-01-01 UTC; NaN if missing';
    const given = g.unsqueeze(g.input({ name, type: g.precision, shape: ['rows'], about }), 1);
    const missing = g.op('IsNaN', [given]);
    const days = g.op('Where', [missing, column.fill, given]);
    const parts = partsOf(column).map((part) =>
      part === 'trend' ? days : g.op('Where', [missing, 0, cycleToOnnx(g, part, days)]),
    );
    return g.op('Concat', parts.length > 0 ? parts : [days], { axis: 1 });
  },
};
