/** Random Fourier features (Rahimi and Recht, NIPS 2007). */
import {
  allocate,
  checkOptions,
  checkSize,
  childSeed,
  createRandom,
  rowStart,
  rules,
  SvmlabError,
  toMatrix,
  type DenseMatrix,
  type MatrixInput,
} from '@svmlab/core';

export interface FourierOptions {
  /** Of the Gaussian kernel exp(−γ‖u − v‖²). */
  readonly gamma: number;
  /** How many to make: an even number, as each frequency gives a cosine and a sine. Default 1,024. */
  readonly features?: number;
  /** Default 0. */
  readonly seed?: number;
}

/**
 * A map whose rows' dot products are the Gaussian kernel, with an error that falls as 1/√features.
 * Each column's frequencies come from its own seed, so sparse matrices of any width map alike.
 */
export function fourierFeatures(options: FourierOptions): (x: MatrixInput) => DenseMatrix {
  const {
    gamma,
    features = 1024,
    seed = 0,
  } = checkOptions('fourierFeatures', options, {
    gamma: rules.positive,
    features: [
      (value) => rules.whole(2, 2 ** 20)[0](value) && (value as number) % 2 === 0,
      'even, from 2 to 1048576',
    ],
    seed: rules.whole(0, 2 ** 32 - 1),
  });
  if (gamma === undefined)
    throw new SvmlabError(
      'invalid-option',
      "fourierFeatures: gamma is missing. Give the Gaussian kernel's gamma.",
    );
  const count = features / 2;
  const length = 1 / Math.sqrt(count);

  return (input) => {
    const x = toMatrix(input);
    checkSize('values', x.rows * features);
    const drawn = new Map<number, Float32Array>();
    const frequenciesOf = (column: number) => {
      if (!drawn.has(column)) {
        const random = createRandom(childSeed(seed, column));
        drawn.set(
          column,
          new Float32Array(count).map(() => Math.sqrt(2 * gamma) * random.normal()),
        );
      }
      return drawn.get(column)!;
    };
    const values = allocate(Float32Array, x.rows * features);
    const phases = new Float64Array(count);
    for (let i = 0; i < x.rows; i++) {
      phases.fill(0);
      for (let start = rowStart(x, i), k = start, end = rowStart(x, i + 1); k < end; k++) {
        const value = x.values[k];
        if (value === 0) continue;
        const frequencies = frequenciesOf(x.kind === 'dense' ? k - start : x.indices[k]);
        for (let f = 0; f < count; f++) phases[f] += value * frequencies[f];
      }
      for (let f = 0; f < count; f++) {
        values[i * features + 2 * f] = length * Math.cos(phases[f]);
        values[i * features + 2 * f + 1] = length * Math.sin(phases[f]);
      }
    }
    return { kind: 'dense', rows: x.rows, columns: features, values };
  };
}
