import { SvmlabError, type Label } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import type { Head } from '@svmlab/model';
import { showList } from '../data.js';

/** Of several labels, the place of the one that was asked for, or else of that with the highest score. */
export function labelToExplain(
  head: Head,
  scores: Float64Array,
  asked?: Label,
): { output: number } | undefined {
  const refuse = (message: string) => new SvmlabError('invalid-option', message);
  if (!('labels' in head)) {
    if (asked === undefined) return undefined;
    throw refuse(
      `This model gives a row one answer, and that is what is explained. Leave ${named('label')} out.`,
    );
  }
  if (asked === undefined) return { output: scores.indexOf(Math.max(...scores)) };
  const output = head.labels.findIndex((label) => String(label) === String(asked));
  if (output >= 0) return { output };
  throw refuse(`The model has no label ${showValue(asked)}. Its labels are ${showList(head.labels)}.`);
}
