/** A kernel's values in plain float64, with no engine. */
import { chiSquaredRows } from './kernel-chi-squared.js';
import { formulaOf, hasCusp, isUserCode, ofChiSquared, ofDistance, type ResolvedKernel } from './kernel.js';
import { addRow, denseRow, dotRow, rowStart, squaredNorm, type Matrix, type SparseMatrix } from './matrix.js';

/** Past this γ‖u‖², ‖u‖² + ‖v‖² − 2u·v loses digits that matter, and differences are taken instead. */
const CANCELS = 1e3;
/** So they are for a kernel with a cusp, where ‖u − v‖² is under this share of ‖u‖² + ‖v‖². */
const NEAR = 1 / 16;

function denseDistance(u: Float64Array, vectors: Matrix, j: number): number {
  const { values, columns } = vectors;
  let sum = 0;
  for (let c = 0, k = j * columns; c < columns; c++, k++) sum += (u[c] - values[k]) ** 2;
  return sum;
}

/** `used` lists, ascending, the columns where u may be non-zero. */
function sparseDistance(
  u: Float64Array,
  used: ArrayLike<number>,
  { values, indices, offsets }: SparseMatrix,
  j: number,
): number {
  let sum = 0;
  let next = 0;
  for (let k = offsets[j]; k < offsets[j + 1]; k++) {
    for (; next < used.length && used[next] <= indices[k]; next++)
      if (used[next] < indices[k]) sum += u[used[next]] ** 2;
    sum += (u[indices[k]] - values[k]) ** 2;
  }
  for (; next < used.length; next++) sum += u[used[next]] ** 2;
  return sum;
}

/**
 * A function that gives K(xᵢ, v) for every row v of `vectors`, in an array that it reuses. Where one of the matrices is
 * narrower, its missing columns are zeros. With a precomputed kernel, each vector is a 1 in its training row's column.
 */
export function kernelRows(kernel: ResolvedKernel, x: Matrix, vectors: Matrix): (i: number) => Float64Array {
  if (ofChiSquared(kernel)) return chiSquaredRows(x, vectors, formulaOf(kernel));
  const columns = Math.max(x.columns, vectors.columns);
  const u = new Float64Array(columns);
  const out = new Float64Array(vectors.rows);
  const all = x.kind === 'dense' ? Int32Array.from({ length: x.columns }, (_, c) => c) : undefined;
  const norms =
    ofDistance(kernel) && vectors.kind === 'sparse' ? out.map((_, j) => squaredNorm(vectors, j)) : out;
  const spelled = isUserCode(kernel) ? Array.from(out, (_, j) => denseRow(vectors, j)) : [];
  const formula = formulaOf(kernel);
  const cusp = hasCusp(kernel);

  function byDistance(gamma: number, i: number, used: Int32Array): void {
    const norm = squaredNorm(x, i);
    let beyond = 0;
    for (const c of used) if (c >= vectors.columns) beyond += u[c] ** 2;
    for (let j = 0; j < out.length; j++) {
      let distance;
      if (vectors.kind === 'dense') distance = denseDistance(u, vectors, j) + beyond;
      else if (!cusp && gamma * norm > CANCELS) distance = sparseDistance(u, used, vectors, j);
      else {
        distance = Math.max(0, norm + norms[j] - 2 * dotRow(vectors, j, u));
        if (cusp && !(distance > NEAR * (norm + norms[j]))) distance = sparseDistance(u, used, vectors, j);
      }
      out[j] = formula(distance);
    }
  }

  return (i) => {
    const used = x.kind === 'dense' ? all! : x.indices.subarray(rowStart(x, i), rowStart(x, i + 1));
    addRow(u, x, i, 1);
    if (ofDistance(kernel)) byDistance(kernel.gamma, i, used);
    else if (isUserCode(kernel))
      spelled.forEach((v, j) => (out[j] = kernel.compute(u.subarray(0, v.length), v)));
    else for (let j = 0; j < out.length; j++) out[j] = formula(dotRow(vectors, j, u));
    for (const c of used) u[c] = 0;
    return out;
  };
}
