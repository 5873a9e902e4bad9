import type { Label, Scores } from '@svmlab/core';
import { highest, labelsFrom, type Head } from './head.js';

/** A row of numbers for each row, and the class that each column stands for. */
export interface ClassColumns extends Scores {
  readonly classes: readonly Label[];
}

/** A one-class model's outliers and inliers. */
export const ONE_CLASS_LABELS: readonly Label[] = [-1, 1];

/** How far the winner of a vote is put ahead of a class whose worst contest went better. */
export const HAIR = 1e-9;

/**
 * A score for each class, of which the predicted class's is the highest. Among pairs, it is the class's score in its
 * worst contest. Unlike a count of votes, that is low for every class when a row is like none of them.
 */
export function classScores(head: Head, scores: Scores): ClassColumns {
  const { rows, values: given } = scores;
  if ('labels' in head) return { rows, columns: scores.columns, values: given, classes: head.labels };
  const classes = 'classes' in head ? head.classes : ONE_CLASS_LABELS;
  const k = classes.length;
  if (k > 2 && head.kind !== 'one-vs-one') return { rows, columns: k, values: given, classes };
  const values = new Float64Array(rows * k).fill(Infinity);
  const result = { rows, columns: k, values, classes };
  for (let i = 0, at = 0; i < rows; i++) {
    const from = at;
    for (let a = i * k, end = a + k; a < end; a++) {
      for (let b = a + 1; b < end; b++, at++) {
        values[a] = Math.min(values[a], -given[at]);
        values[b] = Math.min(values[b], given[at]);
      }
    }
    const best = values[i * k + highest(result, i)];
    if (best > 0 || k === 2) continue;
    // No class beats all the others, so the votes decide.
    const [winner] = labelsFrom(head, { ...scores, rows: 1, values: given.subarray(from, at) });
    values[i * k + classes.indexOf(winner)] = best + HAIR;
  }
  return result;
}
