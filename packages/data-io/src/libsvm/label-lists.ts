/** SVMlight's form for several labels a row: whole numbers between commas, or nothing, before the pairs. */
import { SvmlabError } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { badFile } from '../errors.js';
import type { Settings } from '../options.js';
import { labelFault } from './faults.js';

/** It is bounded, at more labels than a model takes, because each repeat of a group takes room on the stack. */
const LIST = /^[-+]?\d{1,15}(?:,[-+]?\d{1,15}){1,10000}$/;
const PAIR = /^(\d+|qid):/;

export function collectLabelLists(path: string, { like, labelSeparator }: Settings) {
  if (labelSeparator !== undefined && labelSeparator !== ',')
    throw new SvmlabError(
      'invalid-option',
      `${path}: LIBSVM text has commas between its labels. Use ${named('labelSeparator', ',')}, or ${named('format', 'csv')}.`,
    );
  const expected = labelSeparator !== undefined || like?.target?.type === 'labels';
  const lists = new Map<number, number[]>();
  let first: { word: string; place: string } | undefined;

  function take(row: number, word: string, place: string): boolean {
    if ((like?.target && !expected) || !(LIST.test(word) || PAIR.test(word))) return false;
    first ??= { word, place };
    lists.set(row, PAIR.test(word) ? [] : word.split(',').map(Number));
    return true;
  }

  /** Undefined if each row has one label. Two numbers may be one with a decimal comma, and none may be a slip. */
  function finish(labels: Float64Array): number[][] | undefined {
    const sizes = new Set(Array.from(lists.values(), ({ length }) => Math.min(length, 3)));
    if (!expected && !first) return undefined;
    if (!expected && !sizes.has(3) && sizes.size < 2) throw labelFault(first!.place, first!.word);
    const fractional = labels.findIndex((label) => Number.isFinite(label) && !Number.isInteger(label));
    if (fractional < 0) return Array.from(labels, (label, i) => lists.get(i) ?? [label]);
    throw badFile(
      path,
      `row ${fractional + 1} has the label ${showValue(labels[fractional])}, and several labels a row must be whole numbers. Fix it.`,
    );
  }
  return { expected, take, finish };
}
