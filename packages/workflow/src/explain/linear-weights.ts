import { SvmlabError, type AnyModel } from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { isLinearKernel } from '@svmlab/core/kernel-traits';
import { range, where } from '@svmlab/core/numerics';
import type { SvmModel } from '@svmlab/model';
import { featureNames, textFeatures } from '@svmlab/model/encoding';
import { summed, unscaledWeights } from '@svmlab/model/forms';
import { openParts, outputNames, type OutputName } from './layers.js';

export interface LinearWeights {
  /** A column's name, `column=level` for a category, or the place of a matrix's column from 0. Text has words instead. */
  readonly features: readonly string[];
  readonly outputs: readonly (OutputName & {
    /** The score is `intercept` + Σ weight × value, for values in the user's units. A date's unit is a day. */
    readonly intercept: number;
    readonly weights: Float64Array;
    /** The weights of the scaled features, which can be compared with each other. */
    readonly scaledWeights: Float64Array;
  })[];
}

/** The weights of a linear model, or of a linear kernel, with any pipeline's scaling undone. */
export function linearWeights(model: AnyModel): LinearWeights {
  const { pipeline, scorer } = openParts(model);
  if (
    pipeline?.targetTail ||
    (scorer.kind !== 'linear' && !(scorer.kind === 'expansion' && isLinearKernel(scorer.kernel)))
  ) {
    throw new SvmlabError(
      'unavailable',
      "Only a linear model has weights. For this one, ask for the columns' importance, or explain one prediction.",
    );
  }
  const scaled = summed(scorer);
  const { head, features, weights, intercepts } = unscaledWeights(scaled, pipeline);
  const shown = features - (pipeline?.steps ? 0 : textFeatures(pipeline?.columns ?? []));
  const outputs = outputNames(head).map((name, c) => ({
    ...name,
    intercept: intercepts[c],
    weights: weights.slice(c * features, c * features + shown),
    scaledWeights: scaled.weights.slice(c * features, c * features + shown),
  }));
  return { features: namesBehind(model, features).slice(0, shown), outputs };
}

/** The features of a linear model that have a weight in some output, the largest first, and how many it has in all. */
export function keptFeatures(model: AnyModel): { kept: string[]; features: number } {
  const { scorer } = openParts(model);
  if (scorer.kind !== 'linear')
    throw new SvmlabError(
      'unavailable',
      `Only a linear model drops features. Train one with ${named('penalty', 'l1')}.`,
    );
  const { features, weights } = scorer;
  const sizes = new Float64Array(features);
  for (let k = 0; k < weights.length; k++) sizes[k % features] += Math.abs(weights[k]);
  const names = namesBehind(model, features);
  const kept = where(range(features), (j) => sizes[j] > 0).sort((a, b) => sizes[b] - sizes[a]);
  return { kept: Array.from(kept, (j) => names[j]), features };
}

/** The names of the features that the scorer takes. */
export function namesBehind(model: AnyModel, features: number): readonly string[] {
  const names = featureNames(openParts(model).pipeline ?? { features }, (model as SvmModel).plugins);
  return names.length === features ? names : featureNames({ features });
}
