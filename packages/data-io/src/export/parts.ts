/** A model taken apart into what every format has to place: preparation, scores and calibration. */
import { addRow, dotRow, SvmlabError, toSparse } from '@svmlab/core';
import { checkSize, showValue, sum } from '@svmlab/core/internal';
import type { Expansion } from '@svmlab/kernels';
import type {
  CalibratedData,
  ExpansionData,
  Head,
  LinearData,
  ModelData,
  PipelineData,
  RoutedData,
} from '@svmlab/model';
import type { Layout } from '../source.js';

export type Scorer = LinearData | ExpansionData | RoutedData;

export interface Parts {
  readonly pipeline?: PipelineData;
  readonly scorer: Scorer;
  /** What the scorer's scores mean. */
  readonly head: Head;
  readonly calibration?: CalibratedData;
  readonly layout: Layout;
  /** Collects what the file will not do as the model does. */
  readonly warnings: string[];
  /** The error for what this format cannot hold. */
  refuse(reason: string, remedy?: string): SvmlabError;
}

const KEEP_AS_IT_IS = 'Keep it as an svmlab model';

/** A linear model of Nyström features is an expansion on the landmarks. */
function composed(map: Expansion, { head, features, weights, intercepts }: LinearData): ExpansionData {
  const [rows, columns] = [map.vectors.rows, intercepts.length];
  const values = new Float64Array(rows * columns).map((_, k) =>
    dotRow(map.coefficients, Math.floor(k / columns), weights, (k % columns) * features),
  );
  return {
    kind: 'expansion',
    head,
    kernel: map.kernel,
    vectors: map.vectors,
    coefficients: toSparse({ kind: 'dense', rows, columns, values }),
    intercepts: intercepts.map(
      (b, c) => b + sum(map.intercepts.map((at, j) => at * weights[c * features + j])),
    ),
    trainingRows: new Int32Array(rows).fill(-1),
  };
}

export function takeApart(model: ModelData, layout: Layout, format: string): Parts {
  const refuse = (reason: string, remedy = 'Export it to ONNX') =>
    new SvmlabError('unavailable', `${format} cannot hold this model: ${reason}. ${remedy}.`);
  let pipeline: PipelineData | undefined;
  let calibration: CalibratedData | undefined;
  let data = model;
  for (; data.kind === 'pipeline' || data.kind === 'calibrated'; data = data.model as ModelData) {
    if (data.kind === 'pipeline' ? pipeline : calibration)
      throw refuse(`it has one ${data.kind} model inside another`, 'Fit it with only one');
    if (data.kind === 'pipeline') pipeline = data;
    else calibration = data;
  }
  if (data.kind === 'mapped' && data.map.name === 'nystrom' && data.model.kind === 'linear')
    data = composed(data.map, data.model as LinearData);
  if (data.kind !== 'linear' && data.kind !== 'expansion' && data.kind !== 'routed')
    throw refuse(`it is of the kind ${showValue(data.kind)}, which has no counterpart there`, KEEP_AS_IT_IS);
  const expansions =
    data.kind === 'routed' ? [data.router, ...data.experts] : data.kind === 'expansion' ? [data] : [];
  for (const { kernel } of expansions)
    if (kernel.name === 'custom')
      throw refuse(
        `its kernel ${showValue(kernel.id)} is a function, and a file holds no code`,
        KEEP_AS_IT_IS,
      );
  const { head } = data.kind === 'routed' ? data.experts[0] : data;
  return { pipeline, scorer: data, head, calibration, layout, warnings: [], refuse };
}

/** The vectors of a linear kernel, added up into a weight for each feature. */
export function summed({ head, vectors, coefficients, intercepts }: ExpansionData): LinearData {
  const features = vectors.columns;
  checkSize('values', features * intercepts.length);
  const weights = new Float64Array(features * intercepts.length);
  for (let j = 0; j < vectors.rows; j++) {
    for (let k = coefficients.offsets[j]; k < coefficients.offsets[j + 1]; k++)
      addRow(weights, vectors, j, coefficients.values[k], coefficients.indices[k] * features);
  }
  return { kind: 'linear', head, features, weights, intercepts };
}
