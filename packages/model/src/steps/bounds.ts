/**
 * The step that keeps one stray value from erasing the rest of its row. A Gaussian kernel is 0 between such a row and
 * every training row, so all of them would get one answer; in a linear classifier the stray value outvotes the others.
 * It changes no training row, and so no objective.
 */
import type { FitReport, Kernel, Matrix, ModelTask } from '@svmlab/core';
import { decays, isLinearKernel, ofChiSquared, squaredReach } from '@svmlab/core/kernel-traits';
import { rowStart, sum } from '@svmlab/core/numerics';
import * as v from 'valibot';
import { checked, insist, reals } from '../schemas.js';
import type { Treatment } from '../columns/encoder.js';
import { mapCells } from './map-cells.js';
import type { StepKind } from './step.js';
import { eachCell, varies, type Survey } from './survey.js';

/** Three numbers for each feature, on one side of its training range. */
export interface Bound {
  /** A value past this is held at it. */
  readonly edge: Float64Array;
  /** A value past this is far: it is warned of, and `standIn` takes its place. */
  readonly far: Float64Array;
  /** The end of the range in which most training rows lay. */
  readonly standIn: Float64Array;
}

export interface Bounds {
  readonly below: Bound;
  readonly above: Bound;
  /** A far value stays as it is, unless its feature was constant. */
  readonly extrapolates?: true;
}

type FarLimits = Record<'below' | 'above', Pick<Bound, 'far'>>;

const isFar = ({ below, above }: FarLimits, j: number, value: number) =>
  value < below.far[j] || value > above.far[j];

/** Sparse columns past the training width were 0 in every training row. */
function bounded(bounds: Bounds, j: number, value: number): number {
  const { below, above, extrapolates } = bounds;
  if (!extrapolates && isFar(bounds, j, value)) return (value < below.far[j] ? below : above).standIn[j];
  return Math.min(Math.max(value, below.edge[j]), above.edge[j]) || 0;
}

/** How many cells of each feature are far, with the first of them. */
export function farCells(bounds: FarLimits, x: Matrix): Map<number, { count: number; example: number }> {
  const found = new Map<number, { count: number; example: number }>();
  const note = (j: number, example: number, count: number) =>
    found.set(j, { example, ...found.get(j), count: count + (found.get(j)?.count ?? 0) });
  const zeros = bounds.below.far.map(() => x.rows);
  for (let i = 0; i < x.rows; i++) {
    for (let start = rowStart(x, i), k = start; k < rowStart(x, i + 1); k++) {
      const j = x.kind === 'dense' ? k - start : x.indices[k];
      zeros[j]--;
      if (isFar(bounds, j, x.values[k])) note(j, x.values[k], 1);
    }
  }
  zeros.forEach((count, j) => count > 0 && isFar(bounds, j, 0) && note(j, 0, count));
  return found;
}

const side = v.strictObject({ edge: reals, far: reals, standIn: reals });
const schema = v.strictObject({ below: side, above: side, extrapolates: v.optional(v.literal(true)) });

export const boundsStep: StepKind<Bounds> = {
  step: 'svmlab.bounds',
  parse(saved, features) {
    const bounds = checked(schema, saved);
    const arrays = [bounds.below, bounds.above].flatMap(Object.values);
    insist(
      arrays.every(({ length }) => length === features),
      `its bounds are not for ${features} features`,
    );
    return bounds;
  },
  apply: (bounds, x) => mapCells(x, bounds.below.edge.length, (j, value) => bounded(bounds, j, value)),
  toOnnx({ below, above, extrapolates }, g, x) {
    const list = (values: Float64Array) =>
      g.reals(
        [values.length],
        values.map((value) => Math.max(-3e38, Math.min(3e38, value))),
      );
    const held = g.op('Min', [g.op('Max', [x, list(below.edge)]), list(above.edge)]);
    const replace = (past: string, { far, standIn }: Bound, rest: string) =>
      g.op('Where', [g.op(past, [x, list(far)]), list(standIn), rest]);
    return extrapolates ? held : replace('Less', below, replace('Greater', above, held));
  },
};

/** A model file holds only finite numbers. */
const UNBOUNDED = Number.MAX_VALUE;
/** In standard deviations. */
const USUAL = 2.5;
/** How far γ‖u − v‖² may grow for a value past the training range. */
const SLACK = 0.1;

