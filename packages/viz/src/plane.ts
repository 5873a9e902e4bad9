/** Data with two features, as points of a plane. */
import {
  isTable,
  showValue,
  SvmlabError,
  toDense,
  toMatrix,
  type Features,
  type MatrixInput,
  type Table,
} from '@svmlab/core';
import type { Points, View } from './outline.js';

export interface Plane {
  readonly names: readonly string[];
  /** Each feature's values. A table's missing cell is NaN. */
  readonly features: readonly ArrayLike<number>[];
  /** Other points, in the form that the data came in. */
  rowsAt(points: Points): Features;
}

const invalid = (message: string) => new SvmlabError('invalid-data', `plotBoundary: ${message}`);

function checkWidth(count: number): void {
  if (count !== 2)
    throw invalid(`the data has ${count} features, and the plot shows 2. Train on the two to be shown.`);
}

const coordinate = (points: ArrayLike<number>, j: number) =>
  Float64Array.from({ length: points.length / 2 }, (_, i) => points[2 * i + j]);

function tablePlane(table: Table): Plane {
  checkWidth(table.columns.length);
  const columns = table.columns.map((column) => {
    if (column.type === 'numeric') return column;
    throw invalid(`the column ${showValue(column.name)} is ${column.type}. Plot two numeric columns.`);
  });
  return {
    names: columns.map(({ name }) => name),
    features: columns.map(({ values }) => values),
    rowsAt: (points) => ({
      kind: 'table',
      rows: points.length / 2,
      columns: columns.map((column, j) => ({ ...column, values: coordinate(points, j) })),
    }),
  };
}

export function toPlane(x: Features): Plane {
  if (isTable(x)) return tablePlane(x);
  const matrix = toMatrix(x as MatrixInput);
  checkWidth(matrix.columns);
  const { values } = toDense(matrix);
  return {
    names: ['feature 1', 'feature 2'],
    features: [coordinate(values, 0), coordinate(values, 1)],
    rowsAt: (points) => ({ kind: 'dense', rows: points.length / 2, columns: 2, values: points }),
  };
}

/** The listed rows, with a little room round them. */
export function viewOf({ features }: Plane, rows: readonly number[]): View {
  if (rows.length === 0) throw invalid('no row has both features. Give at least one.');
  const [x, y] = features.map((values): [number, number] => {
    const low = rows.reduce((least, i) => Math.min(least, values[i]), Infinity);
    const high = rows.reduce((most, i) => Math.max(most, values[i]), -Infinity);
    const room = 0.08 * (high - low || Math.abs(low) || 1);
    return [low - room, high + room];
  });
  return { x, y };
}
