import { sum } from './arrays.js';
import type { CheckedDataset, Dataset, Label } from './dataset.js';
import { invalidData, named, showValue, SvmlabError } from './errors.js';
import { allocate } from './memory.js';

/** Labels as places in a sorted list of classes. */
export interface Classes {
  readonly classes: Label[];
  readonly codes: Int32Array;
}

/** A factor on C for each named class, or `'balanced'` to give every class the same total weight. */
export type ClassWeights = 'balanced' | Readonly<Record<string, number>>;

/** One against one makes k(k − 1)/2 problems, and more labels than this are nearly always a quantity or an ID. */
const MOST_CLASSES = 1000;

/** The score, one against the rest, of a class whose rows all weigh 0. */
export const NEVER_PREDICTED = -1e9;

/** Checks the labels and sorts the classes: numbers by value, text by code unit, false before true. */
export function toClasses({ y }: Dataset<unknown>): Classes {
  if (!y) throw invalidData('The data has no y. Classification needs a label for each row.');
  const type = typeof y[0];
  const places = new Map<Label, number>();
  const codes = allocate(Int32Array, y.length);
  for (let i = 0; i < y.length; i++) {
    let place = places.get(y[i]);
    if (place === undefined) {
      if (Array.isArray(y[i]))
        throw invalidData(
          `y[${i}] is a list of labels, and this takes one a row. Give every row a list, and fit them with train() or multilabel().`,
        );
      if (!(Number.isFinite(y[i]) || typeof y[i] === 'string' || typeof y[i] === 'boolean')) {
        throw invalidData(
          `y[${i}] is ${showValue(y[i])}. A label is a finite number, text or a boolean: fix it or drop the row.`,
        );
      }
      if (typeof y[i] !== type) {
        throw invalidData(
          `y[${i}] is ${showValue(y[i])} but y[0] is ${showValue(y[0])}. Use one type for all labels.`,
        );
      }
      places.set(y[i], (place = places.size));
      if (places.size > MOST_CLASSES) {
        throw new SvmlabError(
          'too-large',
          `y has more than ${MOST_CLASSES} classes. If it is a quantity, use regression (${named('task', 'svr')}).`,
        );
      }
    }
    codes[i] = place;
  }
  const classes = [...places.keys()].sort((a, b) => (a < b ? -1 : 1));
  const sorted = new Int32Array(classes.length);
  classes.forEach((label, c) => (sorted[places.get(label)!] = c));
  for (let i = 0; i < codes.length; i++) codes[i] = sorted[codes[i]];
  return { classes, codes };
}

function classFactors(classes: Label[], totals: Float64Array, classWeights: ClassWeights = {}): number[] {
  if (classWeights === 'balanced') {
    const present = totals.filter((total) => total > 0);
    const even = sum(present) / present.length;
    return Array.from(totals, (total) => (total > 0 ? even / total : 0));
  }
  const factors = classes.map(() => 1);
  for (const [name, factor] of Object.entries(classWeights)) {
    const c = classes.findIndex(
      (label) => label === (typeof label === 'number' ? Number(name) : name) || String(label) === name,
    );
    if (c < 0) {
      const known = classes.slice(0, 10).map(showValue).join(', ');
      throw new SvmlabError(
        'invalid-option',
        `classWeights names ${showValue(name)}, which is not a class. The classes are ${known}.`,
      );
    }
    factors[c] = factor;
  }
  return factors;
}

/**
 * What a classifier trains on: the classes, and each row's weight times its class's.
 * A class whose rows all weigh 0 keeps its place, but two classes must have weight.
 */
export function toWeightedClasses(
  data: CheckedDataset,
  classWeights?: ClassWeights,
): Classes & { weights: Float64Array } {
  const { classes, codes } = toClasses(data);
  const weights = allocate(Float64Array, codes.length).fill(1);
  if (data.weights) weights.set(data.weights);
  const totals = new Float64Array(classes.length);
  for (let i = 0; i < codes.length; i++) totals[codes[i]] += weights[i];
  const factors = classFactors(classes, totals, classWeights);
  for (let i = 0; i < codes.length; i++) weights[i] *= factors[codes[i]];
  const present = classes.filter((_, c) => totals[c] * factors[c] > 0);
  if (present.length < 2) {
    const found = present.length ? `only the class ${showValue(present[0])}` : 'no class with any weight';
    throw invalidData(
      `The data has ${found}. Add rows of another class, or find outliers with ${named('task', 'one-class')}.`,
    );
  }
  return { classes, codes, weights };
}
