import type { AnyModel } from '@svmlab/core';
import { pipelineOf } from '@svmlab/model';
import { featureOwners, tailsStep, weightsStep, type Tails } from '@svmlab/model/encoding';

export interface ColumnWeight {
  /** A column's name, or the place of a matrix's column from 0. */
  readonly name: string;
  /** What the standardised column is multiplied by in the kernel. At 0 it has no effect. */
  readonly weight: number;
  /** Whether its long tail is drawn in by a logarithm. */
  readonly compressed: boolean;
}

/** What `weighColumns` and `compressTails` learned, the largest weight first. Undefined if the model has neither. */
export function columnWeights(model: AnyModel): ColumnWeight[] | undefined {
  const { columns, features = 0, steps = [] } = pipelineOf(model) ?? {};
  const savedBy = (kind: { step: string }) => steps.find(({ step }) => step === kind.step)?.saved;
  const weights = savedBy(weightsStep) as Float64Array | undefined;
  const tails = savedBy(tailsStep) as Tails | undefined;
  if (!weights && !tails) return undefined;
  const owners = columns && featureOwners(columns);
  const found = new Map<string, ColumnWeight>();
  for (let j = 0; j < features; j++) {
    const name = owners?.[j].name ?? String(j);
    found.set(name, {
      name,
      weight: weights?.[j] ?? 1,
      compressed: !!(tails?.scales[j] || found.get(name)?.compressed),
    });
  }
  return [...found.values()].sort((a, b) => b.weight - a.weight);
}
