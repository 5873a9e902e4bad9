/** The files that commands read beside their training data, and those that they write. */
import { mkdtempSync, realpathSync, rmdirSync, statSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { SvmlabError } from '@svmlab/core';
import { load, read, type LoadedData, type LoadedModel, type ReadOptions } from '@svmlab/data-io';
import { pick } from '../options.js';
import type { ReadFlags } from './flags.js';
import { warn } from './terminal.js';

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

/** The flags that say how a file is written, as against which of its rows and columns to use. */
export const spellingOf = (flags: ReadFlags): ReadOptions => pick(flags, spellingFlags);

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

function look(path: string | undefined): Stats | undefined {
  try {
    return path === undefined ? undefined : statSync(path);
  } catch {
    return undefined;
  }
}

/** Finds out now, and not after a long fit, that a file cannot be written or would replace one of the inputs. */
export function checkWritable(path: string | undefined, inputs: readonly (string | undefined)[]): void {
  if (path === undefined) return;
  const refuse = (problem: string) =>
    new SvmlabError('invalid-file', `${path || '""'}: cannot write it: ${problem}. Give -o another path.`);
  const existing = look(path);
  if (path === '' || existing?.isDirectory() || /[/\\]$/.test(path))
    throw refuse('it is not the name of a file');
  if (existing && !existing.isFile()) return;
  if (existing && inputs.map(look).some((input) => input?.ino === existing.ino && input.dev === existing.dev))
    throw refuse('this command reads it');
  try {
    // A file is replaced by making another beside it, and only trying shows whether that is allowed.
    statSync(path, { throwIfNoEntry: false });
    rmdirSync(mkdtempSync(join(dirname(existing ? realpathSync(path) : path), '.svmlab-')));
  } catch (error) {
    const { code, errno, message } = error as NodeJS.ErrnoException;
    throw refuse(
      code === 'ENOENT' ? 'its folder is not there' : (getSystemErrorMap().get(errno!)?.[1] ?? message),
    );
  }
}
