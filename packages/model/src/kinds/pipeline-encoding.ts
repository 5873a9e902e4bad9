/** Turns a user's rows into the features that a pipeline's inner model was trained on. */
import { SvmlabError, type DenseMatrix, type Features, type Matrix, type SparseMatrix } from '@svmlab/core';
import { allocate, checkSize, range } from '@svmlab/core/internal';
import { rowsFor } from '../kind.js';
import { matchColumns, type PipelineColumn } from './pipeline-columns.js';

/** Feature j becomes (x − centres[j]) / scales[j]. */
export interface Scaling {
  readonly centres: Float64Array;
  readonly scales: Float64Array;
}

/** What a pipeline learnt from its training rows. */
export interface Encoding {
  /** Absent when it was trained on a matrix. */
  readonly columns?: readonly PipelineColumn[];
  readonly features: number;
  readonly scaling?: Scaling;
}

/** A table is encoded sparsely once its features outnumber its columns by this factor, and by this count. */
const SPARSE_FROM = { factor: 4, count: 128 };

/** How many features a column becomes. */
export function featureCount(column: PipelineColumn): number {
  return column.type === 'categorical' ? Math.max(column.levels.length, column.fill + 1) : 1;
}

function scaled({ centres, scales }: Scaling, j: number, value: number): number {
  const result = (value - centres[j]) / scales[j];
  if (result - result === 0) return result;
  throw new SvmlabError(
    'invalid-data',
    `${value} is too far from the training rows to be scaled. Fix the cell.`,
  );
}

function encodeTable(encoding: Encoding, columns: readonly PipelineColumn[], x: Features): Matrix {
  const { features, scaling } = encoding;
  const matched = matchColumns(columns, x);
  const rows = matched[0].values.length;
  const sparse = features > Math.max(SPARSE_FROM.factor * columns.length, SPARSE_FROM.count);
  const room = rows * (sparse ? columns.length : features);
  checkSize('values', room);
  const values = allocate(Float64Array, room);
  const indices = allocate(Int32Array, sparse ? room : 0);
  const offsets = allocate(Int32Array, sparse ? rows + 1 : 0);
  const widths = columns.map(featureCount);
  let count = 0;
  for (let i = 0; i < rows; i++) {
    for (let c = 0, first = 0; c < columns.length; first += widths[c++]) {
      let j = first;
      let value = matched[c].values[i];
      if (columns[c].type === 'categorical') {
        if (value < 0) continue;
        j += value;
        value = 1;
      } else if (scaling) value = scaled(scaling, j, value);
      if (!sparse) values[i * features + j] = value;
      else if (value !== 0) {
        indices[count] = j;
        values[count++] = value;
      }
    }
    if (sparse) offsets[i + 1] = count;
  }
  if (!sparse) return { kind: 'dense', rows, columns: features, values };
  const used = { values: values.subarray(0, count), indices: indices.subarray(0, count) };
  return { kind: 'sparse', rows, columns: features, offsets, ...used };
}

function scaleDense(scaling: Scaling, x: DenseMatrix): DenseMatrix {
  const values = allocate(Float64Array, x.values.length);
  for (let k = 0; k < values.length;) {
    for (let j = 0; j < x.columns; j++, k++) values[k] = scaled(scaling, j, x.values[k]);
  }
  return { ...x, values };
}

/** Only centred columns fill in. Columns past the training width pass as they are, as all-zero ones do. */
function scaleSparse(scaling: Scaling, x: SparseMatrix): SparseMatrix {
  const features = scaling.centres.length;
  const centred = range(features).filter((j) => scaling.centres[j] !== 0);
  let room = x.rows * centred.length;
  for (const j of x.indices) if (!scaling.centres[j]) room++;
  checkSize('values', room);
  const values = allocate(Float64Array, room);
  const indices = allocate(Int32Array, room);
  const offsets = allocate(Int32Array, x.rows + 1);
  let count = 0;
  const put = (j: number, value: number) => {
    indices[count] = j;
    values[count++] = j < features ? scaled(scaling, j, value) : value;
  };
  for (let i = 0; i < x.rows; i++) {
    let next = 0;
    for (let k = x.offsets[i]; k < x.offsets[i + 1]; k++) {
      const j = x.indices[k];
      for (; next < centred.length && centred[next] <= j; next++)
        if (centred[next] < j) put(centred[next], 0);
      put(j, x.values[k]);
    }
    while (next < centred.length) put(centred[next++], 0);
    offsets[i + 1] = count;
  }
  return { kind: 'sparse', rows: x.rows, columns: Math.max(features, x.columns), values, indices, offsets };
}

/** The rows as a pipeline's inner model sees them: imputed, encoded and scaled. */
export function encodeRows(encoding: Encoding, x: Features): Matrix {
  const { columns, features, scaling } = encoding;
  if (columns) return encodeTable(encoding, columns, x);
  const matrix = rowsFor(features, x);
  if (!scaling) return matrix;
  return matrix.kind === 'dense' ? scaleDense(scaling, matrix) : scaleSparse(scaling, matrix);
}
