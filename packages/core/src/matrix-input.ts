import { invalidData, showValue, SvmlabError } from './errors.js';
import { checkSize } from './limits.js';
import type { DenseMatrix, Matrix, SparseMatrix } from './matrix.js';
import { allocate } from './memory.js';

/** What svmlab needs of an ml-matrix `Matrix`. It is matched by shape, as that package can be installed twice. */
interface CellMatrix {
  readonly rows: number;
  readonly columns: number;
  get(row: number, column: number): number;
}

/** What svmlab needs of a tensor, as transformers.js and ONNX Runtime give. */
interface Tensor {
  readonly data: ArrayLike<unknown>;
  readonly dims: readonly number[];
  readonly type?: string;
}

/** Numeric rows: a dense or sparse matrix, an array of rows (plain or typed), an ml-matrix matrix, or a tensor. */
export type MatrixInput = Matrix | readonly ArrayLike<number>[] | CellMatrix | Tensor;

function badCell(row: number, column: number, value: unknown): SvmlabError {
  const remedy =
    typeof value === 'string'
      ? 'Convert text to numbers, or give train() row objects or what read() gives.'
      : 'Fill the cell or drop the row, or pass a table to train(), which imputes missing values.';
  return invalidData(`x[${row}][${column}] is ${showValue(value)}, not a finite number. ${remedy}`);
}

function fromCells(rows: number, columns: number, cell: (i: number, j: number) => unknown): DenseMatrix {
  checkSize('rows', rows);
  checkSize('columns', columns);
  checkSize('values', rows * columns);
  const values = allocate(Float64Array, rows * columns);
  for (let i = 0; i < rows; i++) {
    for (let j = 0; j < columns; j++) {
      const value = cell(i, j);
      if (!Number.isFinite(value)) throw badCell(i, j, value);
      values[i * columns + j] = value as number;
    }
  }
  return { kind: 'dense', rows, columns, values };
}

function fromRows(rows: readonly ArrayLike<number>[]): DenseMatrix {
  const columns = rows[0]?.length ?? 0;
  for (let i = 0; i < rows.length; i++) {
    if (!Array.isArray(rows[i]) && !ArrayBuffer.isView(rows[i])) {
      throw invalidData(
        `x[${i}] is ${showValue(rows[i])}, not a row. Pass an array of rows, like [[1, 2], [3, 4]]. For mostly zeros, such as word counts, pass { kind: 'sparse', rows, columns, values, indices, offsets }.`,
      );
    }
    if (rows[i].length !== columns) {
      throw invalidData(
        `x[${i}] has ${rows[i].length} values but x[0] has ${columns}. Give every row the same length.`,
      );
    }
  }
  return fromCells(rows.length, columns, (i, j) => rows[i][j]);
}

function checkDense({ rows, columns, values }: DenseMatrix): void {
  if (values.length !== rows * columns) {
    throw invalidData(
      `A dense ${rows} × ${columns} matrix needs ${rows * columns} values, not ${values.length}.`,
    );
  }
  for (let k = 0; k < values.length; k++) {
    if (values[k] - values[k] !== 0) throw badCell(Math.floor(k / columns), k % columns, values[k]);
  }
}

function checkSparse({ rows, columns, values, indices, offsets }: SparseMatrix): void {
  const typed = indices instanceof Int32Array && offsets instanceof Int32Array;
  if (
    !typed ||
    offsets.length !== rows + 1 ||
    offsets[0] !== 0 ||
    indices.length !== values.length ||
    offsets[rows] !== values.length
  ) {
    throw invalidData(
      'A sparse matrix needs Int32Array indices, one a value, and rows + 1 Int32Array offsets from 0 to the number of values.',
    );
  }
  for (let i = 0; i < rows; i++) {
    const end = offsets[i + 1];
    if (end < offsets[i] || end > values.length)
      throw invalidData(`The offsets of x are out of order at row ${i}.`);
    for (let k = offsets[i], last = -1; k < end; last = indices[k++]) {
      if (indices[k] <= last || indices[k] >= columns) {
        throw invalidData(
          `x[${i}] has index ${indices[k]}. A row's indices must ascend, from 0 to ${columns - 1}.`,
        );
      }
      if (values[k] - values[k] !== 0) throw badCell(i, indices[k], values[k]);
    }
  }
}

function checkMatrix(x: Matrix): Matrix {
  const counts = [x.rows, x.columns].every((n) => Number.isInteger(n) && n >= 0);
  if (!counts || !(x.values instanceof Float64Array || x.values instanceof Float32Array)) {
    throw invalidData(
      'A matrix needs whole numbers of rows and columns, and values in a Float64Array or Float32Array.',
    );
  }
  checkSize('rows', x.rows);
  checkSize('columns', x.columns);
  checkSize('values', x.values.length);
  if (x.kind === 'dense') checkDense(x);
  else checkSparse(x);
  return x;
}

/** With one dimension it is one row. A float16 tensor may hold only the bits of its numbers. */
function fromTensor({ data, dims, type }: Tensor): Matrix {
  const [columns, rows = 1, more] = dims.toReversed();
  if (
    more !== undefined ||
    rows * columns !== data?.length ||
    (type === 'float16' && data instanceof Uint16Array)
  )
    throw invalidData(
      `x is a ${type ?? ''} tensor of [${dims}]. Pool, reshape or convert it to float32 [rows, features].`,
    );
  const values = data instanceof Float32Array ? data : Float64Array.from(data, Number);
  return checkMatrix({ kind: 'dense', rows, columns, values });
}

/** Checks rows from a user, and gives them as a matrix. One that is a matrix already is not copied. */
export function toMatrix(x: MatrixInput): Matrix {
  if (Array.isArray(x)) return fromRows(x);
  if (typeof x === 'object' && x !== null) {
    if ('kind' in x && (x.kind === 'dense' || x.kind === 'sparse')) return checkMatrix(x);
    if ('dims' in x && Array.isArray(x.dims)) return fromTensor(x);
    if ('get' in x && 'columns' in x) return fromCells(x.rows, x.columns, (i, j) => x.get(i, j));
    if ('kind' in x && (x.kind as string) === 'table') {
      throw invalidData(
        'x is a table, and this needs numbers. Use train(), or put a pipeline before the learner.',
      );
    }
  }
  throw invalidData(
    `x is ${showValue(x)}. Pass an array of rows, an ml-matrix matrix, or a dense or sparse matrix.`,
  );
}
