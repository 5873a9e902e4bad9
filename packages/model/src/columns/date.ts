/**
 * A column of dates becomes features that will still mean something next year: the time of year, the weekday, the time
 * of day, and a trend, which is the count of days. All are in UTC.
 */
import type { Column, Reading } from '@svmlab/core';
import * as v from 'valibot';
import { reading } from '../schemas.js';
import { toValues } from './cells.js';
import { cycleFeature, cycleNames, cycleToOnnx, cycleWidths, findCycles, type Cycle } from './cycles.js';
import type { Encoder, EncoderTools, TrainingTable, Treatment } from './encoder.js';
import { knownMean } from './numeric.js';
import { isRowTime } from './row-time.js';
import { DAY_MS, readDate, settled } from './spelling.js';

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

const widths = { trend: 1, ...cycleWidths };
const partsOf = ({ parts = ['trend'] }: DateColumn) => parts;
const featureCount = (column: DateColumn) => partsOf(column).reduce((sum, part) => sum + widths[part], 0);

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
      () => 'a Date, or text like "2024-03-31"',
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

/**
 * The row's own time will be later in every new row, so its trend is kept only as far as it explains the target, and is
 * held at the edge. Any other date, such as a birth date, is a quantity. Both get the cycles that show in the target.
 */
function chooseParts(given: Column & { type: 'date' }, training: TrainingTable): Map<Part, Treatment> {
  const { trend, cycles } = findCycles(given.values, training);
  const parts = new Map<Part, Treatment>();
  if (!isRowTime(given)) parts.set('trend', {});
  else if (trend) parts.set('trend', { emphasis: trend, beyond: 'held', isTrend: true });
  for (const cycle of cycles) parts.set(cycle, { emphasis: 0, beyond: cycle === 'week' ? 'held' : 'free' });
  return parts;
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
    partsOf(column).flatMap((part) => (part === 'trend' ? column.name : cycleNames(part, column.name))),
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
