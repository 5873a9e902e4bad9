import type { Features, Model, Scores } from '@svmlab/core';
import { showValue } from '@svmlab/core/internal';
import * as v from 'valibot';
import type { ModelKind, Tagged } from '../kind.js';
import { checked, insist, reals, width } from '../schemas.js';
import type { ModelData } from './index.js';
import { matchColumns } from './pipeline-columns.js';
import { encodeRows, featureCount, type Encoding } from './pipeline-encoding.js';
import { insistOnWidth } from './width.js';

/** A model behind the imputing, encoding and scaling that its training rows had. */
export interface PipelineData extends Encoding {
  readonly kind: 'pipeline';
  /** The name of the column that it predicts. */
  readonly target?: string;
  /** How the training file was read, so that later files can be read alike. Its reader checks it. */
  readonly source?: { readonly layout: unknown };
  /** A regression's prediction is `centre + scale ×` the inner model's. */
  readonly targetScaling?: { readonly centre: number; readonly scale: number };
  readonly model: Tagged;
}

const column = v.variant('type', [
  v.strictObject({ type: v.picklist(['numeric', 'date']), name: v.string(), fill: v.number() }),
  v.pipe(
    v.strictObject({
      type: v.literal('categorical'),
      name: v.string(),
      levels: v.array(v.string()),
      fill: width,
    }),
    v.check(({ levels, fill }) => fill <= levels.length, 'Expected fill to be a level'),
  ),
]);

const schema = v.strictObject({
  kind: v.literal('pipeline'),
  columns: v.optional(v.pipe(v.array(column), v.minLength(1))),
  features: width,
  scaling: v.optional(v.strictObject({ centres: reals, scales: reals })),
  target: v.optional(v.string()),
  source: v.optional(v.strictObject({ layout: v.unknown() })),
  targetScaling: v.optional(v.strictObject({ centre: v.number(), scale: v.pipe(v.number(), v.gtValue(0)) })),
  model: v.unknown(),
});

function inTargetUnits({ targetScaling }: PipelineData, scores: Scores): Scores {
  if (!targetScaling) return scores;
  const { centre, scale } = targetScaling;
  return { ...scores, values: scores.values.map((value) => centre + scale * value) };
}

export const pipelineKind: ModelKind<PipelineData> = {
  kind: 'pipeline',
  parse(raw, kinds) {
    const data = checked(schema, raw);
    const { columns, features, scaling } = data;
    const model = kinds.parse(data.model);
    insist(
      !columns || columns.reduce((sum, each) => sum + featureCount(each), 0) === features,
      `its columns do not make ${features} features`,
    );
    insist(
      !scaling || (scaling.centres.length === features && scaling.scales.length === features),
      `its scaling is not for ${features} features`,
    );
    insist(!scaling || scaling.scales.every((scale) => scale > 0), 'a scale is not positive');
    insistOnWidth(model, features);
    insist(
      !data.targetScaling || kinds.head(model).kind === 'regression',
      'it scales a target that is not a quantity',
    );
    return { ...data, model };
  },
  head: ({ model }, kinds) => kinds.head(model),
  decision: (data, x, kinds) => inTargetUnits(data, kinds.decision(data.model, encodeRows(data, x))),
  decisionBatch: async (data, x, job, kinds) =>
    inTargetUnits(data, await kinds.decisionBatch(data.model, encodeRows(data, x), job)),
  labels: ({ model, targetScaling }, scores, kinds) =>
    targetScaling ? Array.from(scores.values) : kinds.labels(model, scores),
  probabilities: ({ model }, scores, kinds) => kinds.probabilities(model, scores),
};

/** The pipeline that a model's rows go through first, if there is one. */
export function pipelineOf(model: Pick<Model, 'data'>): PipelineData | undefined {
  const data = model.data as ModelData | undefined;
  if (data?.kind === 'calibrated') return pipelineOf({ data: data.model });
  return data?.kind === 'pipeline' ? data : undefined;
}

/** What a user should know about predictions for these rows: one warning, if they have categories new to the model. */
export function inputWarnings(model: Pick<Model, 'data'>, x: Features): string[] {
  const columns = pipelineOf(model)?.columns;
  if (!columns) return [];
  let cells = 0;
  const places = matchColumns(columns, x).flatMap(({ unseen }, c) => {
    if (!unseen?.size) return [];
    const count = [...unseen.values()].reduce((a, b) => a + b);
    cells += count;
    const examples = [...unseen.keys()].slice(0, 3).map(showValue).join(', ');
    return `${count} in ${showValue(columns[c].name)} (${examples}${unseen.size > 3 ? ', ...' : ''})`;
  });
  if (cells === 0) return [];
  const list = places.slice(0, 5).join('; ') + (places.length > 5 ? '; ...' : '');
  return [
    `${cells === 1 ? '1 cell has' : `${cells} cells have`} a category that training never saw: ${list}. Each counts as none of the known categories. Check the spelling, or train with such rows.`,
  ];
}
