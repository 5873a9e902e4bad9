/** Learns how to impute, encode and scale, from training rows alone. */
import type { Features, Matrix, ModelTask } from '@svmlab/core';
import type { Encoding } from '@svmlab/model';
import {
  encodeRows,
  encodeTable,
  findRanges,
  fitColumns,
  fitScaling,
  hasText,
  survey,
  type Ranges,
  type Treatment,
} from '@svmlab/model/encoding';
import type { Rows } from '../data.js';
import { looksLikeText } from './text.js';

/** `standard` gives a column mean 0 and variance 1; `minmax` puts it on [0, 1]. */
export type Scale = 'none' | 'standard' | 'minmax';

/**
 * `standard`, except for wide and very sparse rows. There, scaling gives the rarest columns the most weight: on TF-IDF
 * of newsgroup posts it took a Gaussian kernel from 93% to 55%.
 */
export function defaultScale(x: Features): Scale {
  return looksLikeText(x) ? 'none' : 'standard';
}

export interface LearnedEncoding {
  readonly encoding: Encoding;
  /** The training rows, encoded. */
  readonly x: Matrix;
  /** For the bounds, which have to wait for the model. Words of a text have none: a new count of one is not stray. */
  readonly ranges?: Ranges;
  readonly treatments: readonly Treatment[];
}

/** Only the other columns are scaled and bounded. */
function withText(
  columns: NonNullable<Encoding['columns']>,
  treatments: readonly Treatment[],
  { x: table, weights }: Rows,
  scale: Scale,
): LearnedEncoding {
  let scaling: Encoding['scaling'];
  let ranges: Ranges | undefined;
  const { matrix: x } = encodeTable(columns, table, (plain) => {
    if (plain.columns === 0) return plain;
    const found = survey(plain, weights);
    ranges = findRanges(plain, weights, found);
    if (scale !== 'none') scaling = fitScaling(found, scale, { treatments, keepSparse: false });
    return encodeRows({ features: plain.columns, scaling }, plain);
  });
  return { encoding: { columns, features: x.columns, ...(scaling && { scaling }) }, x, ranges, treatments };
}

export function learnEncoding(
  { x: given, y, weights }: Rows,
  { scale, task, calendar }: { scale: Scale; task: ModelTask; calendar: boolean },
): LearnedEncoding {
  const table = given.kind === 'table' ? fitColumns({ x: given, y, weights, task, calendar }) : undefined;
  const { columns, treatments = [] } = table ?? {};
  if (columns && hasText(given)) return withText(columns, treatments, { x: given, weights }, scale);
  const x = columns ? encodeTable(columns, given).matrix : (given as Matrix);
  const features = x.columns;
  const isText = looksLikeText(given);
  if (isText && scale === 'none')
    return { encoding: { features }, x: encodeRows({ features }, x), treatments };
  const found = survey(x, weights);
  const keepSparse = given.kind === 'sparse';
  const scaling = scale === 'none' ? undefined : fitScaling(found, scale, { treatments, keepSparse });
  return {
    encoding: { ...(columns && { columns }), features, ...(scaling && { scaling }) },
    x: encodeRows({ features, scaling }, x),
    ranges: isText ? undefined : findRanges(x, weights, found),
    treatments,
  };
}
