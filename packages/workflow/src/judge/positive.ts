/** Which class precision, recall, F1 and the curves speak of. */
import { SvmlabError, type AnyModel, type Dataset, type Label } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { labelCounts } from '@svmlab/core/tallies';
import { pipelineOf } from '@svmlab/model';
import { showList } from '../data.js';

const CONVENTIONAL = /^(\+?1(\.0*)?|true|t|yes|y|positive|pos|\+)$/i;

/** Of two classes, the one with fewer rows; in a tie, the second. */
export function rarerOf(y: ArrayLike<Label>, weights?: ArrayLike<number>): Label | undefined {
  const counts = [...labelCounts(y, Infinity, weights)].sort(([a, m], [b, n]) => m - n || (a < b ? 1 : -1));
  return counts.length === 2 ? counts[0][0] : undefined;
}

/** The class that a user named. A command line can only spell it, so "1" finds 1. */
export function namedClass(classes: readonly Label[], name: Label): Label {
  const found = classes.find(
    (label) => String(label) === String(name) || (name !== '' && label === Number(name)),
  );
  if (found !== undefined) return found;
  throw new SvmlabError(
    'invalid-option',
    `positive is ${showValue(name)}, which is not a class. The classes are ${showList(classes, 10)}.`,
  );
}

/** The one named; or of two classes, a conventional positive such as 1, true or yes, or else the rarer. */
export function findPositive(
  classes: readonly Label[],
  named: Label | undefined,
  rarer: () => Label | undefined,
): Label | null {
  if (named !== undefined) return namedClass(classes, named);
  if (classes.length !== 2) return null;
  const conventional = classes.filter((label) => CONVENTIONAL.test(String(label)));
  if (conventional.length === 1) return conventional[0];
  const rare = rarer();
  return classes.find((label) => label === rare) ?? classes[1];
}

/** A model that knows which class was rarer in training speaks of that one, whatever the balance of the test rows. */
export const rarerFor = (model: AnyModel, { y, weights }: Omit<Dataset, 'x'>) =>
  pipelineOf(model)?.rarer ?? rarerOf(y!, weights);
