/** NumPy's .npy and .npz files as data sets. */
import type { DenseMatrix, Matrix } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { counted, some } from '@svmlab/core/wording';
import { badFile, noRows } from '../errors.js';
import { withMember, type Input } from '../input.js';
import { withLabels } from '../labels.js';
import type { Settings } from '../options.js';
import type { LoadedData } from '../source.js';
import { checkShape, itemCount, readHeader, readNumbers, readTexts } from './array.js';
import { readLabelArray } from './labels.js';
import { readSparse } from './sparse.js';

const NAMES_ROWS = /^(x|data|features|embeddings|vectors|images)$/i;
const NAMES_ANSWERS = /^(y|labels?|targets?|class(es)?)$/i;

/** Images are flattened. A vector is one feature, or one row for a model that has so many. */
async function readDense(input: Input, { rows: most = Infinity, like }: Settings): Promise<DenseMatrix> {
  const { path } = input;
  const header = readHeader(input);
  const isRow = header.shape.length === 1 && header.shape[0] === like?.features;
  const shape = isRow ? [1, ...header.shape] : header.shape;
  const rows = Math.min(shape[0] ?? 1, most);
  const columns = itemCount(shape.slice(1));
  if (rows === 0 || columns === 0) throw noRows(path);
  checkShape(path, rows, columns);
  if (like?.features !== undefined && columns !== like.features)
    throw badFile(
      path,
      `it has ${counted(columns, 'column')}, and the training data had ${like.features}. Give the same features.`,
    );
  return { kind: 'dense', rows, columns, values: await readNumbers(input, { ...header, shape }, rows) };
}

function toData(path: string, format: 'npy' | 'npz', x: Matrix): LoadedData {
  const { rows, columns: features, values } = x;
  if (rows === 0 || features === 0) throw noRows(path);
  for (let k = 0; k < values.length; k++) {
    if (values[k] - values[k] === 0) continue;
    const row =
      x.kind === 'dense' ? Math.floor(k / features) : x.offsets.findLastIndex((start) => start <= k);
    const column = x.kind === 'dense' ? k % features : x.indices[k];
    throw badFile(
      path,
      `the value at [${row}, ${column}] is ${values[k]}. Fill it, or save a table as Parquet or CSV, whose missing cells are imputed.`,
    );
  }
  return { x, source: { name: path, format, rows, features, warnings: [], layout: { features } } };
}

export const readNpy = async (input: Input, settings: Settings) =>
  toData(input.path, 'npy', await readDense(input, settings));

export async function readNpz(input: Input, settings: Settings): Promise<LoadedData> {
  const { path, archive } = input;
  const { sheet, target, rows: most } = settings;
  if (archive?.holds !== 'npz')
    throw badFile(path, 'it is not an archive of NumPy arrays. Check that it is the right file.');
  const names = Array.from(archive.members.keys(), (name) => name.slice(0, -'.npy'.length));
  const list = (arrays: readonly string[]) => some(arrays.map(showValue));
  function open<T>(name: string, use: (array: Input) => Promise<T>): Promise<T> {
    const member = archive!.members.get(`${name}.npy`);
    if (!member) throw badFile(path, `it has no array ${showValue(name)}. Its arrays are ${list(names)}.`);
    return withMember({ ...input, path: `${path}, array ${showValue(name)}` }, member, use);
  }

  if (['format', 'shape', 'data'].every((name) => names.includes(name))) {
    const [form] = await open('format', (array) => readTexts(array, readHeader(array), 1));
    const load = (name: string) =>
      open(name, async (array) => {
        const header = readHeader(array);
        return { shape: header.shape, values: await readNumbers(array, header) };
      });
    const data = toData(path, 'npz', await readSparse(path, form, load, most));
    return target ? withLabels(data, await open(target, (array) => readLabelArray(array, most)), path) : data;
  }

  const shapes = new Map<string, readonly number[]>();
  // An array that cannot be read, such as a pickle, is at fault only if it is the one wanted.
  for (const name of names)
    shapes.set(name, await open(name, async (array) => readHeader(array).shape).catch(() => []));
  function only(candidates: string[], usual: RegExp, option: string): string | undefined {
    const likely = candidates.length > 1 ? candidates.filter((name) => usual.test(name)) : candidates;
    if (likely.length === 1 || candidates.length === 0) return likely[0];
    throw badFile(path, `it holds the arrays ${list(candidates)}. Name one with ${named(option)}.`);
  }
  const others = names.filter((name) => name !== target);
  const matrices = others.filter((name) => itemCount(shapes.get(name)!.slice(1)) > 1);
  const x = sheet ?? only(matrices.length > 0 ? matrices : others, NAMES_ROWS, 'sheet') ?? 'x';
  const data = toData(path, 'npz', await open(x, (array) => readDense(array, settings)));
  if (target === false) return data;
  // x_train goes with y_train.
  const twin = names.find((name) => /^x/i.test(x) && name.toLowerCase() === `y${x.slice(1).toLowerCase()}`);
  const fits = (name: string) => !matrices.includes(name) && shapes.get(name)![0] === shapes.get(x)![0];
  const vectors = names.filter(
    (name) => name !== x && (fits(name) || (NAMES_ANSWERS.test(name) && shapes.get(name)!.length === 0)),
  );
  const y = target ?? twin ?? only(vectors, NAMES_ANSWERS, 'target');
  if (y === undefined) return data;
  const guessed = !target && !twin && !NAMES_ANSWERS.test(y);
  const warnings = guessed ? [`${path}: The array ${showValue(y)} is taken as the target.`] : [];
  const labels = await open(y, (array) => readLabelArray(array, most));
  return withLabels({ ...data, source: { ...data.source, warnings } }, labels, path);
}
