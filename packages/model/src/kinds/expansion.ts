import {
  addRow,
  SvmlabError,
  type CustomKernel,
  type Features,
  type Matrix,
  type ResolvedKernel,
  type Scores,
} from '@svmlab/core';
import { checkSize, showValue } from '@svmlab/core/checks';
import {
  isBuiltIn,
  isUserCode,
  kernelNames,
  ofChiSquared,
  refuseNegatives,
  kernelParameters,
  kernelRows,
  parametersOf,
  type KernelName,
} from '@svmlab/core/kernel-traits';
import type { Expansion } from '@svmlab/kernels';
import * as v from 'valibot';
import { outputCount, type Head } from '../head.js';
import { rowsFor, type Kinds, type ModelKind, type Plugin } from '../kind.js';
import { checked, head, insist, integers, matrix, reals, sparseMatrix } from '../schemas.js';
import { boundsStep, type Bounds } from '../steps/bounds.js';

/** A kernel expansion. The outputs of a model with many classes share their support vectors. */
export interface ExpansionData extends Expansion {
  readonly kind: 'expansion';
  readonly head: Head;
  /** Which training row each vector was, or −1 for one that was none, such as a centre. */
  readonly trainingRows: Int32Array;
  /** What a pipeline would do about stray values, for a model that has none. */
  readonly bounds?: Bounds;
}

/** A kernel in a file. Of a user's function only the id is there. */
type SavedKernel = Exclude<ResolvedKernel, CustomKernel> | Omit<CustomKernel, 'compute'>;

function namedKernel(name: KernelName) {
  const parameters = parametersOf({ name }).map((key) => {
    const [accepts, expected] = kernelParameters[key];
    return [key, v.pipe(v.unknown(), v.check(accepts, `Expected ${expected}`))] as const;
  });
  return v.strictObject({ name: v.literal(name), ...Object.fromEntries(parameters) });
}

export const expansionEntries = {
  kernel: v.variant('name', [
    ...kernelNames.map(namedKernel),
    v.strictObject({ name: v.literal('custom'), id: v.string() }),
  ]) as v.GenericSchema<unknown, SavedKernel>,
  vectors: matrix,
  coefficients: sparseMatrix,
  intercepts: reals,
};

const schema = v.strictObject({
  kind: v.literal('expansion'),
  head,
  ...expansionEntries,
  trainingRows: integers,
  bounds: v.optional(v.unknown() as v.GenericSchema<unknown, Bounds>),
});

function findKernel(id: string, { plugins }: Kinds): ResolvedKernel {
  // A kernel with parameters to search stands for all its variants.
  const all = plugins.flatMap((plugin) => (plugin as { variants?: Plugin[] }).variants ?? plugin);
  const kernel = all.find((plugin): plugin is CustomKernel => 'compute' in plugin && plugin.id === id);
  if (kernel) return kernel;
  throw new SvmlabError(
    'invalid-model',
    `This model uses the custom kernel ${showValue(id)}. Load it with { plugins: [thatKernel] }.`,
  );
}

/** Checks that the sizes agree, and puts a user's kernel in place of its name. */
export function checkedExpansion<
  Parsed extends v.InferOutput<v.StrictObjectSchema<typeof expansionEntries, undefined>>,
>(data: Parsed, outputs: number, kinds: Kinds): Omit<Parsed, 'kernel'> & Expansion {
  const { kernel, vectors, coefficients, intercepts } = data;
  insist(
    intercepts.length === outputs && coefficients.columns === outputs,
    `its coefficients are not for ${outputs} outputs`,
  );
  insist(coefficients.rows === vectors.rows, `its coefficients are not for ${vectors.rows} vectors`);
  return { ...data, kernel: isUserCode(kernel) ? findKernel(kernel.id, kinds) : kernel };
}

/** A user's function, and a row of precomputed values, need exactly the columns that they were trained with. */
export function expansionRows(
  { kernel, vectors, bounds }: Expansion & { bounds?: Bounds },
  features: Features,
): Matrix {
  const x = rowsFor(vectors.columns, features);
  if (ofChiSquared(kernel)) refuseNegatives(x);
  if (bounds) return boundsStep.apply(bounds, x);
  if (x.columns === vectors.columns || x.kind === 'dense' || isBuiltIn(kernel)) return x;
  if (x.columns < vectors.columns) return { ...x, columns: vectors.columns };
  throw new SvmlabError(
    'invalid-data',
    `The rows have ${x.columns} features, and this kernel takes only ${vectors.columns}. Drop the others.`,
  );
}

/** A user's function is given sparse vectors with their zeros written out. No fit takes more values than this. */
const MOST_SPELLED = 250_000_000;

export function expansionScores({ kernel, vectors, coefficients, intercepts }: Expansion, x: Matrix): Scores {
  if (isUserCode(kernel) && vectors.kind === 'sparse' && vectors.rows * vectors.columns > MOST_SPELLED) {
    throw new SvmlabError(
      'too-large',
      `A custom kernel needs the ${vectors.rows} vectors written out in all ${vectors.columns} columns, which is too many values. Use a built-in kernel.`,
    );
  }
  const columns = intercepts.length;
  checkSize('values', x.rows * columns);
  const values = new Float64Array(x.rows * columns);
  const kernelRow = kernelRows(kernel, x, vectors);
  for (let i = 0; i < x.rows; i++) {
    values.set(intercepts, i * columns);
    const row = kernelRow(i);
    for (let j = 0; j < row.length; j++) addRow(values, coefficients, j, row[j], i * columns);
  }
  return { rows: x.rows, columns, values };
}

export const expansionKind: ModelKind<ExpansionData> = {
  kind: 'expansion',
  parse(raw, kinds) {
    const data = checked(schema, raw);
    const { rows } = data.vectors;
    insist(
      data.trainingRows.length === rows && data.trainingRows.every((row) => row >= -1),
      `its training rows are not those of ${rows} vectors`,
    );
    if ('bounds' in data) boundsStep.parse(data.bounds, data.vectors.columns);
    return checkedExpansion(data, outputCount(data.head), kinds);
  },
  head: (data) => data.head,
  decision: (data, x) => expansionScores(data, expansionRows(data, x)),
};
