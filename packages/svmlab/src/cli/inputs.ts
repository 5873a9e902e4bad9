/** The data files and models that commands read. */
import { SvmlabError } from '@svmlab/core';
import { load, read, type LoadedData, type LoadedModel, type ReadOptions } from '@svmlab/data-io';
import { columnOptions, labelOptions, spellingOptions } from '@svmlab/data-io/specs';
import { pick } from '../options.js';
import type { FitFlags, ReadFlags } from './flags.js';
import { warn } from './terminal.js';

export const readOptionsOf = (flags: ReadFlags): ReadOptions =>
  pick(flags, { ...spellingOptions, rows: true, ...columnOptions, ...labelOptions });

export async function readAndWarn(file: string, options: ReadOptions): Promise<LoadedData> {
  const data = await read(file, options);
  warn(data.source.warnings);
  return data;
}

export function needAnswers(file: string, { y }: LoadedData, flag = '--labels'): void {
  if (y) return;
  throw new SvmlabError(
    'invalid-file',
    `${file}: it has no answers to score against. Give a file with the target, or name a file of answers with ${flag}, or use svmlab predict.`,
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
  labels?: string,
): Promise<LoadedData> {
  const test = await readAndWarn(file, { ...pick(flags, spellingOptions), like, labels });
  if (flags.task !== 'one-class') needAnswers(file, test, '--test-labels');
  return test;
}
