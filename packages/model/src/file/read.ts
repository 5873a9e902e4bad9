import { SvmlabError } from '@svmlab/core';
import { allocate } from '@svmlab/core/numerics';
import * as v from 'valibot';
import type { Plugin } from '../kind.js';
import { kindsWith } from '../kinds/index.js';
import type { ModelData } from '../parts.js';
import { checked, count, faultIn, insist } from '../schemas.js';
import { crc32 } from './checksum.js';
import {
  allFinite,
  arrayTypes,
  AT,
  bytesOf,
  checkSizes,
  DEEPEST,
  MAGIC,
  migrations,
  VERSION,
  type StoredArray,
} from './format.js';
import { MOST_PER_BYTE, unpack } from './packed.js';

export interface DeserializeOptions {
  /** The kernels, steps and kinds of your own that the model uses. */
  readonly plugins?: readonly Plugin[];
}

/** Not by `checkOptions`, which would make the prediction entry 3% larger. */
function pluginsIn(options: DeserializeOptions): readonly Plugin[] {
  const { plugins = [], ...others } = Object(options);
  const isPlugin = (plugin: unknown) =>
    typeof (Object(plugin).compute ?? Object(plugin).parse) === 'function';
  if (Array.isArray(plugins) && plugins.every(isPlugin) && Object.keys(others).length === 0) return plugins;
  throw new SvmlabError(
    'invalid-option',
    'deserialize: the one option is plugins, an array of custom kernels, steps and kinds of model.',
  );
}

const headerSchema = v.strictObject({ model: v.unknown(), layout: v.optional(v.unknown()) });
const arraySchema = v.strictObject({
  $array: v.picklist(['float64', 'float32', 'int32']),
  length: count,
  step: v.optional(v.number()),
  bytes: v.optional(count),
});

const refuse = (message: string, options?: ErrorOptions) =>
  new SvmlabError('invalid-model', message, options);
const damaged = (fault: string) => refuse(`The model file is damaged: ${fault}. Copy or save it again.`);

/** Checks that these are the bytes that were saved, in a format that this version knows. */
function readPreamble(bytes: Uint8Array): { version: number; headerLength: number } {
  const start = bytes instanceof Uint8Array ? String.fromCharCode(...bytes.subarray(0, MAGIC.length)) : '';
  if (/^svmlab(\n|\r\r)/.test(start)) throw damaged('it was copied as text, which changed its line ends');
  if (start !== MAGIC)
    throw refuse('This is not an svmlab model file. Make one with save(), or with svmlab train -o.');
  if (bytes.length < AT.header) throw damaged('it is cut short');
  const field = (at: number) => new DataView(bytes.buffer, bytes.byteOffset).getUint32(at, true);
  const version = field(AT.version);
  const saved = field(AT.fileLength);
  if (version > VERSION) {
    throw refuse(
      `This model file is in format ${version}, and this svmlab reads up to format ${VERSION}. Upgrade svmlab.`,
    );
  }
  if (version === 0) throw damaged('it names no format');
  if (bytes.length !== saved) {
    const fault = bytes.length < saved ? 'it is cut short' : 'it runs past its end';
    throw damaged(`${fault}, with ${bytes.length} bytes where ${saved} were saved`);
  }
  if (crc32(bytes.subarray(AT.fileLength)) !== field(AT.checksum)) throw damaged('its checksum is wrong');
  return { version, headerLength: field(AT.headerLength) };
}

/** The header, with its arrays in place. */
function readHeader(bytes: Uint8Array, headerLength: number): unknown {
  let at = AT.header + headerLength;
  insist(at <= bytes.length, 'its header runs past its end');
  const text = bytes.subarray(AT.header, at);
  checkSizes(bytes.length, text);

  function readArray({
    $array,
    length,
    step,
    bytes: packed = 0,
  }: v.InferOutput<typeof arraySchema>): StoredArray {
    const type = arrayTypes[$array];
    const end = at + (step ? packed : length * type.BYTES_PER_ELEMENT);
    insist(end <= bytes.length && length <= MOST_PER_BYTE * (end - at), 'an array runs past its end');
    const array = allocate<StoredArray>(type, length);
    if (step) unpack(bytes.subarray(at, end), step, array);
    else bytesOf(array).set(bytes.subarray(at, end));
    insist(allFinite(array), 'an array has a number that is not finite');
    at = end;
    return array;
  }

  function withArrays(value: unknown, depth: number): unknown {
    insist(value !== Infinity && value !== -Infinity, 'it has a number that is not finite');
    if (typeof value !== 'object' || value === null) return value;
    insist(depth < DEEPEST, `it nests more than ${DEEPEST} deep`);
    if ('$array' in value) return readArray(checked(arraySchema, value));
    const parts = value as Record<string | number, unknown>;
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value))
      parts[key] = withArrays(parts[key], depth + 1);
    return value;
  }

  // The copy is for browsers, which decode no shared memory.
  const json = new TextDecoder('utf-8', { fatal: true }).decode(text.slice());
  const header = withArrays(JSON.parse(json), 0);
  insist(at === bytes.length, 'it has bytes that belong to no array');
  return header;
}

/** The checked contents of a model file, in today's format. The layout is checked by whoever reads data with it. */
export function parseFile(
  file: Uint8Array | ArrayBuffer,
  options: DeserializeOptions,
): { data: ModelData; layout: unknown; plugins: readonly Plugin[] } {
  const plugins = pluginsIn(options);
  const bytes = file instanceof ArrayBuffer ? new Uint8Array(file) : file;
  const { version, headerLength } = readPreamble(bytes);
  try {
    const header = migrations
      .slice(version - 1)
      .reduce((older, migrate) => migrate(older), readHeader(bytes, headerLength));
    const { model, layout } = checked(headerSchema, header);
    return { data: kindsWith(plugins).parse(model) as ModelData, layout, plugins };
  } catch (cause) {
    if (cause instanceof SvmlabError && cause.code !== 'invalid-data' && cause.code !== 'invalid-option')
      throw cause;
    throw refuse(
      `The model file is not valid: ${faultIn(cause)}. If a later svmlab saved it, upgrade. If not, save it again.`,
      { cause },
    );
  }
}
