/**
 * An embedding's numbers share one unit, and its distances are what its maker trained. Standardising each by itself
 * would bend them, and would make C and γ mean something else than in every other tool.
 */
import { selectRows, type Features, type Matrix, type Table } from '@svmlab/core';
import { evenlySpaced, sum } from '@svmlab/core/numerics';
import { featureOwners, survey, type Survey, type Treatment } from '@svmlab/model/encoding';
import type { Encoding } from '@svmlab/model';

const LEAST_WIDTH = 32;
const SAMPLED_ROWS = 300;
/** A tenth of the numbers may spread this many times less than the middling one, and none that many times more. */
const SPREAD = { less: 3, more: 10 };
/** Of a row, from the mean row. Far from 1, the usual values of C do not suit. */
const DISTANCE = { least: 0.1, most: 100 };
/** Rows further than this from the origin, for their distance from each other, are better centred. */
const MOST_OFFSET = 2;

const lengthOf = (values: Float64Array) => Math.sqrt(sum(values.map((value) => value ** 2)));

/** Whether some features spread alike, and mostly take both signs. */
function areAlike({ deviations, lows, highs }: Survey, from = 0, to = deviations.length): boolean {
  const sorted = deviations.slice(from, to).sort();
  const [narrow, middling, widest] = [0.1, 0.5, 1].map(
    (share) => sorted[Math.floor(share * (sorted.length - 1))],
  );
  const signed = lows.subarray(from, to).filter((low, k) => low < 0 && highs[from + k] > 0).length;
  return (
    sorted.length >= LEAST_WIDTH &&
    signed >= sorted.length / 2 &&
    SPREAD.less * narrow > middling &&
    widest < SPREAD.more * middling
  );
}

/** The runs of columns that a list was spread into, such as `vector.0` to `vector.383`, or `dim_1` to `dim_384`. */
function listsIn(columns: readonly { name: string; type: string }[]): { from: number; to: number }[] {
  const parts = columns.map(({ name, type }) =>
    type === 'numeric' ? /^(|.*\D)(\d{1,6})$/s.exec(name) : null,
  );
  const lists = [];
  for (let from = 0, to = 1; to <= parts.length; to++) {
    const last = parts[to - 1];
    const next = parts[to];
    if (last && next && last[1] === next[1] && +next[2] === +last[2] + 1) continue;
    if (to - from >= LEAST_WIDTH) lists.push({ from, to });
    from = to;
  }
  return lists;
}

/** Some rows of a table that is one list and nothing else. */
function sampleOfList({ rows, columns }: Table): Matrix | undefined {
  const [list] = listsIn(columns);
  if (list?.from !== 0 || list.to < columns.length) return undefined;
  const cells = columns.flatMap((column) => ('values' in column ? [column.values] : []));
  const values = Array.from(evenlySpaced(rows, SAMPLED_ROWS)).flatMap((i) =>
    cells.map((each) => each[i] || 0),
  );
  return {
    kind: 'dense',
    rows: values.length / cells.length,
    columns: cells.length,
    values: Float64Array.from(values),
  };
}

/** Whether x is an embedding and nothing else, and is best used as it is. */
export function isEmbedding(x: Features): boolean {
  const given = x as Matrix | Table;
  const sample =
    given.kind === 'table'
      ? sampleOfList(given)
      : given.kind === 'dense' &&
        given.columns >= LEAST_WIDTH &&
        selectRows(given, evenlySpaced(given.rows, SAMPLED_ROWS));
  if (!sample) return false;
  const found = survey(sample);
  const distance = lengthOf(found.deviations);
  return (
    areAlike(found) &&
    distance > DISTANCE.least &&
    distance < DISTANCE.most &&
    lengthOf(found.means) < MOST_OFFSET * distance
  );
}

/**
 * For standardising an embedding beside other columns. It gets one scale, at which it varies as much as all those
 * columns together. Number by number, it would drown them.
 */
export function withEmbeddingsWhole(
  columns: Encoding['columns'] = [],
  treatments: readonly Treatment[],
  found: Survey,
): readonly Treatment[] {
  const lists = listsIn(featureOwners(columns).slice(0, found.means.length)).filter(({ from, to }) =>
    areAlike(found, from, to),
  );
  const others = columns.length - sum(lists.map(({ from, to }) => to - from));
  if (lists.length === 0 || others + lists.length === 1) return treatments;
  const changed = [...treatments];
  for (const { from, to } of lists) {
    const factor = Math.sqrt(Math.max(1, others)) / lengthOf(found.deviations.subarray(from, to));
    for (let j = from; j < to; j++) changed[j] = { emphasis: factor * found.deviations[j] };
  }
  return changed;
}
