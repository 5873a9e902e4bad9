/** What can be looked into, and what its scores are about. */
import { SvmlabError, type AnyModel, type Label } from '@svmlab/core';
import { classPairs, partsOf, type Head, type ModelParts } from '@svmlab/model';

/** What one of a model's scores is about. A regression's has neither field. */
export interface OutputName {
  /** The class that a high score speaks for. */
  readonly label?: Label;
  /** The class that a low score speaks for, unless that is all the others. */
  readonly against?: Label;
}

export function openParts(model: AnyModel): ModelParts {
  const parts = partsOf(model);
  if (parts.whole && !parts.map && parts.features !== undefined) return parts;
  throw new SvmlabError(
    'unavailable',
    "Only a linear or kernel model, behind at most one pipeline, can be looked into. Ask for the columns' importance instead, which any model has.",
  );
}

export function outputNames(head: Head): OutputName[] {
  if ('labels' in head) return head.labels.map((label) => ({ label }));
  if (!('classes' in head)) return [head.kind === 'one-class' ? { label: 1, against: -1 } : {}];
  const { classes } = head;
  if (head.kind === 'one-vs-rest' && classes.length > 2) return classes.map((label) => ({ label }));
  return classPairs(classes.length).map(([a, b]) => ({ label: classes[b], against: classes[a] }));
}
