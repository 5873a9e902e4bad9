import { dotRow, type Matrix } from '@svmlab/core';
import { checkSize } from '@svmlab/core/checks';
import * as v from 'valibot';
import { outputCount, type Head } from '../head.js';
import { rowsFor, type ModelKind } from '../kind.js';
import { checked, head, insist, reals, width } from '../schemas.js';
import { fromLogOdds } from './calibrated.js';

/** f(x) = w·x + b, for each output. */
export interface LinearData {
  readonly kind: 'linear';
  readonly head: Head;
  readonly features: number;
  /** `features` weights for each output, one output after another. */
  readonly weights: Float64Array;
  readonly intercepts: Float64Array;
  /** Its scores are log-odds, so it has probabilities. */
  readonly logistic?: true;
  /** Most weights are whole multiples of this, so a file packs them. Prediction ignores it. */
  readonly step?: number;
  /** What the solver needs in order to go on from this model. Prediction ignores it. */
  readonly state?: Readonly<Record<string, number | string | Float64Array>>;
}

const stateValue = v.union([v.number(), v.string(), reals]);

/** Not `v.record`, which is large for a page that only predicts. */
const state = v.pipe(
  v.unknown(),
  v.check(
    (fields) =>
      typeof fields === 'object' &&
      !!fields &&
      Object.values(fields).every((value) => v.is(stateValue, value)),
    'Expected numbers and text',
  ),
) as v.GenericSchema<unknown, LinearData['state']>;

const schema = v.strictObject({
  kind: v.literal('linear'),
  head,
  features: width,
  weights: reals,
  intercepts: reals,
  logistic: v.optional(v.literal(true)),
  step: v.optional(v.pipe(v.number(), v.gtValue(0))),
  state: v.optional(state),
});

/** `dotRow`, for sparse rows that reach past the weights. */
function dotKnown(x: Matrix, i: number, { weights, features }: LinearData, offset: number): number {
  if (x.kind === 'dense' || x.columns <= features) return dotRow(x, i, weights, offset);
  let sum = 0;
  for (let k = x.offsets[i]; k < x.offsets[i + 1] && x.indices[k] < features; k++)
    sum += x.values[k] * weights[offset + x.indices[k]];
  return sum;
}

export const linearKind: ModelKind<LinearData> = {
  kind: 'linear',
  parse(raw) {
    const data = checked(schema, raw);
    const outputs = outputCount(data.head);
    insist(
      data.intercepts.length === outputs,
      `it has ${data.intercepts.length} intercepts for ${outputs} outputs`,
    );
    insist(
      data.weights.length === outputs * data.features,
      `it has ${data.weights.length} weights but claims ${data.features} features`,
    );
    return data;
  },
  head: (data) => data.head,
  probabilities: (data, scores) => data.logistic && fromLogOdds(scores),
  decision(data, features) {
    const x = rowsFor(data.features, features);
    const columns = data.intercepts.length;
    checkSize('values', x.rows * columns);
    const values = new Float64Array(x.rows * columns);
    for (let c = 0; c < columns; c++) {
      for (let i = 0; i < x.rows; i++)
        values[i * columns + c] = dotKnown(x, i, data, c * data.features) + data.intercepts[c];
    }
    return { rows: x.rows, columns, values };
  },
};
