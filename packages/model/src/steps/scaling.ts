/** The step that puts the features on one scale. */
import { SvmlabError } from '@svmlab/core';
import * as v from 'valibot';
import { checked, insist, reals } from '../schemas.js';
import type { Treatment } from '../columns/encoder.js';
import { mapCells } from './map-cells.js';
import type { StepKind } from './step.js';
import { varies, type Survey } from './survey.js';

/** Feature j becomes (x − centres[j]) / scales[j]. */
export interface Scaling {
  readonly centres: Float64Array;
  readonly scales: Float64Array;
}

/** `standard` gives a feature mean 0 and variance 1; `minmax` puts it on [0, 1]. To `keepSigns`, the first only divides. */
export function fitScaling(
  found: Survey,
  method: 'standard' | 'minmax',
  {
    treatments,
    keepSparse,
    keepSigns,
  }: { treatments: readonly Treatment[]; keepSparse: boolean; keepSigns?: boolean },
): Scaling {
  const centres = found.means.map(() => 0);
  const scales = found.means.map(() => 1);
  for (let j = 0; j < centres.length; j++) {
    const { emphasis = 1 } = treatments[j] ?? {};
    // A feature of 0s and 1s is left alone: scaled, its rare value would outweigh every other.
    if (emphasis === 0 || !found.measured[j]) continue;
    const size = method === 'standard' ? found.deviations[j] : found.highs[j] - found.lows[j];
    if (varies(found, j)) scales[j] = Math.min(size / emphasis, Number.MAX_VALUE);
    if (keepSigns && method === 'standard') continue;
    // Centring fills a feature's zeros in, so sparse rows get it only where that at most doubles the feature.
    if (!keepSparse || found.filled[j] >= 0.5)
      centres[j] = method === 'standard' ? found.means[j] : found.lows[j];
  }
  return { centres, scales };
}

const schema = v.strictObject({ centres: reals, scales: reals });

export const scalingStep: StepKind<Scaling> = {
  step: 'svmlab.scaling',
  parse(saved, features) {
    const { centres, scales } = checked(schema, saved);
    insist(
      centres.length === features && scales.length === features,
      `its scaling is not for ${features} features`,
    );
    insist(
      scales.every((scale) => scale > 0),
      'a scale is not positive',
    );
    return { centres, scales };
  },
  // Sparse columns past the training width pass as they are, as all-zero ones do.
  apply: ({ centres, scales }, x) =>
    mapCells(x, centres.length, (j, value) => {
      const result = j < centres.length ? (value - centres[j]) / scales[j] : value;
      if (result - result === 0) return result;
      throw new SvmlabError(
        'invalid-data',
        `${value} is too far from the training rows to be scaled. Fix the cell.`,
      );
    }),
  toOnnx({ centres, scales }, g, x) {
    const shape = [centres.length];
    const scaled = g.op('Div', [g.op('Sub', [x, g.reals(shape, centres)]), g.reals(shape, scales)]);
    // onnxruntime would merge a division by one number into the product after it, as a float32.
    return centres.length > 1 ? scaled : g.op('Max', [scaled, -3e38]);
  },
};
