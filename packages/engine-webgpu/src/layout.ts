/** Chooses how rows lie on the device, and writes them in that form. */
import type { BuiltInKernel, Matrix } from '@svmlab/core';
import { allParameters, hasCusp, ofDistance, traitsOf } from '@svmlab/core/kernel-traits';
import { rowStart } from '@svmlab/core/numerics';
import type { Parameters } from './shaders/common.js';
import type { Form } from './shaders/sweep.js';

/** Rows for the device, numbered from 0 through the sets, and what is known of them. */
export interface SurveyedRows {
  readonly sets: readonly { readonly x: Matrix; readonly rows?: Int32Array }[];
  readonly rows: number;
  readonly nonZeros: number;
  readonly longestRow: number;
  /** NaN if unknown. */
  readonly largestSquaredNorm: number;
  /** Where each column goes, counted from 1. A column with 0 cannot change a kernel value, and is dropped. */
  readonly places: Int32Array;
  readonly columns: number;
  /** By place: a point among the rows, to centre them on. */
  readonly origin: Float64Array;
}

export interface Layout {
  readonly kernel: BuiltInKernel;
  readonly form: Form;
  readonly parameters: Parameters & { readonly width: number };
  /** The most 4-byte words that a row takes. */
  readonly rowWords: number;
  /** About the multiply-adds in one kernel value. */
  readonly cost: number;
  /** The rounding that this layout and WGSL's functions add to a kernel value, in epsilons. */
  readonly roundoff: number;
  /** Writes a row into zeros, and gives the words that it took. */
  write(x: Matrix, row: number, floats: Float32Array, words: Uint32Array, at: number): number;
}

/** Rows stay sparse if they are wider than this, and hold less than this share of their columns. */
const LEAST_SPARSE_COLUMNS = 512;
const SPARSE_SHARE = 1 / 24;
/** A kernel of distance takes dot products if they save much, and the exponent's terms are too small to cancel badly. */
const LEAST_DOT_COLUMNS = 32;
const MOST_DOT_NORM = 16;
const EXP_ROUNDOFF = 3;

export const roundUp = (count: number, unit: number): number => Math.ceil(count / unit) * unit;

export function chooseLayout(kernel: BuiltInKernel, survey: SurveyedRows): Layout {
  const { places, origin, columns } = survey;
  const distances = ofDistance(kernel);
  const { gamma, coef0, degree } = allParameters(kernel);
  // With rows scaled by the root of this, the Gaussian is 2^−‖u − v‖², the Laplacian 2^−‖u − v‖, and the others have γ = 1.
  const cusp = hasCusp(kernel);
  const factor = (gamma * (distances ? Math.LOG2E : 1)) ** (cusp ? 2 : 1);
  const norm = factor * survey.largestSquaredNorm;
  const filled = survey.nonZeros / survey.rows;
  const sparse = !cusp && columns > LEAST_SPARSE_COLUMNS && filled < SPARSE_SHARE * columns;
  const differences =
    cusp || (distances && !sparse && !(columns > LEAST_DOT_COLUMNS && norm <= MOST_DOT_NORM));
  // −‖u − v‖² = (√2 u)·(√2 v) − ½‖√2 u‖² − ½‖√2 v‖².
  const scale = Math.sqrt(distances && !differences ? 2 * factor : factor);
  const width = sparse ? columns + 1 : roundUp(Math.max(1, columns + Number(!differences)), 4);
  const zeroRow = differences ? Float32Array.from(origin, (value) => -value * scale) : undefined;

  const write: Layout['write'] = (x, row, floats, words, at) => {
    const { values } = x;
    const indices = x.kind === 'sparse' ? x.indices : undefined;
    if (zeroRow) floats.set(zeroRow, at);
    let squares = 0;
    let count = 0;
    for (let start = rowStart(x, row), k = start, end = rowStart(x, row + 1); k < end; k++) {
      if (values[k] === 0) continue;
      const c = places[indices ? indices[k] : k - start] - 1;
      if (c < 0) continue;
      const value = Math.fround((differences ? values[k] - origin[c] : values[k]) * scale);
      squares += value * value;
      if (sparse) words[at + 2 * ++count] = c;
      floats[at + (sparse ? 2 * count + 1 : c)] = value;
    }
    if (sparse) words[at] = count;
    if (distances && !differences) floats[at + (sparse ? 1 : columns)] = squares / 2;
    return sparse ? 2 * count + 2 : width;
  };

  return {
    kernel,
    form: sparse ? 'sparse' : differences ? 'differences' : 'dots',
    parameters: {
      degree,
      coef0,
      columns,
      width,
      entries: survey.longestRow + 1,
    },
    rowWords: sparse ? 2 * survey.longestRow + 2 : width,
    cost: 12 + (sparse ? filled / SPARSE_SHARE : differences ? 2 * columns : columns),
    roundoff: (distances && !differences ? norm : 0) + (traitsOf(kernel).bounded ? EXP_ROUNDOFF : 0),
    write,
  };
}
