import type { Label, LabelSet } from '@svmlab/core';
import type { Layout } from '@svmlab/data-io';

/** Writes a list of labels as one cell, with the training file's separator or commas. If a label holds that, it is JSON. */
export function labelSetSpeller(
  { target }: Layout,
  labels: readonly Label[],
): (answer: Label | LabelSet) => Label {
  const { separator = ',' } = target ?? {};
  const plain = labels.every((label) => !String(label).includes(separator));
  return (answer) =>
    typeof answer !== 'object' ? answer : plain ? answer.join(separator) : JSON.stringify(answer);
}