/** What the training rows show of each feature. It does not depend on the model, so a search finds it once a fold. */
export interface Ranges extends Survey {
  readonly usualLows: Float64Array;
  readonly usualHighs: Float64Array;
}

/** The usual range comes from the cells that are themselves usual, so that a few wild rows cannot stretch it. */
export function findRanges(x: Matrix, weights: Float64Array | undefined, found: Survey): Ranges {
  const { means, deviations, lows, highs, filled, measured } = found;
  const [mass, first, second] = Array.from({ length: 3 }, () => new Float64Array(x.columns));
  function add(j: number, value: number, weight: number): void {
    const z = (value - means[j]) / deviations[j];
    if (!(Math.abs(z) <= 3)) return;
    mass[j] += weight;
    first[j] += weight * z;
    second[j] += weight * z * z;
  }
  eachCell(x, weights, add);
  const total = weights ? sum(weights) : x.rows;
  const usualLows = lows.slice();
  const usualHighs = highs.slice();
  for (let j = 0; j < x.columns; j++) {
    add(j, 0, total * (1 - filled[j]));
    const centre = first[j] / mass[j];
    const spread = Math.sqrt(second[j] / mass[j] - centre ** 2);
    if (!measured[j] || !(spread > 1e-6)) continue;
    usualLows[j] = Math.max(lows[j], means[j] + deviations[j] * (centre - USUAL * spread));
    usualHighs[j] = Math.min(highs[j], means[j] + deviations[j] * (centre + USUAL * spread));
  }
  return { ...found, usualLows, usualHighs };
}

interface Fitted {
  readonly task: ModelTask;
  readonly report: Pick<FitReport, 'options'>;
}

/** What is done to the features between the bounds and the model. */
interface Later {
  readonly centres?: Float64Array;
  readonly scales?: Float64Array;
  readonly weights?: Float64Array;
  readonly treatments?: readonly Treatment[];
}

/** The bounds that suit a fitted model. A one-class model gets none: there a far value is the answer. */
export function fitBounds(
  ranges: Ranges,
  { task, report }: Fitted,
  { centres, scales, weights, treatments = [] }: Later = {},
): Bounds | undefined {
  if (task === 'one-class') return undefined;
  const { deviations, usualLows, usualHighs } = ranges;
  const kernel = report.options?.kernel as Kernel | undefined;
  // In a linear regression each feature adds its own term, and going on along the line is what it is for.
  const extrapolates = task === 'regression' && (!kernel || isLinearKernel(kernel));
  const slack =
    decays(kernel) && kernel.gamma
      ? Math.sqrt(squaredReach({ ...kernel, gamma: kernel.gamma }, SLACK))
      : Infinity;
  const unit = (j: number) => scales?.[j] ?? 1;
  const widest = deviations.reduce((most, deviation, j) => Math.max(most, deviation / unit(j)), 0);

  /** How far past the training range the edge and the far values begin. */
  function room(j: number): { edge: number; far: number } {
    const { beyond } = treatments[j] ?? {};
    if (!varies(ranges, j)) return { edge: 0, far: beyond ? Infinity : 1e-6 * Math.abs(usualLows[j]) };
    if (beyond) return { edge: beyond === 'held' && !extrapolates ? 0 : Infinity, far: Infinity };
    // Among unscaled features, a narrow one has to move as far as the wide ones do before it matters.
    const far = Math.max((usualHighs[j] - usualLows[j]) / 2, 1.5 * widest * unit(j));
    return { edge: extrapolates ? Infinity : (slack * unit(j)) / (weights?.[j] ?? 1), far };
  }
  const rooms = Array.from(deviations, (_, j) => room(j));
  const boundOn = (ends: Float64Array, sign: number, standIn: Float64Array): Bound => {
    const past = (which: 'edge' | 'far') =>
      ends.map((end, j) => Math.max(-UNBOUNDED, Math.min(UNBOUNDED, end + sign * rooms[j][which])));
    return { edge: past('edge'), far: past('far'), standIn };
  };
  const below = boundOn(ranges.lows, -1, usualLows);
  // Scaling by the range would make a new least value negative.
  if (ofChiSquared(kernel)) centres?.forEach((centre, j) => centre && (below.edge[j] = centre));
  return {
    below,
    above: boundOn(ranges.highs, 1, usualHighs),
    ...(extrapolates && { extrapolates }),
  };
}
