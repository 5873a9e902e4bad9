/** χ² = Σ (u − v)²/(u + v) in plain float64. A column where both are 0 adds nothing. */
import { named, SvmlabError } from './errors.js';
import { addRow, rowStart, type Matrix } from './matrix.js';

/** `nameOf` words a feature's place. */
export function refuseNegatives(x: Matrix, nameOf = (j: number) => `feature ${j + 1}`): void {
  const { values } = x;
  for (let i = 0, k = 0; i < x.rows; i++) {
    for (const start = k, end = rowStart(x, i + 1); k < end; k++) {
      if (!(values[k] < 0)) continue;
      const place = `Row ${i + 1}, ${nameOf(x.kind === 'dense' ? k - start : x.indices[k])}`;
      throw new SvmlabError(
        'invalid-data',
        `${place} is negative, and the χ² kernel takes only values of 0 or more, such as counts. Fix the value, or train with ${named('scale', 'minmax')} or ${named('kernel', 'rbf')}.`,
      );
    }
  }
}

/** As `kernelRows`, with `formula` applied to each χ². */
export function chiSquaredRows(
  x: Matrix,
  vectors: Matrix,
  formula: (chiSquared: number) => number,
): (i: number) => Float64Array {
  refuseNegatives(x);
  const u = new Float64Array(Math.max(x.columns, vectors.columns));
  const out = new Float64Array(vectors.rows);
  const { values } = vectors;
  const indices = vectors.kind === 'sparse' ? vectors.indices : undefined;
  return (i) => {
    addRow(u, x, i, 1);
    const own = x.values.subarray(rowStart(x, i), rowStart(x, i + 1));
    let total = 0;
    for (let k = 0; k < own.length; k++) total += own[k];
    for (let j = 0, k = 0; j < out.length; j++) {
      let sum = 0;
      let met = 0;
      for (const start = k, end = rowStart(vectors, j + 1); k < end; k++) {
        const value = u[indices ? indices[k] : k - start];
        const difference = value - values[k];
        if (difference !== 0) sum += difference * (difference / (value + values[k]));
        met += value;
      }
      // Each of u's values that the vector has no column for adds itself.
      out[j] = formula(sum + (total - met));
    }
    addRow(u, x, i, -1);
    return out;
  };
}
