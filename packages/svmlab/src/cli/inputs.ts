/** The data files and models that commands read. */
import { SvmlabError } from '@svmlab/core';
import { load, read, type LoadedData, type LoadedModel, type ReadOptions } from '@svmlab/data-io';
import { pick } from '../options.js';
import type { FitFlags, ReadFlags } from './flags.js';
import { warn } from './terminal.js';

/** The flags that say how a file is written, as against which of its rows and columns to use. */
const spellingFlags = {
  format: true,
  separator: true,
  header: true,
  skip: true,
  encoding: true,
  decimal: true,
  dateOrder: true,
  missing: true,
  numeric: true,
  labelSuffix: true,
};

export const readOptionsOf = (flags: ReadFlags): ReadOptions =>
  pick(flags, { ...spellingFlags, rows: true, target: true, drop: true, categorical: true });

export async function readAndWarn(file: string, options: ReadOptions): Promise<LoadedData> {
  const data = await read(file, options);
  warn(data.source.warnings);
  return data;
}

export function needAnswers(file: string, { y }: LoadedData): void {
  if (y) return;
  throw new SvmlabError(
    'invalid-file',
    `${file}: it has no answers to score against. Give a file with the target, or use svmlab predict.`,
  );
}

/** A saved model, and a file read as its training data was. */
export async function readForModel(
  modelFile: string,
  file: string,
  options: ReadOptions,
): Promise<{ model: LoadedModel; data: LoadedData }> {
  const model = await load(modelFile);
  return { model, data: await readAndWarn(file, { ...options, like: model }) };
}

/** A test or validation file, with the training data's columns. */
export async function readTest(
  file: string,
  like: Pick<LoadedData, 'source'>,
  flags: ReadFlags & Pick<FitFlags, 'task'>,
): Promise<LoadedData> {
  const test = await readAndWarn(file, { ...pick(flags, spellingFlags), like });
  if (flags.task !== 'one-class') needAnswers(file, test);
  return test;
}
