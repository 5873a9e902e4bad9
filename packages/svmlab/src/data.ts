/** The forms in which data reaches the verbs, brought to one. */
import {
  isTable,
  SvmlabError,
  toMatrix,
  type DataFrame,
  type Dataset,
  type Features,
  type Matrix,
  type MatrixInput,
  type Table,
} from '@svmlab/core';
import { areRowObjects } from '@svmlab/core/checks';
import { fromRows, type Layout, type Source, type TableOptions } from '@svmlab/data-io';
import { isFrame } from '@svmlab/model/frames';
import { badOption, type TrainingData } from './options.js';

export interface Rows extends Dataset<Matrix | Table> {
  readonly source?: Source;
}

export type TargetKeys = Pick<TableOptions, 'target' | 'targets' | 'labelSeparator'>;

export const isStream = (data: unknown): data is AsyncIterable<Dataset> =>
  typeof data === 'object' && data !== null && Symbol.asyncIterator in data && !isFrame(data);

/** Row objects, or another library's table. */
export const hasNamedCells = (x: unknown): x is readonly object[] | DataFrame =>
  areRowObjects(x) || isFrame(x);

/** A matrix is left for its learner to check, so that a large one is gone through once. */
function isMatrix(given: Features): given is Matrix {
  const x = given as Matrix | null;
  if (x?.kind === 'sparse') return [x.values, x.indices, x.offsets].every(ArrayBuffer.isView);
  return x?.kind === 'dense' && ArrayBuffer.isView(x.values);
}

function remedyFor(data: unknown): string {
  if (data instanceof Promise) return 'It is a promise: await it first.';
  if (typeof data === 'string') return 'To use a file, pass await read(path).';
  if (isStream(data)) return 'Only train takes batches. Use read() in place of readBatches().';
  return 'Pass { x, y }, what read() gives, or an array of row objects.';
}

const isMark = (item: unknown) => item === 0 || item === 1 || typeof item === 'boolean';

/** Lists, sets or typed arrays of labels. Rows of 0 and 1 that are all as long mark the labels 0, 1, 2… by their places. */
function toLists(y: ArrayLike<unknown>): unknown[] {
  const isList = (row: unknown) => row instanceof Set || ArrayBuffer.isView(row);
  const lists = Array.from(y, (row) => (isList(row) ? [...(row as Iterable<unknown>)] : row)) as unknown[][];
  const width = lists[0].length;
  const marks =
    width > 1 && lists.every((row) => Array.isArray(row) && row.length === width && row.every(isMark));
  // As marks, rows that are all [0, 1] would have nothing to tell, so they are the labels 0 and 1.
  if (!marks || lists.every((row) => `${row}` === '0,1')) return lists;
  return lists.map((row) => [...row.keys()].filter((place) => row[place]));
}

/** Answers may come as a tensor, as one of Arrow's vectors or Polars' series, or as 64-bit integers. */
function toLabels(given: Dataset['y']): Dataset['y'] {
  const { data, dims, toArray } = Object(given) as { data: Dataset['y']; dims?: unknown; toArray?: unknown };
  const y = dims ? data : toArray ? Array.from(given!) : given;
  if (typeof y?.[0] === 'object' && y[0] !== null) return toLists(y) as never;
  if (typeof y?.[0] !== 'bigint') return y;
  return Array.from(y, (label) => (Number.isSafeInteger(Number(label ?? NaN)) ? Number(label) : label));
}

/** Data that is not row objects. */
function asDataset(data: TrainingData): Dataset<Features> {
  const given = data as Dataset<Features>;
  if (given?.x === undefined) throw new SvmlabError('invalid-data', `The data has no x. ${remedyFor(data)}`);
  const y = toLabels(given.y);
  return y === given.y ? given : { ...given, y };
}

/** Two LIBSVM files that were read apart are a column out if only one of them uses index 0. */
function checkSameIndices({ source }: Rows, like: TableOptions['like']): void {
  const training = like as { layout?: Layout; source?: Source } | undefined;
  const trained = (training?.layout ?? training?.source?.layout)?.firstIndex;
  const own = source?.layout.firstIndex;
  if (trained === undefined || own === undefined || trained === own) return;
  throw new SvmlabError(
    'invalid-data',
    `${source!.name} was read with its features counted from ${own}, and the training file from ${trained}. Read it with { like: model }, or like the training data.`,
  );
}

/** Rows to score a model on. Row objects are read as the model's were, with their answers under the same key. */
export async function toTestRows(
  data: TrainingData,
  reading: TargetKeys & Pick<TableOptions, 'like'>,
): Promise<{ rows: Dataset<Features>; warnings: readonly string[] }> {
  if (hasNamedCells(data)) {
    const rows = await fromRows(data, reading);
    return { rows, warnings: rows.source.warnings };
  }
  const given = asDataset(data);
  refuseTarget(reading, given);
  checkSameIndices(given as Rows, reading.like);
  if (!hasNamedCells(given.x)) return { rows: given, warnings: [] };
  const { x, source } = await fromRows(given.x, { ...reading, target: false });
  return { rows: { ...given, x }, warnings: source.warnings };
}

/** For data that has its answers in y. It is no mistake to name again the column that they came from. */
export function refuseTarget(keys: TargetKeys, data: object): void {
  const { targets, labelSeparator } = keys;
  const target = keys.target !== (data as TargetKeys).target && keys.target;
  const name = target ? 'target' : targets ? 'targets' : labelSeparator && 'labelSeparator';
  if (name)
    throw badOption(
      `${name} ${target ? 'names a key of' : 'is for'} row objects, and this data has x and y. For a file, give ${name} to read().`,
    );
}

/** `warnings` are those of making a table from row objects. Those of a file are for whoever read it. */
export async function toRows(
  data: TrainingData,
  keys: TargetKeys,
  text?: readonly string[],
): Promise<{ rows: Rows; warnings: readonly string[] }> {
  if (hasNamedCells(data)) {
    const rows = await fromRows(data, { ...keys, text });
    return { rows, warnings: rows.source.warnings };
  }
  const given = asDataset(data);
  refuseTarget(keys, given);
  if (Array.isArray(given.x) && typeof given.x[0] === 'string')
    throw new SvmlabError(
      'invalid-data',
      'x is a list of texts. Make a row object of each, as in x: texts.map((text) => ({ text })).',
    );
  if (text && !hasNamedCells(given.x))
    throw badOption(
      'text names keys of row objects, and this data has none. For a file, give text to read().',
    );
  if (isTable(given.x) || isMatrix(given.x)) return { rows: given as Rows, warnings: [] };
  if (!hasNamedCells(given.x))
    return { rows: { ...given, x: toMatrix(given.x as MatrixInput) }, warnings: [] };
  const table = await fromRows(given.x, { target: false, text });
  return {
    rows: { ...(given.groups ? {} : table), ...given, x: table.x, source: table.source },
    warnings: table.source.warnings,
  };
}
