/** What a model is, as plain data. */
import type { Kernel, Label, Model, ModelTask } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import type { Rule } from './kinds/rule.js';
import { partsOf } from './parts.js';

export interface ModelSummary extends Rule {
  readonly kind: 'model';
  readonly task: ModelTask;
  readonly classes: readonly Label[];
  /** `linear`, `expansion` (support vectors), `routed` (an expansion for each cluster), or a plugin's kind. */
  readonly shape: string;
  /** As the solver saw them: after encoding. */
  readonly features?: number;
  readonly kernel?: Kernel;
  readonly supportVectors?: number;
  readonly clusters?: number;
  /** Of a table: what a file to predict must have. */
  readonly columns?: readonly { readonly name: string; readonly type: string }[];
  readonly target?: string;
  readonly scaled: boolean;
  readonly scaledTarget: boolean;
  readonly calibration?: 'platt' | 'isotonic';
  /** It is calibrated, or logistic. */
  readonly probabilities?: true;
}

export function describeModel(model: Model): ModelSummary {
  const { pipeline, map, scorer, expansions, features, calibration, rule } = partsOf(model);
  const kernel = map ? ('kernel' in map ? map.kernel : undefined) : expansions[0]?.kernel;
  const found = {
    features,
    kernel,
    supportVectors:
      !map && expansions.length > 0 ? sum(expansions.map(({ vectors }) => vectors.rows)) : undefined,
    clusters: scorer.kind === 'routed' ? expansions.length : undefined,
    columns: pipeline?.columns?.map(({ name, type }) => ({ name, type })),
    target: pipeline?.target,
    calibration: calibration?.curves.at(-1)?.method,
    probabilities:
      !!calibration ||
      model.task === 'multilabel' ||
      (scorer.kind === 'linear' && scorer.logistic) ||
      undefined,
    threshold: rule?.threshold,
    abstain: rule?.abstain,
    coverage: rule?.coverage,
  };
  return {
    kind: 'model',
    task: model.task,
    classes: model.classes,
    shape: map ? 'mapped' : scorer.kind,
    scaled: !!pipeline?.scaling,
    scaledTarget: !!pipeline?.targetScaling,
    ...Object.fromEntries(Object.entries(found).filter(([, value]) => value !== undefined)),
  };
}
