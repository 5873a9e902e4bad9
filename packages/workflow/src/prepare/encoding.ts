/** Learns how to impute, encode and scale, from training rows alone. */
import type { Column, Features, Matrix, Table } from '@svmlab/core';
import type { Encoding, PipelineColumn } from '@svmlab/model';
import { featureCount } from '@svmlab/model/internal';
import type { Rows } from '../data.js';
import { survey, surveyImputed, type Survey } from './survey.js';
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

/** Differences below this share of a column's size are rounding, which scaling must not blow up. */
const ROUNDING = 8 * Number.EPSILON;

/** A column of 0s and 1s is left alone: scaled, its rare value would outweigh every other column. */
function centreAndScale(found: Survey, j: number, scale: Scale): [number, number] {
  if (scale === 'none' || !found.measured[j]) return [0, 1];
  const [low, high] = [found.lows[j], found.highs[j]];
  const [centre, size] = scale === 'standard' ? [found.means[j], found.deviations[j]] : [low, high - low];
  const varies = high - low > ROUNDING * Math.max(-low, high) && size > 0;
  return [centre, varies ? Math.min(size, Number.MAX_VALUE) : 1];
}

/** Levels are sorted, so that the order of the rows does not matter. */
function learnLevels(column: Column & { type: 'categorical' }, weights?: Float64Array): PipelineColumn {
  const totals = new Float64Array(column.levels.length + 1);
  column.codes.forEach((code, i) => (totals[code + 1] += weights ? weights[i] : 1));
  const seen = new Map<string, number>();
  column.levels.forEach((level, code) => {
    if (totals[code + 1] > 0) seen.set(level, (seen.get(level) ?? 0) + totals[code + 1]);
  });
  const levels = [...seen.keys()].sort();
  const commonest = levels.reduce(
    (best, level, place) => (seen.get(level)! > seen.get(levels[best])! ? place : best),
    0,
  );
  return { type: 'categorical', name: column.name, levels, fill: totals[0] > 0 ? levels.length : commonest };
}

function tableEncoding(x: Table, weights: Float64Array | undefined, scale: Scale): Encoding {
  const moves = new Map<number, [number, number]>();
  let features = 0;
  const columns = x.columns.map((given) => {
    let column: PipelineColumn;
    if (given.type === 'categorical') column = learnLevels(given, weights);
    else {
      const found = surveyImputed(given.values, weights);
      column = { type: given.type, name: given.name, fill: found.means[0] };
      moves.set(features, centreAndScale(found, 0, scale));
    }
    features += featureCount(column);
    return column;
  });
  if (scale === 'none') return { columns, features };
  const [centres, scales] = [new Float64Array(features), new Float64Array(features).fill(1)];
  for (const [j, move] of moves) [centres[j], scales[j]] = move;
  return { columns, features, scaling: { centres, scales } };
}

function matrixEncoding(x: Matrix, weights: Float64Array | undefined, scale: Scale): Encoding {
  const features = x.columns;
  if (scale === 'none') return { features };
  const found = survey(x, weights);
  const [centres, scales] = [new Float64Array(features), new Float64Array(features)];
  for (let j = 0; j < features; j++) {
    [centres[j], scales[j]] = centreAndScale(found, j, scale);
    // Centring fills a column's zeros in, so sparse rows get it only where that at most doubles the column.
    if (x.kind === 'sparse' && found.filled[j] < 0.5) centres[j] = 0;
  }
  return { features, scaling: { centres, scales } };
}

export function learnEncoding({ x, weights }: Rows, scale: Scale): Encoding {
  return x.kind === 'table' ? tableEncoding(x, weights, scale) : matrixEncoding(x, weights, scale);
}

/** A name for each feature: a column's own, `column=level`, or the place of a matrix's column from 0. */
export function featureNames({ columns, features }: Encoding): string[] {
  if (!columns) return Array.from({ length: features }, (_, j) => String(j));
  return columns.flatMap((column) =>
    column.type === 'categorical'
      ? Array.from({ length: featureCount(column) }, (_, k) =>
          k < column.levels.length ? `${column.name}=${column.levels[k]}` : `${column.name} is missing`,
        )
      : column.name,
  );
}
