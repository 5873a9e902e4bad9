/** The head of a model that gives a row any number of labels. */
import type { Label, LabelSet, Scores } from '@svmlab/core';

/** A score for each label. A row has those whose score is above 0. */
export interface LabelSetHead {
  readonly kind: 'multilabel';
  readonly labels: readonly Label[];
  /** A label's probability is 1 / (1 + exp(−slope × score − offset)). Absent before thresholds are chosen. */
  readonly sigmoids?: readonly { readonly slope: number; readonly offset: number }[];
}

export const labelSetsFrom = ({ labels }: LabelSetHead, { rows, columns, values }: Scores): LabelSet[] =>
  Array.from({ length: rows }, (_, i) => labels.filter((_, c) => values[i * columns + c] > 0));

export const labelProbabilities = (
  { sigmoids }: LabelSetHead,
  { rows, columns, values }: Scores,
): Scores | undefined =>
  sigmoids && {
    rows,
    columns,
    values: values.map((score, k) => {
      const { slope, offset } = sigmoids[k % columns];
      return 1 / (1 + Math.exp(-slope * score - offset));
    }),
  };
