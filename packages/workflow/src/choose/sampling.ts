/** Seeded draws of rows: a sample, and a holdout. */
import {
  checkOptions,
  createRandom,
  rules,
  subset,
  toClasses,
  type Dataset,
  type Features,
  type Label,
  type Matrix,
  type Random,
  type Table,
} from '@svmlab/core';
import { invalidData } from '@svmlab/core/checks';
import { areLabelSets, rarestLabels } from '@svmlab/core/label-sets';
import { range, sum, where } from '@svmlab/core/numerics';
import { toRows, weightedRows, type Rows } from '../data.js';
import {
  cutTimes,
  dependenceOf,
  dependenceRules,
  forwardFold,
  isUsable,
  timeless,
  type DependenceOptions,
  type Division,
} from './dependence.js';

export interface DrawOptions {
  /** Default 0. */
  readonly seed?: number;
  /** Keeps each class's share of the rows. Default: true if y looks like classes, with few values that repeat. */
  readonly stratify?: boolean;
}

export interface SplitOptions extends DrawOptions, DependenceOptions {
  /** The share of the rows to hold out. Default 0.25. */
  readonly holdout?: number;
}

/** Some of a data set's rows, with its other fields. */
export type Part<Data extends Dataset<Features, unknown>> = Omit<Data, 'x'> & {
  readonly x: Data['x'] extends Table ? Table : Data['x'] extends Matrix | Table ? Data['x'] : Matrix;
};

export const drawRules = { seed: rules.whole(0, 2 ** 32 - 1), stratify: rules.boolean };

/** The rows that share each key, in the order of their first rows. */
export function rowsByKey(rows: Int32Array, keys: ArrayLike<Label>): number[][] {
  const lists = new Map<Label, number[]>();
  for (const i of rows) {
    const list = lists.get(keys[i]);
    if (list) list.push(i);
    else lists.set(keys[i], [i]);
  }
  return [...lists.values()];
}

function looksLikeClasses(y: ArrayLike<Label>): boolean {
  const most = Math.min(1000, y.length / 2);
  const distinct = new Set<Label>();
  for (let i = 0; i < y.length && distinct.size <= most; i++) distinct.add(y[i]);
  return distinct.size <= most;
}

/** A code for each row, which is the same for all unless the draw is stratified. */
export function strataOf(data: Rows, stratify?: boolean): Int32Array {
  if (stratify !== false && areLabelSets(data.y)) return rarestLabels(data.y);
  return (stratify ?? (!!data.y && looksLikeClasses(data.y)))
    ? toClasses(data).codes
    : new Int32Array(data.x.rows);
}

/**
 * `count` of the rows, ascending, with each stratum's share as near as whole rows allow. Where there is room, every
 * stratum gets `least` rows, or all that it has.
 */
export function draw(
  rows: Int32Array,
  strata: Int32Array,
  count: number,
  random: Random,
  least = 1,
): Int32Array {
  if (count >= rows.length) return rows;
  const lists = random.shuffle(rowsByKey(rows, strata));
  const due = lists.map((list) => (list.length * count) / rows.length);
  const floor = lists.length * least <= count ? least : 0;
  const quotas = lists.map((list, s) => Math.min(list.length, Math.max(floor, Math.floor(due[s]))));
  for (let short = count - sum(quotas); short !== 0; short -= Math.sign(short)) {
    const step = Math.sign(short);
    let pick = -1;
    quotas.forEach((quota, s) => {
      const can = step > 0 ? quota < lists[s].length : quota > floor;
      if (can && (pick < 0 || step * (due[s] - quota) > step * (due[pick] - quotas[pick]))) pick = s;
    });
    quotas[pick] += step;
  }
  return Int32Array.from(lists.flatMap((list, s) => random.shuffle(list).slice(0, quotas[s]))).sort();
}

/** A seeded, stratified sample, in the rows' own order. All the rows, if there are no more than were asked for. */
export function sample<Data extends Dataset<Features>>(
  data: Data,
  options: DrawOptions & { readonly rows: number },
): Part<Data> {
  const given = { ...options, rows: options?.rows ?? null };
  const { rows, seed = 0, stratify } = checkOptions('sample', given, { rows: rules.whole(1), ...drawRules });
  const all = toRows(data);
  const drawn = draw(weightedRows(all), strataOf(all, stratify), rows, createRandom(seed));
  return subset(all, drawn) as unknown as Part<Data>;
}

/** Whole groups, in random order, as long as each brings the count nearer. At least one is left on each side. */
function drawGroups(rows: Int32Array, groups: ArrayLike<Label>, count: number, random: Random): Int32Array {
  const lists = random.shuffle(rowsByKey(rows, groups));
  if (lists.length < 2)
    throw invalidData('All the rows are in one group, so none can be held out. Check groups.');
  let taken = 0;
  const near = lists.filter((list) => taken + list.length / 2 < count && (taken += list.length));
  return Int32Array.from((near.length > 0 ? near.slice(0, lists.length - 1) : [lists[0]]).flat());
}

/** `split`, with an account of how the rows were divided. */
export function holdOut<Data extends Dataset<Features>>(
  data: Data,
  options: SplitOptions = {},
): { seen: Part<Data>; unseen: Part<Data>; division: Division } {
  const given = checkOptions('split', options, {
    holdout: [(value) => rules.fraction[0](value) && value !== 1, 'between 0 and 1'],
    ...drawRules,
    ...dependenceRules,
  });
  const { holdout = 0.25, seed = 0, stratify } = given;
  const all = toRows(data);
  let dependence = dependenceOf('split', all, given);
  const rows = weightedRows(all);
  if (rows.length < 2) throw invalidData('One row cannot be split. Give at least two.');
  const strata = strataOf(all, stratify);
  const part = (some: Int32Array) => subset(all, some) as unknown as Part<Data>;
  if (dependence.times) {
    const [cut] = cutTimes(rows, dependence.times, [1 - holdout]);
    const fold = forwardFold(rows, dependence, [cut, Infinity]);
    if (isUsable(fold, strata))
      return { seen: part(fold.train), unseen: part(fold.test), division: dependence.division };
    dependence = timeless(dependence);
  }
  const { groups, division } = dependence;
  const count = rows.length - Math.min(rows.length - 1, Math.max(1, Math.round(holdout * rows.length)));
  const random = createRandom(seed);
  const held = new Uint8Array(all.x.rows);
  for (const i of rows) held[i] = 1;
  let seen: Int32Array = rows.subarray(0, count);
  if (groups) seen = drawGroups(rows, groups, count, random);
  else if (!division.ordered) seen = draw(rows, strata, count, random);
  for (const i of seen) held[i] = 0;
  const side = (which: number) => part(where(range(held.length), (i) => held[i] === which));
  return { seen: side(0), unseen: side(1), division };
}

/** Rows to train on, and rows held out. Both keep the order that they had. */
export function split<Data extends Dataset<Features>>(
  data: Data,
  options: SplitOptions = {},
): [seen: Part<Data>, unseen: Part<Data>] {
  const { seen, unseen } = holdOut(data, options);
  return [seen, unseen];
}
