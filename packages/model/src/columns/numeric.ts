/** A column of numbers is one feature, and a time of day may add its cycle. A missing cell takes the training mean. */
import type { Column, Reading } from '@svmlab/core';
import * as v from 'valibot';
import { reading } from '../schemas.js';
import { asColumn, survey } from '../steps/survey.js';
import { toValues } from './cells.js';
import { cycleFeature, cycleNames, cycleToOnnx, cycleWidths, findCycles } from './cycles.js';
import type { Encoder, EncoderTools, TrainingTable, Treatment } from './encoder.js';
import { expectedOf, readAmount, takesNumber } from './reading.js';
import { isRowTime } from './row-time.js';
import { settled } from './spelling.js';
import { timeEvidence } from './time-evidence.js';

export interface NumericColumn {
  readonly type: 'numeric';
  readonly name: string;
  readonly fill: number;
  readonly reading?: Reading;
  /** The numbers are hours, and the day's cycle follows them. A missing cell has 0 there. */
  readonly daily?: true;
}

/** For a time that explains nothing. A number stays a feature, but one that a kernel hardly sees. */
const LEAST_EMPHASIS = 0.01;
const HOURS = 24;

const featureCount = ({ daily }: NumericColumn) => (daily ? 1 + cycleWidths.day : 1);

function toNumber(cell: unknown, { decimal, grouped, ...scale }: Reading): number {
  if (typeof cell === 'string') {
    // Where decimals follow a comma, 1.100 is in doubt until training has shown what a dot does.
    const afterDot = grouped ?? (decimal === ',' ? undefined : false);
    return settled(readAmount(cell, scale.unit), cell.includes(',') ? decimal && decimal === ',' : afterDot);
  }
  const value = ['number', 'boolean', 'bigint'].includes(typeof cell) ? Number(cell) : NaN;
  return takesNumber(value, scale) ? value : NaN;
}

export const numericEncoder: Encoder<NumericColumn> = {
  schema: v.strictObject({
    type: v.literal('numeric'),
    name: v.string(),
    fill: v.number(),
    reading,
    daily: v.optional(v.literal(true)),
  }),
  width: featureCount,
  encode(column, cells) {
    const { reading = {} } = column;
    const values = toValues(
      column,
      cells,
      (cell) => toNumber(cell, reading),
      (cell) => expectedOf(reading, cell),
    );
    const width = featureCount(column);
    return {
      stored: cells.rows * width,
      write(i, put) {
        put(0, Number.isNaN(values[i]) ? column.fill : values[i]);
        for (let k = 1; k < width; k++) put(k, cycleFeature('day', k - 1, values[i] / HOURS) || 0);
      },
    };
  },
};

/** The weighted mean of the values that are not NaN, or 0 if there are none. `flag` says that all are 0 or 1. */
export function knownMean(values: Float64Array, weights?: Float64Array): { fill: number; flag: boolean } {
  const known = values.map((value, i) => (Number.isNaN(value) ? 0 : (weights?.[i] ?? 1)));
  const { means, measured } = survey(asColumn(values), known);
  return known.some(Boolean) ? { fill: means[0], flag: !measured[0] } : { fill: 0, flag: true };
}

/** If these are times of day whose cycle shows in the target. The hour then counts as far as it explains any more. */
function dailyTreatments(hours: Float64Array, training: TrainingTable): Treatment[] | undefined {
  if (hours.some((hour) => hour < 0 || hour > HOURS)) return undefined;
  const { trend, cycles } = findCycles(hours, training, HOURS);
  if (cycles.length === 0) return undefined;
  const waves = new Array<Treatment>(cycleWidths.day).fill({ emphasis: 0, beyond: 'free' });
  return [{ emphasis: trend || LEAST_EMPHASIS, beyond: 'held' }, ...waves];
}

export const numericTools: EncoderTools<NumericColumn> = {
  fit(given, training) {
    const { name, values, reading } = given as Column & { type: 'numeric' };
    const { fill, flag } = knownMean(values, training.weights);
    const column = { type: 'numeric', name, fill, ...(reading && { reading }) } as const;
    const daily = training.calendar && reading?.unit === 'h:mm' && dailyTreatments(values, training);
    if (daily) return { column: { ...column, daily: true }, treatments: daily };
    if (!training.calendar || !isRowTime(given)) return { column, treatments: [flag ? { emphasis: 0 } : {}] };
    // A year or a timestamp, written as a number.
    const emphasis = timeEvidence(values, [], training).trend || LEAST_EMPHASIS;
    return { column, treatments: [{ emphasis, beyond: 'held', isTrend: true }] };
  },
  names: ({ name, daily }) => [name, ...(daily ? cycleNames('day', name) : [])],
  toOnnx({ fill, daily }, g, name) {
    const value = g.input({ name, type: g.precision, shape: ['rows'], about: 'A number; NaN if missing' });
    const missing = g.op('IsNaN', [value]);
    const filled = g.unsqueeze(g.op('Where', [missing, fill, value]), 1);
    if (!daily) return filled;
    const waves = cycleToOnnx(g, 'day', g.op('Div', [filled, HOURS]));
    return g.op('Concat', [filled, g.op('Where', [g.unsqueeze(missing, 1), 0, waves])], { axis: 1 });
  },
};
