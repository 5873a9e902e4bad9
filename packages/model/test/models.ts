/** Models' data, made without a solver. */
import { sparse } from '../../../test/support/samples.js';

const twoClasses = { kind: 'one-vs-one', classes: [-1, 1] };
export const threeClasses = { kind: 'one-vs-one', classes: ['a', 'b', 'c'] };

export const linearData = {
  kind: 'linear',
  head: twoClasses,
  features: 3,
  weights: Float64Array.of(1, -2, 3),
  intercepts: Float64Array.of(0.5),
};

/** `weights` has a row for each vector and a column for each output. */
export const expansion = (kernel, vectors, weights, head = twoClasses) => ({
  kind: 'expansion',
  head,
  kernel,
  vectors,
  coefficients: sparse(weights),
  intercepts: Float64Array.from(weights[0], (_, c) => 0.25 - c),
  trainingRows: Int32Array.from(weights.keys()),
});
