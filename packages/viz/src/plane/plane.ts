/** A flat cut through the data's space: two of its features, or its two principal components. */
import { rules, type Features, type Matrix, type Rule, type Table } from '@svmlab/core';
import { ofChiSquared } from '@svmlab/core/kernel-traits';
import { sum } from '@svmlab/core/numerics';
import { whole } from '@svmlab/core/wording';
import type { ModelParts } from '@svmlab/model';
import { invalid, twoNames } from '../checks.js';
import type { PlotOptions } from '../figure.js';
import { MOST_POINTS, sampleOf } from '../sampling.js';
import { quantile, roomyExtent } from '../style.js';
import { percent, rounderFor } from '../text.js';
import type { Points, View } from './outline.js';
import { principalAxes } from './principal.js';
import { matrixSpace, tableSpace, type Space } from './space.js';

/** What the plots of rows on a plane take. */
export interface PlanePlotOptions extends PlotOptions {
  /** Two columns, by name or by place from 0. Default: the two that there are, or else a projection. */
  readonly features?: readonly [string | number, string | number];
  /** What to call the two axes. Default: the columns' names. */
  readonly axes?: readonly [string, string];
}

const featuresRule: Rule = [
  (pair) =>
    Array.isArray(pair) &&
    pair.length === 2 &&
    pair[0] !== pair[1] &&
    pair.every((feature) => rules.text[0](feature) || rules.whole(0)[0](feature)),
  'two different columns, by name or by place from 0',
];

export const planeRules = { title: rules.text, features: featuresRule, axes: twoNames };

export interface Plane {
  readonly names: readonly [string, string];
  /** A sentence, if the plane is a projection. */
  readonly projected?: string;
  /** Sentences on the features that are the same all over the plane. */
  readonly held?: string;
  readonly dimensions: number;
  /** NaN if the row lacks one of the two features. */
  place(row: number): [number, number];
  /** Points of the plane, in the form that the data came in. */
  rowsAt(points: Points): Features;
}

/** The plane is placed by a sample of about this many values. */
const SAMPLED_VALUES = 500_000;

/** The point at (u, v) is origin + u × first + v × second. */
function spanning(space: Space, origin: Float64Array, first: Float64Array, second: Float64Array) {
  const dimensions = origin.length;
  const rowsAt = (points: Points) => {
    const values = new Float64Array((points.length / 2) * dimensions);
    for (let p = 0, k = 0; p < points.length; p += 2)
      for (let j = 0; j < dimensions; j++)
        values[k++] = origin[j] + points[p] * first[j] + points[p + 1] * second[j];
    return space.toRows(values);
  };
  return { dimensions, rowsAt };
}

const knownValues = (sample: readonly Float64Array[], j: number) =>
  Float64Array.from(sample.map((point) => point[j]).filter((value) => !Number.isNaN(value)));

function slice(space: Space, sample: readonly Float64Array[], [a, b]: readonly number[]): Plane {
  const point = new Float64Array(space.names.length);
  const origin = point.map((_, j) =>
    j === a || j === b ? 0 : quantile(knownValues(sample, j).sort(), 0.5) || 0,
  );
  const [first, second] = [a, b].map((chosen) => point.map((_, j) => Number(j === chosen)));
  const others = point.length > 2 && 'The other features are held at their medians.';
  return {
    ...spanning(space, origin, first, second),
    names: [space.names[a], space.names[b]],
    held: [others, space.rest].filter(Boolean).join(' '),
    place(row) {
      space.read(row, point);
      return [point[a], point[b]];
    },
  };
}

