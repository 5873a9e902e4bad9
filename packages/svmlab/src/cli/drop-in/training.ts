/** What svm-train and liblinear-train share: the file, its classes, and the wording of warnings. */
import { basename } from 'node:path';
import { rules, SvmlabError, type Run, type SparseMatrix } from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { read } from '@svmlab/data-io';
import { checkWritable } from '../check-writable.js';
import { onProgress, warn, warnOfNew } from '../terminal.js';
import type { Arguments } from './arguments.js';

export interface TrainingFile {
  readonly path: string;
  readonly x: SparseMatrix;
  /** What the model learns. */
  readonly y: Float64Array;
  /** The labels as the file has them. */
  readonly given: Float64Array;
  /** The index that is the first column of x. */
  readonly firstIndex: 0 | 1;
}

const MOST_CLASSES = 1000;

/** Where the model goes. By default it is in the current folder, under the data's name. */
export function modelPath({ files: [data, model = `${basename(data)}.model`] }: Arguments): string {
  checkWritable(model, [data]);
  return model;
}

export const foldCount = (args: Arguments, fallback = 0) => args.number('v', fallback, rules.whole(2));

/** The peers cast a class's label to an int. */
function toClasses(path: string, y: Float64Array, weights: ReadonlyMap<number, number>): Float64Array {
  const refuse = (problem: string) =>
    new SvmlabError('invalid-data', `${path}: ${problem}. For a quantity, choose a regression with -s.`);
  const large = y.find((label) => Math.abs(label) >= 2 ** 31);
  if (large !== undefined) throw refuse(`the label ${large} is too large for a class`);
  const whole = y.map((label) => Math.trunc(label) + 0);
  const classes = new Set(whole);
  if (classes.size > MOST_CLASSES) throw refuse(`it has more than ${MOST_CLASSES} classes`);
  const cut = y.find((label) => !Number.isInteger(label));
  if (cut !== undefined)
    warn([
      `${path}: a class is a whole number, so the label ${cut} counts as ${Math.trunc(cut) + 0}. For a quantity, choose a regression with -s.`,
    ]);
  if (classes.size === 1) warn([`${path} has only the class ${whole[0]}, so the model always gives that.`]);
  const absent = [...weights.keys()].filter((label) => !classes.has(label));
  warn(absent.map((label) => `-w${label} is for a class that ${path} does not have.`));
  return whole;
}

/** `weights` are a classifier's. Without them the labels are taken as they are. */
export async function readTraining(
  path: string,
  weights?: ReadonlyMap<number, number>,
): Promise<TrainingFile> {
  const data = await read(path, { format: 'libsvm' });
  const given = data.y as Float64Array;
  const y = weights ? toClasses(path, given, weights) : given;
  return { path, x: data.x as SparseMatrix, y, given, firstIndex: data.source.layout.firstIndex! };
}

/** Each class's rows. The classes come in the order of their first rows, except that +1 comes before −1 if there are just those. */
export function groupClasses(y: Float64Array, rows: Int32Array): Map<number, number[]> {
  const groups = new Map<number, number[]>();
  for (const i of rows) (groups.get(y[i]) ?? groups.set(y[i], []).get(y[i])!).push(i);
  if (groups.size !== 2 || !groups.has(1) || !groups.has(-1)) return groups;
  return new Map([1, -1].map((label) => [label, groups.get(label)!]));
}

/** Warnings in the words of these commands, which have no --scale. */
export const warnAsPeer = (warnings: readonly string[]) =>
  warnOfNew(
    warnings.map((warning) =>
      warning.replace(`Standardise the columns (${named('scale', 'standard')})`, 'Use svm-scale'),
    ),
  );

/** A quiet command has no bar. */
export const toRun = (flags: Run, quiet: boolean, onWarning?: typeof warnAsPeer): Run =>
  quiet
    ? flags
    : {
        ...flags,
        onProgress: (progress) => (progress.warning ? onWarning?.([progress.warning]) : onProgress(progress)),
      };
