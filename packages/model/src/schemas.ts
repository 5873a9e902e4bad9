/** The parts that model files are checked against. Every number that gets this far is finite. */
import { toMatrix, type Matrix, type SparseMatrix } from '@svmlab/core';
import { limits, showValue } from '@svmlab/core/checks';
import * as v from 'valibot';
import type { Head } from './head.js';

export const count = v.pipe(v.number(), v.integer(), v.minValue(0));
export const width = v.pipe(count, v.maxValue(limits.columns));
export const integers = v.instance(Int32Array) as v.GenericSchema<Int32Array>;
export const reals = v.instance(Float64Array) as v.GenericSchema<Float64Array>;

const matrixFields = {
  dense: ['kind', 'rows', 'columns', 'values'],
  sparse: ['kind', 'rows', 'columns', 'values', 'indices', 'offsets'],
};

/** The fields keep their order, so that a loaded model saves to the same bytes. */
export const matrix = v.pipe(
  v.looseObject({ kind: v.picklist(['dense', 'sparse']) }),
  v.check(
    (x) => Object.keys(x).every((key) => matrixFields[x.kind].includes(key)),
    'Expected only the fields of a matrix',
  ),
  v.check((x) => [x.rows, x.columns].every((size) => v.is(width, size)), 'Expected sizes within the limits'),
  v.transform((x) => toMatrix(x as unknown as Matrix)),
);
export const sparseMatrix = v.pipe(
  matrix,
  v.check((x) => x.kind === 'sparse', 'Expected a sparse matrix'),
  v.transform((x) => x as SparseMatrix),
);

export const label = v.union([v.number(), v.string(), v.boolean()]);

/** In the order that a reader writes them, so that a loaded model saves to the same bytes. */
export const reading = v.optional(
  v.strictObject({
    decimal: v.optional(v.picklist(['.', ','])),
    grouped: v.optional(v.literal(true)),
    dateOrder: v.optional(v.picklist(['dmy', 'mdy'])),
    unit: v.optional(v.string()),
    largest: v.optional(v.number()),
    missing: v.optional(v.array(v.string())),
  }),
);

const labels = v.pipe(
  v.array(label),
  v.minLength(1),
  v.check((labels) => new Set(labels).size === labels.length, 'Expected each class once'),
);

const classes = v.pipe(labels, v.minLength(2));
const sigmoids = v.optional(v.array(v.strictObject({ slope: v.number(), offset: v.number() })));

const precedence = v.optional(v.array(width));

export const head: v.GenericSchema<unknown, Head> = v.pipe(
  v.variant('kind', [
    v.strictObject({ kind: v.literal('one-vs-one'), classes, precedence }),
    v.strictObject({ kind: v.literal('one-vs-rest'), classes, precedence }),
    v.strictObject({ kind: v.literal('multilabel'), labels, sigmoids }),
    v.strictObject({ kind: v.literal('regression') }),
    v.strictObject({ kind: v.literal('one-class') }),
  ]),
  v.check(
    (data) =>
      !('classes' in data && data.precedence) ||
      `${data.precedence.toSorted((a, b) => a - b)}` === `${[...data.classes.keys()]}`,
    'Expected the place of each class once',
  ),
  v.check(
    (data) => !('sigmoids' in data) || data.sigmoids?.length === data.labels.length,
    'Expected a sigmoid for each label',
  ),
);

/** It stops at the first fault: a list of all of them could be many times the size of the file. */
export const checked = <Schema extends v.GenericSchema>(
  schema: Schema,
  raw: unknown,
): v.InferOutput<Schema> => v.parse(schema, raw, { abortEarly: true });

/** What a failed check found, as a phrase. */
export function faultIn(error: unknown): string {
  const phrase = (text: string) => text.slice(0, 200).replace(/\.$/, '');
  if (!v.isValiError(error)) return phrase(error instanceof Error ? error.message : showValue(error));
  const [issue] = error.issues;
  const place = showValue(v.getDotPath(issue) ?? '.');
  return issue.expected === 'never'
    ? `it has the unknown field ${place}`
    : `at ${place}, ${phrase(issue.message)}`;
}

/** For what a schema cannot say: that the sizes of a model's parts agree. */
export function insist(holds: boolean, otherwise: string): void {
  if (!holds) throw new Error(otherwise);
}
