import {
  SvmlabError,
  toClasses,
  toDataset,
  toTargets,
  type Dataset,
  type Features,
  type Job,
  type Label,
  type Matrix,
} from '@svmlab/core';
import { invalidData } from '@svmlab/core/checks';
import { pause } from '@svmlab/engine/threads';
import { plainMatrix } from '../rows.js';

export type Batches = AsyncIterable<Dataset<Features>> | Iterable<Dataset<Features>>;

/** Batches of rows that can be read from the beginning more than once, or a function that opens them. */
export type BatchSource = Batches | (() => Batches);

export interface Batch {
  readonly x: Matrix;
  /** Targets, or what `placeOf` made of the labels. */
  readonly answers: Float64Array;
  readonly weights: Float64Array;
}

function open(source: BatchSource): Batches {
  const batches = typeof source === 'function' ? source() : source;
  const iterable =
    typeof batches === 'object' &&
    batches !== null &&
    (Symbol.asyncIterator in batches || Symbol.iterator in batches);
  if (!iterable) {
    throw invalidData(
      'The source is not a stream. Pass an iterable of { x, y } batches, or a function that gives one.',
    );
  }
  if (batches === source && 'next' in batches) {
    throw invalidData(
      'The source can be read only once, and Pegasos reads it several times. Pass a function that opens it: () => batches().',
    );
  }
  return batches;
}

function isEmpty(data: Dataset<Features>): boolean {
  const weightless =
    data?.weights?.length && Array.prototype.every.call(data.weights, (weight) => weight === 0);
  const x = data?.x as { length?: number; rows?: number } | undefined;
  return !!weightless || (x?.length ?? x?.rows) === 0;
}

function toBatch(data: Dataset<Features>, placeOf?: (label: Label) => number): Batch {
  const { x, y, weights: given } = toDataset(data);
  const weights = given ?? new Float64Array(x.rows).fill(1);
  if (!placeOf) return { x: plainMatrix(x), answers: toTargets({ x, y }), weights };
  const { classes, codes } = toClasses({ x, y });
  const places = classes.map(placeOf);
  const answers = new Float64Array(x.rows);
  for (let i = 0; i < x.rows; i++) answers[i] = places[codes[i]];
  return { x: plainMatrix(x), answers, weights };
}

/** One reading of the source, checked. Without `placeOf` the answers are targets. */
export async function* readBatches(
  source: BatchSource,
  job: Job,
  placeOf?: (label: Label) => number,
): AsyncGenerator<Batch> {
  let count = 0;
  let denseWidth = 0;
  for await (const data of open(source)) {
    count++;
    await pause(job);
    if (isEmpty(data)) continue;
    let batch: Batch;
    try {
      batch = toBatch(data, placeOf);
      if (batch.x.kind === 'dense' && batch.x.columns !== (denseWidth ||= batch.x.columns)) {
        throw invalidData(
          `The rows have ${batch.x.columns} features but earlier ones have ${denseWidth}. Give every batch the same columns.`,
        );
      }
    } catch (cause) {
      if (!(cause instanceof SvmlabError)) throw cause;
      throw new SvmlabError(cause.code, `Batch ${count}: ${cause.message}`, { cause });
    }
    yield batch;
  }
}
