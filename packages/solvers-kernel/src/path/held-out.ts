/** What several fits of the same rows say of some others. */
import type { Job, Scores, SparseMatrix } from '@svmlab/core';
import { selectRows } from '@svmlab/core';
import { gather, largestMagnitude, range, slices, where } from '@svmlab/core/numerics';
import { spatialOrder, withWorkspace, type KernelStore } from '@svmlab/engine/workspaces';
import { coefficientsOf, type OutputFunction } from '../fit/assemble.js';
import type { Training } from '../fit/training.js';

/** Fits share each kernel value until they have this many scores between them. */
const SCORES_AT_ONCE = 2 ** 22;
/** In a score: far under the tolerance of the fits. */
const MOST_ERROR = 1e-3;

interface Source extends Pick<Training, 'x' | 'kernel'> {
  readonly store?: KernelStore;
}

const precisionFor = (coefficients: Float64Array | Float32Array, roundoff: number) =>
  largestMagnitude(coefficients) * roundoff * 2 ** -24 < MOST_ERROR ? 'float32' : 'float64';

/** From a store that has the test rows too. */
function readScores(
  { x, kernel, store }: Source,
  fit: readonly OutputFunction[],
  test: Int32Array,
  job: Job,
): Promise<Scores> {
  const rows = where(range(x.rows), (i) => store!.places[i] >= 0);
  const targets = test.map((i) => store!.places[i]);
  return withWorkspace({ kernel, sets: [{ x, rows }], store }, job, async (workspace) => {
    const values = new Float64Array(test.length * fit.length);
    for (const [c, output] of fit.entries()) {
      const sources = Int32Array.from(output.rows, (i) => store!.places[i]);
      const amounts = Float64Array.from(output.coefficients);
      const sums = await workspace.product(targets, sources, amounts, { precision: 'float32', neglect: 0 });
      for (let r = 0; r < test.length; r++) values[r * fit.length + c] = sums[r] + output.intercept;
    }
    return { rows: test.length, columns: fit.length, values };
  });
}

/** One fit's part of the sums, whose rows are `stride` apart. Row r goes to `places[r]`. */
function scoresIn(
  sums: Float64Array,
  stride: number,
  places: Int32Array,
  intercepts: Float64Array,
): Float64Array {
  const columns = intercepts.length;
  const values = new Float64Array(places.length * columns);
  for (let r = 0; r < places.length; r++) {
    for (let c = 0, at = places[r] * columns; c < columns; c++)
      values[at + c] = sums[r * stride + c] + intercepts[c];
  }
  return values;
}

/** Gives `read` each fit's scores for the `test` rows of x. A fit is a function for each output. */
export async function scoreHeldOut<Result>(
  source: Source,
  fits: readonly (readonly OutputFunction[])[],
  test: Int32Array,
  job: Job,
  read: (scores: Scores) => Result,
): Promise<Result[]> {
  const { x, kernel, store } = source;
  const results: Result[] = [];
  if (store && test.every((i) => store.places[i] >= 0)) {
    for (const fit of fits) results.push(read(await readScores(source, fit, test, job)));
    return results;
  }
  const columns = fits[0]?.length ?? 1;
  const rows = spatialOrder(kernel, x, test);
  const placeOf = new Int32Array(x.rows);
  test.forEach((row, r) => (placeOf[row] = r));
  const places = gather(placeOf, rows);
  for (const some of slices(fits, Math.ceil(SCORES_AT_ONCE / (columns * test.length)))) {
    const functions = some.flat();
    const { trainingRows, coefficients } = coefficientsOf(x.rows, functions);
    const vectors = spatialOrder(kernel, x, trainingRows);
    const vectorOf = new Int32Array(x.rows);
    trainingRows.forEach((row, j) => (vectorOf[row] = j));
    const amounts = selectRows(
      coefficients,
      vectors.map((row) => vectorOf[row]),
    ) as SparseMatrix;
    const sets = [
      { x, rows },
      { x, rows: vectors },
    ];
    const outputs = functions.length;
    const sums = await withWorkspace({ kernel, sets, outputs }, job, (workspace, targets, sources) => {
      const precision = precisionFor(amounts.values, workspace.roundoff);
      return workspace.product(targets, sources, amounts, { precision, neglect: MOST_ERROR / 100 });
    });
    some.forEach((fit, f) => {
      const intercepts = Float64Array.from(fit, ({ intercept }) => intercept);
      const values = scoresIn(sums.subarray(f * columns), outputs, places, intercepts);
      results.push(read({ rows: rows.length, columns, values }));
    });
  }
  return results;
}
