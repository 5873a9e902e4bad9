/** A column of numbers is one feature. A missing cell takes the training mean. */
import type { Column, Reading } from '@svmlab/core';
import * as v from 'valibot';
import { reading } from '../schemas.js';
import { asColumn, survey } from '../steps/survey.js';
import { toValues } from './cells.js';
import type { Encoder, EncoderTools } from './encoder.js';
import { expectedOf, readAmount, takesNumber } from './reading.js';
import { isRowTime } from './row-time.js';
import { settled } from './spelling.js';
import { timeEvidence } from './time-evidence.js';

export interface NumericColumn {
  readonly type: 'numeric';
  readonly name: string;
  readonly fill: number;
  readonly reading?: Reading;
}

/** For a time that explains nothing. A number stays a feature, but one that a kernel hardly sees. */
const LEAST_EMPHASIS = 0.01;

function toNumber(cell: unknown, { decimal, grouped, ...scale }: Reading): number {
  if (typeof cell === 'string')
    return settled(readAmount(cell, scale.unit), cell.includes(',') ? decimal && decimal === ',' : !!grouped);
  const value = ['number', 'boolean', 'bigint'].includes(typeof cell) ? Number(cell) : NaN;
  return takesNumber(value, scale) ? value : NaN;
}

export const numericEncoder: Encoder<NumericColumn> = {
  schema: v.strictObject({ type: v.literal('numeric'), name: v.string(), fill: v.number(), reading }),
  width: () => 1,
  encode(column, cells) {
    const { reading = {} } = column;
    const values = toValues(column, cells, (cell) => toNumber(cell, reading), expectedOf(reading));
    return {
      stored: cells.rows,
      write: (i, put) => put(0, Number.isNaN(values[i]) ? column.fill : values[i]),
    };
  },
};

/** The weighted mean of the values that are not NaN, or 0 if there are none. `flag` says that all are 0 or 1. */
export function knownMean(values: Float64Array, weights?: Float64Array): { fill: number; flag: boolean } {
  const known = values.map((value, i) => (Number.isNaN(value) ? 0 : (weights?.[i] ?? 1)));
  const { means, measured } = survey(asColumn(values), known);
  return known.some(Boolean) ? { fill: means[0], flag: !measured[0] } : { fill: 0, flag: true };
}

export const numericTools: EncoderTools<NumericColumn> = {
  fit(given, training) {
    const { name, values, reading } = given as Column & { type: 'numeric' };
    const { fill, flag } = knownMean(values, training.weights);
    const column = { type: 'numeric', name, fill, ...(reading && { reading }) } as const;
    if (!training.calendar || !isRowTime(given)) return { column, treatments: [flag ? { emphasis: 0 } : {}] };
    // A year or a timestamp, written as a number.
    const emphasis = timeEvidence(values, [], training).trend || LEAST_EMPHASIS;
    return { column, treatments: [{ emphasis, beyond: 'held', isTrend: true }] };
  },
  names: ({ name }) => [name],
  toOnnx({ fill }, g, name) {
    const value = g.input({ name, type: g.precision, shape: ['rows'], about: 'A number; NaN if missing' });
    return g.unsqueeze(g.op('Where', [g.op('IsNaN', [value]), fill, value]), 1);
  },
};
