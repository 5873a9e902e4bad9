/** The step that gives each feature its weight in a kernel's distances. */
import { checked, insist, reals } from '../schemas.js';
import { mapCells } from './map-cells.js';
import type { StepKind } from './step.js';

export const weightsStep: StepKind<Float64Array> = {
  step: 'svmlab.weights',
  parse(saved, features) {
    const weights = checked(reals, saved);
    insist(weights.length === features, `its weights are not for ${features} features`);
    return weights;
  },
  apply: (weights, x) => mapCells(x, weights.length, (j, value) => value * (weights[j] ?? 1)),
  // onnxruntime would merge a product with one number into the product after it, as a float32.
  toOnnx: (weights, g, x) => g.op('Max', [g.op('Mul', [x, g.reals([weights.length], weights)]), -3e38]),
};
