import { SvmlabError, type CustomKernel, type Model } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { isUserCode } from '@svmlab/core/kernel-traits';
import { kindsWith, needsPlugins } from '../kinds/index.js';
import { faultIn, insist } from '../schemas.js';
import type { LinearData } from '../kinds/linear.js';
import { crc32 } from './checksum.js';
import {
  allFinite,
  arrayTypes,
  AT,
  bytesOf,
  checkSizes,
  DEEPEST,
  MAGIC,
  VERSION,
  type StoredArray,
} from './format.js';
import { pack } from './packed.js';

const typeOf = (value: unknown) => Object.entries(arrayTypes).find(([, type]) => value instanceof type)?.[0];

const isCustomKernel = (value: object): value is CustomKernel =>
  'compute' in value && isUserCode(value as CustomKernel);

/** A copy with just what a file keeps. Whatever JSON would lose or change is refused. Users' kernels go to `kernels`. */
function storable(value: unknown, key: string, depth: number, kernels: CustomKernel[]): unknown {
  if (value === null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value))
    return value;
  insist(depth < DEEPEST, `it nests more than ${DEEPEST} deep`);
  if (Array.isArray(value)) return Array.from(value, (item) => storable(item, key, depth + 1, kernels));
  if (ArrayBuffer.isView(value) && typeOf(value)) {
    insist(allFinite(value as StoredArray), `its "${key}" has a number that is not finite`);
    return value;
  }
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  if (tag !== 'Object') {
    const what = typeof value === 'number' ? value : `of the type ${tag}`;
    throw new Error(`its "${key}" is ${what}`);
  }
  const object = value as object;
  if (isCustomKernel(object)) {
    kernels.push(object);
    return { name: 'custom', id: object.id };
  }
  insist(!('$array' in object), 'it has the reserved key "$array"');
  return Object.fromEntries(
    Object.entries(object)
      .filter(([, part]) => part !== undefined)
      .map(([name, part]) => [name, storable(part, name, depth + 1, kernels)]),
  );
}

/** A model is checked as it will be on loading, so that no file is written that cannot be read. */
function checkedHeader(model: unknown, layout: unknown): unknown {
  const kernels: CustomKernel[] = [];
  try {
    const header = storable({ model, layout }, 'data', 0, kernels) as { model: unknown };
    if (!needsPlugins(header.model)) kindsWith(kernels).parse(header.model);
    return header;
  } catch (cause) {
    throw new SvmlabError(
      'invalid-model',
      `The model cannot be saved: ${faultIn(cause)}. Its data may hold the fields of its kind, made of objects, lists, text, booleans, finite numbers, and float64, float32 or int32 arrays.`,
      { cause },
    );
  }
}

/** The bytes of a model file. The same model always gives the same bytes. The fit's report is not part of them. */
export function serialize(model: Pick<Model, 'data'> & { readonly layout?: unknown }): Uint8Array {
  if (typeof (model?.data as { kind?: unknown } | undefined)?.kind !== 'string') {
    throw new SvmlabError(
      'invalid-model',
      `${showValue(model)} cannot be saved, as it has no data with a kind. Give a model from a fit, or from createModel().`,
    );
  }
  const arrays: Uint8Array[] = [];
  function setAside(this: Partial<LinearData>, key: string, value: unknown): unknown {
    if (!ArrayBuffer.isView(value)) return value;
    const array = value as StoredArray;
    const step = this.kind === 'linear' && key === 'weights' && this.step;
    const bytes = step ? pack(this.weights!, step) : bytesOf(array);
    arrays.push(bytes);
    return { $array: typeOf(array), length: array.length, ...(step && { step, bytes: bytes.length }) };
  }
  const json = JSON.stringify(checkedHeader(model.data, model.layout), setAside);
  const encoder = new TextEncoder();
  const header = encoder.encode(json);
  const fileLength = arrays.reduce((sum, array) => sum + array.length, AT.header + header.length);
  checkSizes(fileLength, header);

  const bytes = new Uint8Array(fileLength);
  encoder.encodeInto(MAGIC, bytes);
  [header, ...arrays].reduce<number>((at, part) => (bytes.set(part, at), at + part.length), AT.header);
  const preamble = new DataView(bytes.buffer);
  preamble.setUint32(AT.version, VERSION, true);
  preamble.setUint32(AT.fileLength, fileLength, true);
  preamble.setUint32(AT.headerLength, header.length, true);
  preamble.setUint32(AT.checksum, crc32(bytes.subarray(AT.fileLength)), true);
  return bytes;
}
