/**
 * The rows that a one-class model finds oddest, and why.
 *
 * A row is compared with the accepted rows nearest to it, in the model's own scaled features. A squared distance is a sum
 * over the columns, so each has a share of it. The score cannot be shared out like that: a Gaussian kernel gives every
 * far row the same one, whatever its other cells are.
 */
import {
  addRow,
  checkOptions,
  createRandom,
  denseRow,
  dotRow,
  rules,
  SvmlabError,
  withJob,
  type AnyModel,
  type Column,
  type Dataset,
  type Features,
  type Label,
  type Matrix,
  type Run,
  type Table,
} from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { throwIfAborted } from '@svmlab/core/jobs';
import { gather, leftOutOf, range, selectFeatures, squaredNorm, sum, where } from '@svmlab/core/numerics';
import { extent } from '@svmlab/core/tallies';
import { counted } from '@svmlab/core/wording';
import { inputWarnings, partsOf, type SvmModel } from '@svmlab/model';
import { encodeRows, featureOwners } from '@svmlab/model/encoding';
import { eachCellOf, toRows } from '../data.js';
import { columnAt, partOf, placeOf } from './one-column.js';
import { cellOf, habitOf, strangeWords, type Usual } from './usual.js';

export interface AnomalyOptions {
  /** How many rows to list, up to 1,000. Default 10. */
  readonly top?: number;
  /** Rows that show what is usual, such as the training rows. Default: those that are ranked. */
  readonly usual?: Dataset<Features>;
}

interface AnomalyReason {
  /** A column's name, or the place of a matrix's column from 0. */
  readonly name: string;
  /** The row's cell: null if it is missing, and ISO text for a date. */
  readonly value: Label | null;
  /** Among the rows that the model accepts. Absent for text. */
  readonly usual?: Usual;
  /** `similar` if the value is odd only beside the row's others. `usual` is then of the rows most like it in those. */
  readonly among: 'all' | 'similar';
  /** The column's part in the squared distance to the nearest accepted rows. */
  readonly share: number;
  /** All this in words that follow the name, such as `is 9000 g (usually 3200 g to 5600 g)`. */
  readonly text: string;
}

export interface Anomalies {
  /** Of every row, in order. Below 0 is an outlier. */
  readonly scores: Float64Array;
  /** How many are. */
  readonly outliers: number;
  /** The oddest first. */
  readonly rows: readonly {
    readonly row: number;
    /** Its cell in the first column that the model does not use, which is often a name or an identifier. */
    readonly key?: { readonly name: string; readonly value: string };
    readonly score: number;
    /** Up to three, the largest share first. */
    readonly reasons: readonly AnomalyReason[];
  }[];
  readonly warnings: readonly string[];
}

const MOST = { listed: 1000, usualRows: 5000, weighed: 8, reasons: 3, levels: 3 };
/** How many accepted rows a row is measured against, and how many show what is usual in rows like it. */
const NEAREST = 5;
const SIMILAR = 20;
/** Of the largest reason's share. */
const LEAST_SHARE = 0.2;
/** Scores that differ by less than this part of their range are equal, to an engine's float32. */
const ROUNDING = 1e-5;

type Rows = Matrix | Table;

/** The features that the model compares rows by, and the name of the column that each comes from. */
function spaceOf(model: AnyModel) {
  const { pipeline, features = 0 } = partsOf(model);
  // A later step may mix the columns.
  const encoding = { features, ...pipeline, steps: [] };
  const owners = encoding.columns && featureOwners(encoding.columns);
  return {
    encode: (x: Rows) => encodeRows(encoding, x, (model as SvmModel).plugins),
    ownerOf: (j: number) => owners?.[j].name ?? String(j),
    // Sparse rows may end before the feature.
    columnIn: (x: Rows, name: string) => columnAt(x, owners ? placeOf(model, x, name) : Number(name)),
  };
}

/** ‖xᵢ − point‖² for each row. */
function distancesTo(x: Matrix, point: Float64Array): Float64Array {
  const norm = sum(point.map((value) => value ** 2));
  return new Float64Array(x.rows).map((_, i) => squaredNorm(x, i) - 2 * dotRow(x, i, point) + norm);
}

function meanOf(x: Matrix, width: number): Float64Array {
  const mean = new Float64Array(width);
  for (let i = 0; i < x.rows; i++) addRow(mean, x, i, 1 / x.rows);
  return mean;
}

/** The places of the smallest values, from the least. */
function least(values: Float64Array, count: number): Int32Array {
  const cut = values.toSorted()[count - 1] ?? Infinity;
  return where(range(values.length), (i) => values[i] <= cut)
    .sort((a, b) => values[a] - values[b])
    .subarray(0, count);
}

