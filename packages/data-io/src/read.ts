import { checkOptions, SvmlabError } from '@svmlab/core';
import { badFile } from './errors.js';
import { detectFormat } from './format.js';
import { readIdx } from './idx.js';
import { withInput } from './input.js';
import { readLibsvm } from './libsvm/read.js';
import { layoutOf, readRules, toPath, type ReadOptions } from './options.js';
import type { LoadedData } from './source.js';

/** The options that mean something for a file with no named columns. */
const matrixOptions = ['rows', 'like', 'format', 'signal'];

/** Reads a data file of any supported format, plain or gzipped. `source` says what was found and inferred. */
export async function read(file: string | URL, options: ReadOptions = {}): Promise<LoadedData> {
  const path = toPath(file);
  const given = checkOptions('read', options, readRules);
  const settings = { ...given, like: layoutOf(given.like) };
  return withInput(path, given.signal, async (input) => {
    const format = given.format ?? detectFormat(input);
    if (format !== 'libsvm' && format !== 'idx') throw badFile(path, `${format} is not read yet.`);
    const kind = format === 'idx' ? 'IDX' : 'LIBSVM text';
    if (settings.like?.columns)
      throw badFile(
        path,
        `it is ${kind}, but the training data was a table. Give a table with the same columns.`,
      );
    const stray = Object.entries(given).find(
      ([name, value]) => !matrixOptions.includes(name) && !(Array.isArray(value) && value.length === 0),
    );
    if (stray) {
      throw new SvmlabError(
        'invalid-option',
        `${path} is ${kind}, and the option ${stray[0]} is for tables. Leave it out, or use --format csv.`,
      );
    }
    return format === 'idx' ? readIdx(input, settings) : readLibsvm(input, settings);
  });
}
