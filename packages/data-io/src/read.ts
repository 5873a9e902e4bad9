import { statSync } from 'node:fs';
import { checkOptions, SvmlabError, type Label, type Matrix, type Table } from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { readOptions } from './contracts/specs.js';
import { badFile } from './errors.js';
import { detectFormat } from './format.js';
import { readIdx } from './idx.js';
import { withInput, type Input } from './input.js';
import { layoutOf } from './layout.js';
import { readLibsvm } from './libsvm/read.js';
import { toPath, type ReadOptions, type Settings } from './options.js';
import type { Format, LoadedData } from './source.js';

/** Loaded on first use, so that a LIBSVM file pays for none of them. */
const tableReaders = {
  csv: async () => (await import('./csv/read.js')).readCsv,
  arff: async () => (await import('./table/arff.js')).readArff,
  json: async () => (await import('./table/json.js')).readJson,
  jsonl: async () => (await import('./table/json.js')).readJsonLines,
  parquet: async () => (await import('./parquet/read.js')).readParquet,
  xlsx: async () => (await import('./xlsx/read.js')).readXlsx,
};

const matrixReaders = {
  libsvm: async () => readLibsvm,
  idx: async () => readIdx,
  npy: async () => (await import('./numpy/read.js')).readNpy,
  npz: async () => (await import('./numpy/read.js')).readNpz,
};

const holdsMatrix = (format: Format): format is keyof typeof matrixReaders => format in matrixReaders;

type Opened = Pick<Input, 'path' | 'archive' | 'isMember'>;

/** What an option is for, if it means nothing for this file. */
function otherUse(option: string, format: Format, input: Opened): string | undefined {
  if (['rows', 'like', 'format', 'signal', 'precomputed', 'labels'].includes(option)) return undefined;
  if (option === 'sheet') return input.archive || input.isMember ? undefined : 'workbooks and archives';
  if (option === 'labelSeparator' && format === 'libsvm') return undefined;
  if (['separator', 'header', 'skip'].includes(option))
    return format === 'csv' || (format === 'xlsx' && option !== 'separator') ? undefined : 'CSV';
  return holdsMatrix(format) && !(option === 'target' && format === 'npz') ? 'tables' : undefined;
}

/** An option that would change nothing is more likely a mistake about the file. */
function checkApplies(input: Opened, format: Format, settings: Settings): void {
  const { path } = input;
  const isMatrix = holdsMatrix(format);
  for (const [name, value] of Object.entries(settings)) {
    const idle =
      value === undefined ||
      (name === 'target' && value === false) ||
      (Array.isArray(value) && value.length === 0);
    const use = idle ? undefined : otherUse(name, format, input);
    if (!use) continue;
    const orCsv = format === 'libsvm' && name !== 'sheet' ? `, or use ${named('format', 'csv')}` : '';
    throw new SvmlabError(
      'invalid-option',
      `${path} is in the ${format} format, and the option ${named(name)} is for ${use}. Leave it out${orCsv}.`,
    );
  }
  const { like } = settings;
  if (isMatrix && like?.columns)
    throw badFile(
      path,
      `it is in the ${format} format, but the training data was a table. Give a table with the same columns.`,
    );
}

async function readAs(format: Format, input: Input, settings: Settings): Promise<LoadedData> {
  checkApplies(input, format, settings);
  if (holdsMatrix(format)) {
    const { like, precomputed = like?.precomputed } = settings;
    let loaded: LoadedData = await (
      await matrixReaders[format]()
    )(input, {
      ...settings,
      precomputed,
    });
    if (precomputed) loaded = (await import('./libsvm/precomputed.js')).withoutSerials(loaded, !like);
    const { y, ...data } = loaded;
    return y && settings.target !== false ? { ...data, y } : data;
  }
  const [readTable, { toData }] = await Promise.all([tableReaders[format](), import('./table/to-data.js')]);
  return toData(await readTable(input, settings), settings);
}

async function readFolder(path: string, settings: Settings): Promise<LoadedData> {
  checkApplies({ path }, 'parquet', settings);
  const parts = await (await import('./parquet/folder.js')).findParts(path);
  if (parts.length === 0) return (await import('./table/class-folders.js')).readClassFolders(path, settings);
  const [{ readParquetFolder }, { toData }] = await Promise.all([
    import('./parquet/read.js'),
    import('./table/to-data.js'),
  ]);
  return toData(await readParquetFolder(path, parts, settings), settings);
}

/** Whatever else is wrong with the path shows when it is opened. */
function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** Reads a data file whose rows have several labels each. */
export function read(
  file: string | URL,
  options: ReadOptions & ({ targets: object } | { labelSeparator: string }),
): Promise<LoadedData<Matrix | Table, string[]>>;
/**
 * Reads a data file of any supported format, plain or packed, a folder of Parquet files, or a folder of texts for each class.
 * `source` says what was found and inferred. `Answer` is your word for the type of its labels, and is not checked.
 */
export function read<Answer = Label>(
  file: string | URL,
  options?: ReadOptions,
): Promise<LoadedData<Matrix | Table, NoInfer<Answer>>>;
export async function read(
  file: string | URL,
  options: ReadOptions = {},
): Promise<LoadedData<Matrix | Table, unknown>> {
  const path = toPath(file);
  const given = checkOptions('read', options, readOptions);
  const { labels, target, format, signal, sheet } = given;
  if (labels !== undefined && (typeof target === 'string' || given.targets))
    throw new SvmlabError(
      'invalid-option',
      `Both ${named('labels')} and ${named(given.targets ? 'targets' : 'target')} give the answers. Choose one.`,
    );
  const settings = { ...given, like: await layoutOf(given.like), ...(labels && { target: false as const }) };
  const data =
    isFolder(path) && (format ?? 'parquet') === 'parquet'
      ? await readFolder(path, settings)
      : await withInput(
          path,
          signal,
          (input) =>
            readAs(
              format ?? detectFormat(input),
              input,
              labels ? { ...settings, labelSeparator: undefined } : settings,
            ),
          sheet,
        );
  if (labels === undefined || target === false) return data;
  return (await import('./labels.js')).addLabels(data, toPath(labels), settings);
}
