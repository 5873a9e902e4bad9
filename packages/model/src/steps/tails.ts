/** The step that draws in long tails, so that a few large values do not leave all the other rows looking alike. */
import * as v from 'valibot';
import { checked, insist, reals } from '../schemas.js';
import { mapCells } from './map-cells.js';
import type { StepKind } from './step.js';

/** A value is kept as it is within about `scale` of `centre`, and becomes a logarithm further out. */
export interface Tail {
  readonly centre: number;
  readonly scale: number;
}

/** A `Tail` for each feature. One whose scale is 0 is left alone. */
export interface Tails {
  readonly centres: Float64Array;
  readonly scales: Float64Array;
}

export const compress = (value: number, centre: number, scale: number) =>
  Math.sign(value - centre) * Math.log1p(Math.abs(value - centre) / scale);

/** Undoes `compress`. */
export const expand = (value: number, centre: number, scale: number) =>
  centre + scale * Math.sign(value) * Math.expm1(Math.abs(value));

const schema = v.strictObject({ centres: reals, scales: reals });

export const tailsStep: StepKind<Tails> = {
  step: 'svmlab.tails',
  parse(saved, features) {
    const { centres, scales } = checked(schema, saved);
    insist(
      centres.length === features && scales.length === features && scales.every((scale) => scale >= 0),
      `its tails are not for ${features} features`,
    );
    return { centres, scales };
  },
  apply: ({ centres, scales }, x) =>
    mapCells(x, centres.length, (j, value) => (scales[j] ? compress(value, centres[j], scales[j]) : value)),
  toOnnx({ centres, scales }, g, x) {
    const list = (values: Float64Array) => g.reals([values.length], values);
    const u = g.op('Div', [g.op('Sub', [x, list(centres)]), list(scales.map((scale) => scale || 1))]);
    const drawn = g.op('Mul', [g.op('Sign', [u]), g.op('Log', [g.op('Add', [g.op('Abs', [u]), 1])])]);
    return g.op('Where', [g.op('Greater', [list(scales), 0]), drawn, x]);
  },
};