function projection(space: Space, sample: readonly Float64Array[], standardise: boolean): Plane {
  const point = new Float64Array(space.names.length);
  const means = point.slice();
  const units = point.slice().fill(1);
  for (let j = 0; j < point.length; j++) {
    const known = knownValues(sample, j);
    means[j] = sum(known) / known.length || 0;
    const spread = Math.sqrt(sum(known.map((value) => (value - means[j]) ** 2)) / known.length);
    if (standardise && spread > 1e-12 * Math.abs(means[j])) units[j] = spread;
  }
  const centred = (values: Float64Array) => values.map((value, j) => (value - means[j]) / units[j] || 0);
  const axes = principalAxes(sample.map(centred));
  const [first, second] = axes.map(({ direction }) => direction.map((value, j) => value * units[j]));
  const kind = standardise ? 'standardised features' : 'features';
  return {
    ...spanning(space, means, first, second),
    names: ['principal component 1', 'principal component 2'],
    projected: `A projection of ${whole(point.length)} ${kind}, with ${percent(axes[0].share + axes[1].share)} of their variance.`,
    held: space.rest,
    place(row) {
      space.read(row, point);
      const values = centred(point);
      const along = (k: number) =>
        values.reduce((total, value, j) => total + value * axes[k].direction[j], 0);
      return [along(0), along(1)];
    },
  };
}

/** The χ² kernel takes no negative value, so where the rows have none, the points of a plane stop at 0. */
function withoutNewNegatives(space: Space, sample: readonly Float64Array[]): Space {
  const floors = space.names.map((_, j) => (sample.some((point) => point[j] < 0) ? -Infinity : 0));
  const toRows = (points: Float64Array) =>
    space.toRows(points.map((value, k) => Math.max(value, floors[k % floors.length])));
  return { ...space, toRows };
}

export function toPlane(
  owner: string,
  x: Matrix | Table,
  { features, axes }: PlanePlotOptions,
  { pipeline: front, map, expansions }: ModelParts,
): Plane {
  const used = front?.columns?.map(({ name }) => name);
  const space =
    x.kind === 'table'
      ? tableSpace(owner, x, features, used)
      : matrixSpace(owner, x, sampleOf(x.rows, MOST_POINTS), features);
  const width = space.names.length;
  if (width < 2)
    throw invalid(owner, `a plane needs two numeric features, and the data has ${width}. Give it more.`);
  const count = Math.min(MOST_POINTS, Math.max(100, Math.floor(SAMPLED_VALUES / width)));
  const sample = Array.from(sampleOf(x.rows, count), (i) => {
    const point = new Float64Array(width);
    space.read(i, point);
    return point;
  });
  const chosen = space.chosen ?? (width === 2 ? [0, 1] : undefined);
  const kernel = map && 'kernel' in map ? map.kernel : expansions[0]?.kernel;
  const scored = ofChiSquared(kernel) ? withoutNewNegatives(space, sample) : space;
  const plane = chosen
    ? slice(scored, sample, chosen)
    : projection(scored, sample, x.kind === 'table' || !!front?.scaling);
  return { ...plane, names: axes ?? plane.names };
}

export interface Scatter {
  /** Those of the rows that have a place. */
  readonly rows: readonly number[];
  /** A sentence, if some have none. */
  readonly unplaced: string | false;
  /** All of them, with a little room. */
  readonly view: View;
  /** Some of them, as a trace's coordinates. */
  at(rows: readonly number[]): { x: number[]; y: number[] };
}

export function scatter(owner: string, plane: Pick<Plane, 'place'>, rows: ArrayLike<number>): Scatter {
  const places = new Map(
    Array.from(rows, (i) => [i, plane.place(i)] as const).filter(([, [u, v]]) => !Number.isNaN(u + v)),
  );
  if (places.size === 0) throw invalid(owner, 'no row has both features. Give at least one.');
  const [x, y] = [0, 1].map((d) => roomyExtent(Array.from(places.values(), (place) => place[d])));
  const roundX = rounderFor(x);
  const roundY = rounderFor(y);
  return {
    rows: [...places.keys()],
    unplaced: places.size < rows.length && 'Rows that lack one of the two features are left out.',
    view: { x, y },
    at: (some) => ({
      x: some.map((i) => roundX(places.get(i)![0])),
      y: some.map((i) => roundY(places.get(i)![1])),
    }),
  };
}
