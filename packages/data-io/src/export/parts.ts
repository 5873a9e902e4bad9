/** A model taken apart into what every format has to place: preparation, scores, calibration and a rule. */
import { SvmlabError } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { isUserCode } from '@svmlab/core/kernel-traits';
import {
  partsOf,
  type ExpansionData,
  type Head,
  type LinearData,
  type ModelParts,
  type Plugin,
  type RoutedData,
  type StepKind,
} from '@svmlab/model';
import { stepsOf } from '@svmlab/model/encoding';
import { foldMap } from '@svmlab/model/forms';
import type { Layout } from '../source.js';

export type Scorer = LinearData | ExpansionData | RoutedData;

export interface Parts extends Pick<ModelParts, 'pipeline' | 'encoding' | 'calibration' | 'rule'> {
  readonly steps: readonly { kind: StepKind; saved: unknown }[];
  /** Of the rows that go into the steps. */
  readonly features: number;
  readonly scorer: Scorer;
  /** What the scorer's scores mean. */
  readonly head: Head;
  /** Whether its probabilities are those of its scores as log-odds, with no calibration. */
  readonly logistic: boolean;
  readonly layout: Layout;
  /** Collects what the file will not do as the model does. */
  readonly warnings: string[];
  /** The error for what this format cannot hold. */
  refuse(reason: string, remedy?: string): SvmlabError;
}

const KEEP_AS_IT_IS = 'Keep it as an svmlab model';

export function takeApart(
  model: { readonly data: unknown; readonly plugins?: readonly Plugin[] },
  layout: Layout,
  format: string,
): Parts {
  const refuse = (reason: string, remedy = 'Export it to ONNX') =>
    new SvmlabError('unavailable', `${format} cannot hold this model: ${reason}. ${remedy}.`);
  const { pipeline, encoding, calibration, map, rule, whole, ...inner } = partsOf(model);
  if (!whole) throw refuse('it has one pipeline, map or calibration inside another', 'Fit it with only one');
  const text = pipeline?.columns?.find(({ type }) => type === 'text');
  if (text)
    throw refuse(
      `the column ${showValue(text.name)} is text, and the format cannot cut it into the same words`,
      `${KEEP_AS_IT_IS}, which @svmlab/model/predict runs in any JavaScript`,
    );
  if (rule && calibration && !partsOf({ data: rule }).calibration)
    throw refuse('it calibrates a model that already has a rule', 'Calibrate first, and then decide');
  const foreign = (kind: string) =>
    refuse(`it is of the kind ${showValue(kind)}, which has no counterpart there`, KEEP_AS_IT_IS);
  let { scorer } = inner;
  if (map) {
    if (map.name !== 'nystrom' || scorer.kind !== 'linear') throw foreign('mapped');
    const trainingRows = new Int32Array(map.vectors.rows).fill(-1);
    scorer = { kind: 'expansion', head: scorer.head, ...foldMap(map, scorer).expansion, trainingRows };
  }
  if (scorer.kind !== 'linear' && scorer.kind !== 'expansion' && scorer.kind !== 'routed')
    throw foreign(scorer.kind);
  const { expansions } = partsOf({ data: scorer });
  for (const { kernel } of expansions)
    if (isUserCode(kernel))
      throw refuse(
        `its kernel ${showValue(kernel.id)} is a function, and a file holds no code`,
        KEEP_AS_IT_IS,
      );
  return {
    pipeline,
    encoding,
    calibration,
    rule,
    logistic: !calibration && inner.scorer.kind === 'linear' && !!inner.scorer.logistic,
    steps: encoding ? stepsOf(encoding, model.plugins) : [],
    features: encoding?.features ?? inner.features!,
    scorer,
    head: (scorer.kind === 'routed' ? expansions[0] : scorer).head,
    layout,
    warnings: [],
    refuse,
  };
}
