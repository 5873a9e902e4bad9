import type { Label } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { badFile } from '../errors.js';
import type { Input } from '../input.js';
import { isText, itemCount, readHeader, readNumbers, readTexts } from './array.js';

/** The first `most` answers of a vector: numbers, booleans or text. */
export async function readLabelArray(input: Input, most = Infinity): Promise<Float64Array | Label[]> {
  const header = readHeader(input);
  const { shape, kind } = header;
  const count = itemCount(shape);
  if (shape.filter((size) => size !== 1).length > 1)
    throw badFile(
      input.path,
      `the labels have the shape ${shape.join(' × ')}. Give one for each row; for one-hot rows, save argmax(axis=1).`,
    );
  if (isText(header)) return readTexts(input, header, Math.min(count, most));
  const values = await readNumbers(input, { ...header, shape: [count] }, most);
  if (kind === 'b') return Array.from(values, Boolean);
  const bad = values.findIndex((value) => !(kind === 'f' ? Number.isFinite : Number.isSafeInteger)(value));
  if (bad < 0) return new Float64Array(values);
  const remedy =
    kind === 'f' ? 'Leave that row out' : 'It is too large to be exact, so save the labels as text';
  throw badFile(input.path, `label ${bad + 1} is ${showValue(values[bad])}. ${remedy}.`);
}
