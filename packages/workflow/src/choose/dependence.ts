/**
 * How rows depend on each other, and so how they may be divided. A score is honest only if the held-out rows are as new
 * to the model as tomorrow's will be: from other patients, and from later days.
 */
import { rules, SvmlabError, type Label, type Rule } from '@svmlab/core';
import { invalidData, showValue } from '@svmlab/core/checks';
import { where } from '@svmlab/core/numerics';
import { rowTimeOf } from '@svmlab/model/encoding';
import { type Rows } from '../data.js';
import { repeatedTexts } from './repeats.js';

/** With neither given, the data decides: its `groups` are kept whole, and a date that orders its rows is followed. */
export interface DependenceOptions {
  /** A key for each row, so that rows which share one stay on one side. `false` ignores the data's own. */
  readonly groups?: ArrayLike<Label> | false;
  /** The rows are in time order: train on the past, and score on what follows. `false` ignores the data's dates. */
  readonly ordered?: boolean;
}

export const dependenceRules: Record<keyof DependenceOptions, Rule> = {
  groups: [(value) => value === false || rules.object[0](value), 'a key for each row, or false'],
  ordered: rules.boolean,
};

/** How the rows were divided. With neither, it was at random. */
export interface Division {
  readonly ordered: boolean;
  readonly grouped: boolean;
  /** The columns that were found to give the time and the groups. */
  readonly time?: string;
  readonly group?: string;
  /** The column of text whose copies were kept together. */
  readonly repeated?: string;
}

export interface Dependence {
  readonly groups?: ArrayLike<Label>;
  /** Each row's, or NaN. Absent if it is the order of the rows that counts, unless they are in groups too. */
  readonly times?: Float64Array;
  readonly division: Division;
}

/** Row numbers, ascending. A row of weight 0 is never tested. */
export interface Fold {
  readonly train: Int32Array;
  readonly test: Int32Array;
}

function checkGroups(groups: ArrayLike<Label>, rows: number): void {
  if (groups.length !== rows)
    throw invalidData(
      `groups has ${groups.length ?? 'no'} entries but x has ${rows} rows. Give one for each row.`,
    );
  for (let i = 0; i < rows; i++) {
    if (Number.isFinite(groups[i]) || ['string', 'boolean'].includes(typeof groups[i])) continue;
    throw invalidData(
      `groups[${i}] is ${showValue(groups[i])}. Give each row a number or text that names its group.`,
    );
  }
}

export function dependenceOf(owner: string, data: Rows, options: DependenceOptions): Dependence {
  if (options.groups && options.ordered)
    throw new SvmlabError(
      'invalid-option',
      `${owner}: rows can be kept in groups or in time order. Give only one.`,
    );
  const groups = (options.groups ?? data.groups) || undefined;
  if (groups) checkGroups(groups, data.x.rows);
  const { group } = data as { group?: unknown };
  const named = groups && !options.groups && typeof group === 'string' && { group };
  if (options.ordered) {
    const times = groups && new Float64Array(data.x.rows).map((_, i) => i);
    return { groups, times, division: { ordered: true, grouped: !!groups, ...named } };
  }
  const open = !options.groups && options.ordered === undefined;
  const time = open && data.x.kind === 'table' ? rowTimeOf(data.x) : undefined;
  const mayRepeat = !groups && !time && options.groups === undefined;
  const repeats = mayRepeat && data.x.kind === 'table' && repeatedTexts(data.x);
  if (repeats)
    return { groups: repeats.groups, division: { ordered: false, grouped: true, repeated: repeats.name } };
  return {
    groups,
    times: time?.values,
    division: { ordered: !!time, grouped: !!groups, ...(time && { time: time.name }), ...named },
  };
}

/** For rows whose past cannot be trained on. */
export const timeless = ({ groups, division: { grouped, group, repeated } }: Dependence): Dependence => ({
  groups,
  division: {
    ordered: false,
    grouped,
    ...(group !== undefined && { group }),
    ...(repeated !== undefined && { repeated }),
  },
});

/** The times at which tests begin: one for each share of the rows that should come before. One time is never cut in two. */
export function cutTimes(rows: Int32Array, times: Float64Array, shares: readonly number[]): number[] {
  const sorted = Float64Array.from(rows, (i) => times[i])
    .filter((time) => !Number.isNaN(time))
    .sort();
  const cuts: number[] = [];
  let limit = sorted.length;
  for (const share of shares.toReversed()) {
    const cut = sorted[Math.min(limit - 1, Math.round(share * sorted.length))];
    limit = sorted.indexOf(cut);
    if (limit <= 0) break;
    cuts.unshift(cut);
  }
  return cuts;
}

/** Where the same groups run all through the time, one in this many is held out. */
const GROUP_TURNS = 3;

/** Tests the rows from one time up to another, and trains on the earlier rows of other groups. */
export function forwardFold(
  rows: Int32Array,
  { times, groups }: Dependence,
  [from, to]: readonly number[],
  turn = 0,
): Fold {
  const past = where(rows, (i) => times![i] < from);
  const next = where(rows, (i) => times![i] >= from && times![i] < to);
  if (!groups) return { train: past, test: next };
  const holding = (keys: Set<Label>): Fold => ({
    train: where(past, (i) => !keys.has(groups[i])),
    test: where(next, (i) => keys.has(groups[i])),
  });
  const present = new Set(Array.from(next, (i) => groups[i]));
  const fold = holding(present);
  if (fold.train.length >= past.length / 2) return fold;
  return holding(new Set([...present].filter((_, g) => g % GROUP_TURNS === turn % GROUP_TURNS)));
}

/** Whether a fold has rows on both sides, and two classes to train on if there are that many. */
export function isUsable({ train, test }: Fold, strata: Int32Array): boolean {
  const mixed = (rows: Int32Array) => rows.some((i) => strata[i] !== strata[rows[0]]);
  return test.length > 0 && train.length > 1 && (mixed(train) || strata.every((code) => code === strata[0]));
}
