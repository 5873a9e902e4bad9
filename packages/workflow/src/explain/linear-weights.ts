import { addRow, SvmlabError, type Model } from '@svmlab/core';
import { checkSize } from '@svmlab/core/internal';
import type { LinearData, ModelData } from '@svmlab/model';
import { featureNames } from '../prepare/encoding.js';
import { layersOf, outputNames, type OutputName } from './layers.js';

export interface LinearWeights {
  /** A column's name, `column=level` for a category, or the place of a matrix's column from 0. */
  readonly features: readonly string[];
  readonly outputs: readonly (OutputName & {
    /** The score is `intercept` + Σ weight × value, for values in the user's units. A date's unit is a day. */
    readonly intercept: number;
    readonly weights: Float64Array;
    /** The weights of the scaled features, which can be compared with each other. */
    readonly scaledWeights: Float64Array;
  })[];
}

function asLinear(core: ModelData): LinearData {
  if (core.kind === 'linear') return core;
  if (core.kind !== 'expansion' || core.kernel.name !== 'linear') {
    throw new SvmlabError(
      'unavailable',
      "Only a linear model has weights. For this one, ask for the columns' importance, or explain one prediction.",
    );
  }
  const { head, vectors, coefficients, intercepts } = core;
  const features = vectors.columns;
  checkSize('values', intercepts.length * features);
  const weights = new Float64Array(intercepts.length * features);
  for (let v = 0; v < vectors.rows; v++) {
    for (let k = coefficients.offsets[v]; k < coefficients.offsets[v + 1]; k++)
      addRow(weights, vectors, v, coefficients.values[k], coefficients.indices[k] * features);
  }
  return { kind: 'linear', head, features, weights, intercepts };
}

/** The weights of a linear model, or of a linear kernel, with any pipeline's scaling undone. */
export function linearWeights(model: Model): LinearWeights {
  const { front, core } = layersOf(model);
  const { head, features, weights: all, intercepts } = asLinear(core);
  const { centre, scale } = front?.targetScaling ?? { centre: 0, scale: 1 };
  const outputs = outputNames(head).map((name, c) => {
    const scaledWeights = all.slice(c * features, (c + 1) * features);
    const weights = scaledWeights.map((weight, j) => (scale * weight) / (front?.scaling?.scales[j] ?? 1));
    const shift = weights.reduce((sum, weight, j) => sum + weight * (front?.scaling?.centres[j] ?? 0), 0);
    return { ...name, intercept: centre + scale * intercepts[c] - shift, weights, scaledWeights };
  });
  return { features: featureNames(front ?? { features }), outputs };
}
