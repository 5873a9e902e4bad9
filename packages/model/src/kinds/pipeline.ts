import { denseRow, type Label, type Matrix, type Scores } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import * as v from 'valibot';
import type { ModelKind, Tagged } from '../kind.js';
import { checked, insist, label, width } from '../schemas.js';
import { boundsStep } from '../steps/bounds.js';
import { encodeRows, findStep, type Encoding } from '../steps/encoding.js';
import { scalingStep } from '../steps/scaling.js';
import { expand, type Tail } from '../steps/tails.js';
import { featureCount, textFeatures } from '../columns/encode-table.js';
import { encoders, type PipelineColumn } from '../columns/encoders.js';

/** A model behind the imputing, encoding and scaling that its training rows had. */
export interface PipelineData extends Encoding {
  readonly kind: 'pipeline';
  /** The name of the column that it predicts. */
  readonly target?: string;
  /** Of two classes, the one that had fewer training rows. */
  readonly rarer?: Label;
  /** How the training file was read, so that later files can be read alike. Its reader checks it. */
  readonly source?: { readonly layout: unknown };
  /** A regression's prediction is `centre + scale ×` the inner model's. */
  readonly targetScaling?: { readonly centre: number; readonly scale: number };
  /** With `targetScaling`: `slope ×` one encoded feature is added to the prediction. A kernel fades at the end of a trend. */
  readonly trend?: { readonly feature: number; readonly slope: number };
  /** With `targetScaling`: the target was compressed, so the prediction is expanded last of all. */
  readonly targetTail?: Tail;
  readonly model: Tagged;
}

const column = v.variant(
  'type',
  Object.values(encoders).map(({ schema }) => schema as never),
) as v.GenericSchema<unknown, PipelineColumn>;

const centreAndScale = v.strictObject({ centre: v.number(), scale: v.pipe(v.number(), v.gtValue(0)) });

const schema = v.strictObject({
  kind: v.literal('pipeline'),
  columns: v.optional(v.pipe(v.array(column), v.minLength(1))),
  features: width,
  bounds: v.optional(v.unknown()),
  scaling: v.optional(v.unknown()),
  steps: v.optional(v.array(v.strictObject({ step: v.string(), features: width, saved: v.unknown() }))),
  target: v.optional(v.string()),
  rarer: v.optional(label),
  source: v.optional(v.strictObject({ layout: v.unknown() })),
  targetScaling: v.optional(centreAndScale),
  trend: v.optional(v.strictObject({ feature: width, slope: v.number() })),
  targetTail: v.optional(centreAndScale),
  model: v.unknown(),
});

/** The trend's part in the prediction for row i of the encoded rows. */
export const trendAt = ({ trend }: Pick<PipelineData, 'trend'>, x: Matrix, i: number) =>
  trend ? trend.slope * denseRow(x, i)[trend.feature] : 0;

/** A prediction of the compressed target, as one of the target. */
export const untransformed = ({ targetTail }: Pick<PipelineData, 'targetTail'>, value: number) =>
  targetTail ? expand(value, targetTail.centre, targetTail.scale) : value;

/** The inner model's scores for the encoded rows x, as the pipeline gives them. */
export function inTargetUnits(data: Omit<PipelineData, 'model'>, x: Matrix, scores: Scores): Scores {
  if (!data.targetScaling) return scores;
  const { centre, scale } = data.targetScaling;
  return {
    ...scores,
    values: scores.values.map((value, i) =>
      untransformed(data, centre + scale * value + trendAt(data, x, i)),
    ),
  };
}

export const pipelineKind: ModelKind<PipelineData> = {
  kind: 'pipeline',
  parse(raw, kinds) {
    const data = checked(schema, raw);
    const { columns, features } = data;
    const model = kinds.parse(data.model);
    insist(
      !columns || sum(columns.map(featureCount)) === features,
      `its columns do not make ${features} features`,
    );
    const plain = features - textFeatures(columns ?? []);
    if ('bounds' in data) boundsStep.parse(data.bounds, plain);
    if ('scaling' in data) scalingStep.parse(data.scaling, plain);
    let made = features;
    for (const each of data.steps ?? []) {
      each.saved = findStep(each.step, kinds.plugins).parse(each.saved, made);
      made = each.features;
    }
    insist(!data.trend || (!!data.targetScaling && data.trend.feature < made), 'its trend is misplaced');
    insist(
      data.targetScaling ? kinds.head(model).kind === 'regression' : !data.targetTail,
      'it scales a target that is not a quantity',
    );
    return { ...data, model } as PipelineData;
  },
  innerFeatures: ({ features, steps }) => steps?.at(-1)?.features ?? features,
  head: ({ model }, kinds) => kinds.head(model),
  decision(data, rows, kinds) {
    const x = encodeRows(data, rows, kinds.plugins);
    return inTargetUnits(data, x, kinds.decision(data.model, x));
  },
  async decisionBatch(data, rows, job, kinds) {
    const x = encodeRows(data, rows, kinds.plugins);
    return inTargetUnits(data, x, await kinds.decisionBatch(data.model, x, job));
  },
  labels: ({ model, targetScaling }, scores, kinds) =>
    targetScaling ? Array.from(scores.values) : kinds.labels(model, scores),
  probabilities: ({ model }, scores, kinds) => kinds.probabilities(model, scores),
};
