/** The forms in which data reaches the verbs, brought to one. */
import {
  isTable,
  SvmlabError,
  toMatrix,
  type Dataset,
  type Features,
  type Matrix,
  type MatrixInput,
  type Table,
} from '@svmlab/core';
import { fromRows, type Source } from '@svmlab/data-io';
import { badOption, type TrainingData } from './options.js';

export interface Rows extends Dataset<Matrix | Table> {
  readonly source?: Source;
}

export function areRowObjects(x: unknown): x is readonly object[] {
  const first: unknown = Array.isArray(x) && x[0];
  return typeof first === 'object' && first !== null && !Array.isArray(first) && !ArrayBuffer.isView(first);
}

export const isStream = (data: unknown): data is AsyncIterable<Dataset> =>
  typeof data === 'object' && data !== null && Symbol.asyncIterator in data;

/** A matrix is left for its learner to check, so that a large one is gone through once. */
function isMatrix(given: Features): given is Matrix {
  const x = given as Matrix | null;
  if (x?.kind === 'sparse') return [x.values, x.indices, x.offsets].every(ArrayBuffer.isView);
  return x?.kind === 'dense' && ArrayBuffer.isView(x.values);
}

/** `warnings` are those of making a table from row objects. Those of a file are for whoever read it. */
export async function toRows(
  data: TrainingData,
  target: string | false | undefined,
): Promise<{ rows: Rows; warnings: readonly string[] }> {
  if (areRowObjects(data)) {
    const rows = await fromRows(data, { target });
    return { rows, warnings: rows.source.warnings };
  }
  const given = data as Dataset<Features>;
  if (given?.x === undefined) {
    const remedy =
      data instanceof Promise
        ? 'It is a promise: await it first.'
        : typeof data === 'string'
          ? 'To use a file, pass await read(path).'
          : 'Pass { x, y }, what read() gives, or an array of row objects.';
    throw new SvmlabError('invalid-data', `The data has no x. ${remedy}`);
  }
  if (target)
    throw badOption(
      'target names a key of row objects, and this data has x and y. For a file, give target to read().',
    );
  if (isTable(given.x) || isMatrix(given.x)) return { rows: given as Rows, warnings: [] };
  if (!areRowObjects(given.x))
    return { rows: { ...given, x: toMatrix(given.x as MatrixInput) }, warnings: [] };
  const { x, source } = await fromRows(given.x, { target: false });
  return { rows: { ...given, x, source }, warnings: source.warnings };
}
