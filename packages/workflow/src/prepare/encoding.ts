/** Learns how to impute, encode and scale, from training rows alone. */
import type { Features, Job, Matrix, ModelTask } from '@svmlab/core';
import { giveWay } from '@svmlab/engine';
import type { Encoding } from '@svmlab/model';
import {
  encodeRows,
  encodeTable,
  findRanges,
  fitColumn,
  fitColumns,
  fitScaling,
  survey,
  type Ranges,
  type Treatment,
} from '@svmlab/model/encoding';
import type { Rows } from '../data.js';
import { isEmbedding, withEmbeddingsWhole } from './embeddings.js';
import { looksLikeText } from './text.js';

/** `standard` gives a column mean 0 and variance 1; `minmax` puts it on [0, 1]. */
export type Scale = 'none' | 'standard' | 'minmax';

/**
 * `standard`, except for an embedding, and for wide and very sparse rows. There, scaling gives the rarest columns the most weight: on TF-IDF
 * of newsgroup posts it took a Gaussian kernel from 93% to 55%.
 */
export function defaultScale(x: Features): Scale {
  return looksLikeText(x) || isEmbedding(x) ? 'none' : 'standard';
}

export interface LearnedEncoding {
  readonly encoding: Encoding;
  /** The training rows, encoded. */
  readonly x: Matrix;
  /** For the bounds, which have to wait for the model. Words of a text have none: a new count of one is not stray. */
  readonly ranges?: Ranges;
  readonly treatments: readonly Treatment[];
}

/** With `keepSigns`, for a model that takes no negative value, nothing is centred. */
export function learnEncoding(
  { x: given, y, weights }: Rows,
  {
    scale,
    task,
    calendar,
    keepSigns,
  }: { scale: Scale; task: ModelTask; calendar: boolean; keepSigns?: boolean },
  fitted?: ReturnType<typeof fitColumn>[],
): LearnedEncoding {
  const table =
    given.kind === 'table' ? fitColumns({ x: given, y, weights, task, calendar }, fitted) : undefined;
  const { columns, treatments = [] } = table ?? {};
  const isText = looksLikeText(given);
  let scaling: Encoding['scaling'];
  let ranges: Ranges | undefined;
  /** A table's text is left as it is, and does not come here. */
  function adjust(x: Matrix): Matrix {
    if (x.columns === 0 || (isText && scale === 'none')) return x;
    const found = survey(x, weights);
    if (!isText) ranges = findRanges(x, weights, found);
    if (scale === 'none') return x;
    scaling = fitScaling(found, scale, {
      treatments: scale === 'standard' ? withEmbeddingsWhole(columns, treatments, found) : treatments,
      keepSparse: given.kind === 'sparse',
      keepSigns,
    });
    return encodeRows({ features: x.columns, scaling }, x);
  }
  const x = columns ? encodeTable(columns, given, adjust).matrix : adjust(given as Matrix);
  const encoding = { ...(columns && { columns }), features: x.columns, ...(scaling && { scaling }) };
  return { encoding, x, ranges, treatments };
}

/** `learnEncoding`, with a turn for the caller's event loop after each column. */
export async function learnEncodingInTurns(
  rows: Rows,
  options: Parameters<typeof learnEncoding>[1],
  job: Job,
): Promise<LearnedEncoding> {
  const { x, y, weights } = rows;
  const fitted = [];
  await giveWay(job);
  if (x.kind === 'table')
    for (const column of x.columns) {
      fitted.push(fitColumn(column, { x, y, weights, task: options.task, calendar: options.calendar }));
      await giveWay(job);
    }
  const learned = learnEncoding(rows, options, fitted);
  await giveWay(job);
  return learned;
}
