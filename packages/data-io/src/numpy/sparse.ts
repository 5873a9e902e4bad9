/** A sparse matrix as scipy.sparse.save_npz writes it, in any of its five forms. */
import type { SparseMatrix } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { allocate } from '@svmlab/core/numerics';
import { badFile } from '../errors.js';
import { checkShape, type Reals } from './array.js';

type Put = (row: number, column: number, value: number) => void;
type Load = (name: string) => Promise<{ values: Reals; shape: readonly number[] }>;

const misfit = (path: string) =>
  badFile(
    path,
    'the parts of its sparse matrix do not fit together. Save it again with scipy.sparse.save_npz.',
  );

/** A function that visits every stored entry. */
async function entriesOf(path: string, form: string, [rows, columns]: Reals, load: Load) {
  const { values, shape } = await load('data');
  if (form === 'coo') {
    const row = (await load('row')).values;
    const column = (await load('col')).values;
    if (row.length !== values.length || column.length !== values.length) throw misfit(path);
    return (put: Put) => values.forEach((value, k) => put(row[k], column[k], value));
  }
  if (form === 'dia') {
    const offsets = (await load('offsets')).values;
    if (shape.length !== 2 || shape[0] !== offsets.length) throw misfit(path);
    return (put: Put) =>
      values.forEach((value, k) => {
        const j = k % shape[1];
        const i = j - offsets[Math.floor(k / shape[1])];
        if (i >= 0 && i < rows && j < columns) put(i, j, value);
      });
  }
  if (!['csr', 'csc', 'bsr'].includes(form))
    throw badFile(path, `its sparse form, ${showValue(form)}, is not read. Save it with tocsr().`);
  const indices = (await load('indices')).values;
  const starts = (await load('indptr')).values;
  const [stored, height = 1, width = 1] = shape;
  const rising = starts.every((start, k) => Number.isInteger(start) && start >= (starts[k - 1] ?? 0));
  const lines = form === 'csc' ? columns : rows / height;
  if (!rising || starts.length !== lines + 1 || starts[lines] > stored || indices.length !== stored)
    throw misfit(path);
  return (put: Put) => {
    for (let line = 0; line < lines; line++)
      for (let k = starts[line]; k < starts[line + 1]; k++)
        if (form === 'csc') put(indices[k], line, values[k]);
        else
          for (let a = 0; a < height; a++)
            for (let b = 0; b < width; b++)
              put(line * height + a, indices[k] * width + b, values[(k * height + a) * width + b]);
  };
}

/** Sorts each row by column, and adds up the entries that share one, as scipy does. */
function tidied({ values, indices, offsets, ...shape }: SparseMatrix): SparseMatrix {
  let count = 0;
  for (let i = 0, start = 0; i < shape.rows; i++) {
    const end = offsets[i + 1];
    let sorted = true;
    for (let k = start + 1; k < end && sorted; k++) sorted = indices[k - 1] <= indices[k];
    if (!sorted) {
      const pairs = Array.from(indices.subarray(start, end), (j, k) => [j, values[start + k]]);
      pairs
        .sort((a, b) => a[0] - b[0])
        .forEach((pair, k) => ([indices[start + k], values[start + k]] = pair));
    }
    for (let k = start; k < end; k++) {
      if (count > offsets[i] && indices[count - 1] === indices[k]) values[count - 1] += values[k];
      else {
        indices[count] = indices[k];
        values[count++] = values[k];
      }
    }
    offsets[i + 1] = count;
    start = end;
  }
  return { ...shape, values: values.subarray(0, count), indices: indices.subarray(0, count), offsets };
}

export async function readSparse(path: string, form: string, load: Load, most = Infinity) {
  const shape = (await load('shape')).values;
  if (shape.length !== 2 || !shape.every((size) => Number.isInteger(size) && size >= 0)) throw misfit(path);
  const [all, columns] = shape;
  const rows = Math.min(all, most);
  checkShape(path, rows, columns);
  const visit = await entriesOf(path, form, shape, load);
  const offsets = allocate(Int32Array, rows + 1);
  visit((i, j, value) => {
    if (!(i >= 0 && i < all && j >= 0 && j < columns && Number.isInteger(i) && Number.isInteger(j)))
      throw misfit(path);
    if (i < rows && value !== 0) offsets[i + 1]++;
  });
  for (let i = 0; i < rows; i++) offsets[i + 1] += offsets[i];
  const values = allocate(Float64Array, offsets[rows]);
  const indices = allocate(Int32Array, offsets[rows]);
  const next = offsets.slice();
  visit((i, j, value) => {
    if (i >= rows || value === 0) return;
    indices[next[i]] = j;
    values[next[i]++] = value;
  });
  return tidied({ kind: 'sparse', rows, columns, values, indices, offsets });
}