/** Gives the reasons for a row of x, from its features. `usual` has the accepted rows, and `known` their features. */
function reasoner({ ownerOf, columnIn }: ReturnType<typeof spaceOf>, x: Rows, usual: Rows, known: Matrix) {
  const vocabularies = new Map<string, ReturnType<typeof strangeWords>>();

  /** The columns with the largest shares of the squared distance to the nearest accepted rows. */
  function sharesOf(point: Float64Array): [string, number][] {
    const nearest = least(distancesTo(known, point), NEAREST);
    const squares = point.map((value) => nearest.length * value ** 2);
    eachCellOf(known, nearest, (_, j, value) => (squares[j] += (value - point[j]) ** 2 - point[j] ** 2));
    const total = sum(squares);
    const shares = new Map<string, number>();
    squares.forEach(
      (square, j) =>
        square > 1e-12 * total && shares.set(ownerOf(j), (shares.get(ownerOf(j)) ?? 0) + square / total),
    );
    const largest = [...shares].sort((a, b) => b[1] - a[1]).slice(0, MOST.weighed);
    return largest.filter(([, share]) => share >= LEAST_SHARE * largest[0][1]);
  }

  /** The accepted rows nearest to the point when one column is not looked at. */
  function similarBut(name: string, point: Float64Array): Int32Array {
    const hidden = Array.from(point, (_, j) => ownerOf(j) === name);
    const distances = distancesTo(
      known,
      point.map((value, j) => (hidden[j] ? 0 : value)),
    );
    eachCellOf(known, range(known.rows), (r, j, value) => hidden[j] && (distances[r] -= value ** 2));
    return least(distances, Math.min(SIMILAR, Math.ceil(known.rows / 2)));
  }

  /** Undefined if there is nothing odd to say of the cell. */
  function oddity(
    name: string,
    own: Column,
    point: Float64Array,
  ): Omit<AnomalyReason, 'name' | 'share'> | undefined {
    const others = columnIn(usual, name);
    const { value, text } = cellOf(own, 0);
    if (others.type === 'categorical' && others.text) {
      if (!vocabularies.has(name)) vocabularies.set(name, strangeWords(others));
      const words = vocabularies.get(name)!(value);
      return { value, among: 'all', text: words ? `has ${words} (not in the accepted rows)` : `is ${text}` };
    }
    const overall = habitOf(others);
    // The model sees a mean in the place of a missing number.
    if (!overall || (value === null && own.type !== 'categorical')) return undefined;
    if (!overall.holds(own, 0))
      return { value, usual: overall.usual, among: 'all', text: `is ${text} (usually ${overall.text})` };
    const similar = habitOf(partOf(others, similarBut(name, point)));
    // One more among many categories is no surprise.
    if (!similar || similar.holds(own, 0) || Object(similar.usual).levels?.length > MOST.levels)
      return undefined;
    return {
      value,
      usual: similar.usual,
      among: 'similar',
      text: `is ${text} (in similar rows ${similar.text})`,
    };
  }

  return (row: number, point: Float64Array): AnomalyReason[] => {
    const one = selectFeatures(x, [row]);
    const reasons = sharesOf(point).flatMap(([name, share]) => {
      const found = oddity(name, columnIn(one, name), point);
      return found ? { name, share, ...found } : [];
    });
    return reasons.slice(0, MOST.reasons);
  };
}

function keyOf(x: Rows, row: number) {
  const { columns: [first] = [], rows } = leftOutOf.get(x) ?? {};
  const cell = first?.cell(rows?.[row] ?? row);
  return cell === undefined || cell === null ? {} : { key: { name: first.name, value: String(cell) } };
}

/** Ranks rows by how anomalous a one-class model finds them, with the columns that set each apart. */
export function rankAnomalies(
  model: AnyModel,
  data: Dataset<Features>,
  options: AnomalyOptions = {},
  run: Run = {},
): Promise<Anomalies> {
  return withJob(run, async (job) => {
    const { top = 10, usual } = checkOptions('rankAnomalies', options, {
      top: rules.whole(1, MOST.listed),
      usual: rules.object,
    });
    if (model.task !== 'one-class')
      throw new SvmlabError(
        'unavailable',
        `Only a one-class model knows what is anomalous. Train one with ${named('task', 'one-class')}.`,
      );
    const { x } = toRows({ x: data?.x });
    const warnings = [...inputWarnings(model, x)];
    const { values: scores } = await model.decisionBatch(x, run);
    const others = usual ? toRows({ x: usual.x }).x : x;
    const theirs = usual ? (await model.decisionBatch(others, run)).values : scores;
    const accepted = where(range(others.rows), (i) => theirs[i] >= 0);
    const drawn = gather(accepted, createRandom(job.seed).sample(accepted.length, MOST.usualRows));
    const space = spaceOf(model);
    const usualRows = selectFeatures(others, drawn);
    const known = space.encode(usualRows);

    // Rows that are equally far out for the kernel are ranked by their distance from the middle of the accepted ones.
    const [lowest, highest] = extent(scores);
    const step = ROUNDING * Math.max(highest - lowest, Math.abs(lowest));
    const farthest = where(range(x.rows), (i) => scores[i] <= lowest + step);
    const far = space.encode(selectFeatures(x, farthest));
    const width = Math.max(far.columns, known.columns);
    const merits = scores.slice();
    distancesTo(far, meanOf(known, width)).forEach(
      (distance, k) => (merits[farthest[k]] = lowest - Math.max(0, distance)),
    );
    const listed = least(merits, top);

    const explains = drawn.length >= SIMILAR / 2;
    if (!explains)
      warnings.push(
        `There are no reasons, because the model accepts ${counted(drawn.length, 'row')}, too few to show what is usual. Give the training rows in ${named('usual')}.`,
      );
    const reasonsFor = reasoner(space, x, usualRows, known);
    const points = { ...space.encode(selectFeatures(x, listed)), columns: width };
    const rows = [];
    for (const [k, row] of listed.entries()) {
      const reasons = explains ? reasonsFor(row, denseRow(points, k)) : [];
      rows.push({ row, ...keyOf(x, row), score: scores[row], reasons });
      await new Promise((resolve) => setTimeout(resolve));
      throwIfAborted(job);
    }
    return { scores, outliers: scores.filter((score) => score < 0).length, rows, warnings };
  });
}
