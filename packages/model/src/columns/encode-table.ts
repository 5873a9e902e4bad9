/** A table becomes a matrix: each column's features, one column after another, with those of text last. */
import { isTable, toSparse, type Column, type Features, type Floats, type Matrix } from '@svmlab/core';
import { checkSize } from '@svmlab/core/checks';
import { allocate, sum } from '@svmlab/core/numerics';
import { findCells } from './cells.js';
import type { Encoded, TrainingTable, Treatment } from './encoder.js';
import { encoders, encoderTools, type PipelineColumn } from './encoders.js';

/** A table is encoded sparsely once its features outnumber a row's values by this factor, and by this count. */
const SPARSE_FROM = { factor: 4, count: 128 };

/** How many features a column becomes. */
export const featureCount = (column: PipelineColumn) => encoders[column.type].width(column);

const isText = ({ type }: PipelineColumn) => type === 'text';

/** How many features come from text. They are the last, and the bounds and the scaling stop short of them. */
export const textFeatures = (columns: readonly PipelineColumn[]) =>
  sum(columns.filter(isText).map(featureCount));

export const inFeatureOrder = (columns: readonly PipelineColumn[]) =>
  columns.toSorted((a, b) => +isText(a) - +isText(b));

/** The column that each feature comes from. */
export const featureOwners = (columns: readonly PipelineColumn[]) =>
  inFeatureOrder(columns).flatMap((column) => new Array<PipelineColumn>(featureCount(column)).fill(column));

export const isTextColumn = (column: Column) => column.type === 'categorical' && !!column.text;

/** Whether x is a table with a column of text. */
export const hasText = (x: Features) => isTable(x) && x.columns.some(isTextColumn);

export const fitColumn = (column: Column, training: TrainingTable) =>
  encoderTools[isTextColumn(column) ? 'text' : column.type].fit(column, training);

export function fitColumns(
  training: TrainingTable,
  fitted = training.x.columns.map((column) => fitColumn(column, training)),
): { columns: PipelineColumn[]; treatments: Treatment[] } {
  // Dates that explain nothing have to stay if they are all that there is.
  if (training.calendar && fitted.every(({ treatments }) => treatments.length === 0))
    return fitColumns({ ...training, calendar: false });
  const columns = fitted.map(({ column }) => column);
  const treatments = new Map(fitted.map(({ column, treatments }) => [column, treatments]));
  return { columns, treatments: inFeatureOrder(columns).flatMap((column) => treatments.get(column)!) };
}

/** `adjust` is done to the features that are not of text. `encoded` is in the order of the columns. */
export function encodeTable(
  columns: readonly PipelineColumn[],
  x: Features,
  adjust = (plain: Matrix) => plain,
): { matrix: Matrix; encoded: Encoded[] } {
  const cells = findCells(columns, x);
  const encoded = columns.map((column, c) => ({
    ...encoders[column.type].encode(column, cells[c]),
    width: featureCount(column),
  }));
  const [others, texts] = [false, true].map((wanted) =>
    encoded.filter((_, c) => isText(columns[c]) === wanted),
  );
  const { rows } = cells[0];
  const plain = adjust(sideBySide(others, rows));
  if (texts.length === 0) return { encoded, matrix: plain };
  const { values, indices, offsets } = toSparse(plain);
  const front: Part = {
    width: plain.columns,
    stored: values.length,
    write(i, put) {
      for (let k = offsets[i]; k < offsets[i + 1]; k++) put(indices[k], values[k]);
    },
  };
  return { encoded, matrix: sideBySide([front, ...texts], rows, others.length === 0) };
}

type Part = Encoded & { readonly width: number };

/** The features of text are exact in float32. */
function sideBySide(parts: readonly Part[], rows: number, onlyText = false): Matrix {
  const widths = parts.map(({ width }) => width);
  const features = sum(widths);
  const stored = sum(parts.map((part) => part.stored));
  const sparse = features > SPARSE_FROM.count && rows * features > SPARSE_FROM.factor * stored;
  const room = sparse ? stored : rows * features;
  checkSize('values', room);
  const values = allocate<Floats>(onlyText ? Float32Array : Float64Array, room);
  const indices = allocate(Int32Array, sparse ? room : 0);
  const offsets = allocate(Int32Array, sparse ? rows + 1 : 0);
  let i = 0;
  let first = 0;
  let count = 0;
  function put(place: number, value: number): void {
    if (!sparse) values[i * features + first + place] = value;
    else if (value !== 0) {
      indices[count] = first + place;
      values[count++] = value;
    }
  }
  for (; i < rows; i++) {
    first = 0;
    for (let c = 0; c < parts.length; first += widths[c++]) parts[c].write(i, put);
    if (sparse) offsets[i + 1] = count;
  }
  const shape = { rows, columns: features };
  const used = { values: values.subarray(0, count), indices: indices.subarray(0, count), offsets };
  return sparse ? { kind: 'sparse', ...shape, ...used } : { kind: 'dense', ...shape, values };
}
