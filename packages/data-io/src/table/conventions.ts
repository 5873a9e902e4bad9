/** The decimal mark and the date order, by name and as places in a cell's two readings. */
import type { Layout } from '../source.js';
import type { Convention } from './quantity.js';

export type Marks = Pick<Layout, 'decimal' | 'dateOrder'>;
type Conventions = { numeric?: Convention; date?: Convention };

export const toConventions = ({ decimal, dateOrder }: Marks = {}): Conventions => ({
  numeric: decimal && (decimal === '.' ? 0 : 1),
  date: dateOrder && (dateOrder === 'dmy' ? 0 : 1),
});

export const toMarks = ({ numeric, date }: Conventions): Marks => ({
  ...(numeric !== undefined && { decimal: numeric === 0 ? '.' : ',' }),
  ...(date !== undefined && { dateOrder: date === 0 ? 'dmy' : 'mdy' }),
});
