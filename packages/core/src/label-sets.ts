/** Answers of which each is a list: the labels that a row has. */
import type { Dataset, Label } from './dataset.js';
import { invalidData, showValue, SvmlabError } from './errors.js';
import type { FittedModel, Learner } from './learner.js';
import type { Job, Run } from './run.js';

/** The labels of one row. It may have none. */
export type LabelSet = readonly Label[];

/** Each label is a problem on all the rows, and more than this are nearly always words or IDs. */
const MOST_LABELS = 5000;

export const areLabelSets = (y?: ArrayLike<unknown>): boolean => Array.isArray(y?.[0]);

/** A learner whose labels share work. Its model has a score for each, and no thresholds. */
export interface LabelSetLearner extends Learner {
  fitLabelSets(data: Dataset, run: Run): Promise<FittedModel>;
}

export interface Memberships {
  /** Sorted, as classes are. */
  readonly labels: Label[];
  /** For each label, the rows that have it, ascending. */
  readonly members: number[][];
}

const isLabel = (label: unknown): label is Label =>
  typeof label === 'string' || typeof label === 'boolean' || Number.isInteger(label);

/** Checks that each answer is a list of labels of one type. A label that a row repeats counts once. */
export function toMemberships(y: ArrayLike<unknown> | undefined): Memberships {
  if (!y) throw invalidData('The data has no y. Give a list of labels for each row.');
  const rowsOf = new Map<Label, number[]>();
  let first: Label | undefined;
  for (let i = 0; i < y.length; i++) {
    const set = y[i];
    if (!Array.isArray(set))
      throw invalidData(`y[${i}] is ${showValue(set)}. Give each row a list of labels, and [] for none.`);
    for (const label of set as unknown[]) {
      if (!isLabel(label))
        throw invalidData(
          `y[${i}] holds ${showValue(label)}. A label in a list is text or a whole number. To predict several quantities, fit a model for each.`,
        );
      if (typeof label !== typeof (first ??= label))
        throw invalidData(
          `y[${i}] holds ${showValue(label)}, and an earlier label is ${showValue(first)}. Use one type for all labels.`,
        );
      const rows = rowsOf.get(label);
      if (!rows) rowsOf.set(label, [i]);
      else if (rows.at(-1) !== i) rows.push(i);
    }
    if (rowsOf.size > MOST_LABELS)
      throw new SvmlabError('too-large', `y has more than ${MOST_LABELS} labels. Leave the rarest out.`);
  }
  const labels = [...rowsOf.keys()].sort((a, b) => (a < b ? -1 : 1));
  return { labels, members: labels.map((label) => rowsOf.get(label)!) };
}

/** One label as the answers of two classes: 1 for its members, and −1 for the other rows. */
export function signsOf(members: Iterable<number>, rows: number): Float64Array {
  const signs = new Float64Array(rows).fill(-1);
  for (const i of members) signs[i] = 1;
  return signs;
}

/** The one sign that all the rows with weight have, or 0 if there is something to learn. */
export function onlySign(signs: Float64Array, weights?: ArrayLike<number>): number {
  const has = (sign: number) => signs.some((own, i) => own === sign && weights?.[i] !== 0);
  return Number(has(1)) - Number(has(-1));
}

/** Each row's rarest label, as its place from 1, or 0 if it has none. Folds that are even in these spread the rare labels. */
export function rarestLabels(y: ArrayLike<unknown> | undefined): Int32Array {
  const { members } = toMemberships(y);
  const codes = new Int32Array(y!.length);
  for (const c of [...members.keys()].sort((a, b) => members[b].length - members[a].length))
    for (const i of members[c]) codes[i] = c + 1;
  return codes;
}

/** With more than one share each, a cluster's workers finish together, and one that is lost costs less. */
const SHARES_PER_WORKER = 2;

/** Deals the labels out for tasks: all to one on this machine, whose threads share its memory. `inOrder` undoes that. */
export function sharesOf<Item>(items: readonly Item[], { executor }: Job) {
  const count = Math.min(items.length, SHARES_PER_WORKER * (executor?.workers ?? 0) || 1);
  return {
    shares: Array.from({ length: count }, (_, s) => items.filter((_, k) => k % count === s)),
    inOrder: <Result>(results: readonly (readonly Result[])[]) =>
      items.map((_, k) => results[k % count][Math.floor(k / count)]),
  };
}
