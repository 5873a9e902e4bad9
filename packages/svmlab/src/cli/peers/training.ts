/** What svm-train and liblinear-train share: the file, its classes, and the running of many fits. */
import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import { rules, SvmlabError, type FitReport, type Run, type SparseMatrix } from '@svmlab/core';
import { read } from '@svmlab/data-io';
import { checkWritable } from '../check-writable.js';
import { onProgress, warn, warnOfNew } from '../terminal.js';
import type { Arguments } from './arguments.js';

export interface TrainingFile {
  readonly path: string;
  readonly x: SparseMatrix;
  readonly y: Float64Array;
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
function wholeLabels(path: string, y: Float64Array): Float64Array {
  const refuse = (problem: string) =>
    new SvmlabError('invalid-data', `${path}: ${problem}. For a quantity, choose a regression with -s.`);
  const large = y.find((label) => Math.abs(label) >= 2 ** 31);
  if (large !== undefined) throw refuse(`the label ${large} is too large for a class`);
  const whole = y.map((label) => Math.trunc(label) + 0);
  if (new Set(whole).size > MOST_CLASSES) throw refuse(`it has more than ${MOST_CLASSES} classes`);
  const cut = y.find((label) => !Number.isInteger(label));
  if (cut !== undefined)
    warn([
      `${path}: a class is a whole number, so the label ${cut} counts as ${Math.trunc(cut) + 0}. For a quantity, choose a regression with -s.`,
    ]);
  return whole;
}

/** `y` has what the model learns, and `given` the labels as the file has them. */
export async function readTraining(
  path: string,
  classifies: boolean,
): Promise<TrainingFile & { given: Float64Array }> {
  const { x, y, source } = await read(path, { format: 'libsvm' });
  const given = y as Float64Array;
  return {
    path,
    x: x as SparseMatrix,
    y: classifies ? wholeLabels(path, given) : given,
    given,
    firstIndex: source.layout.firstIndex!,
  };
}

/** Each class's rows. The classes come in the order of their first rows, except that +1 comes before −1 if there are just those. */
export function groupClasses(y: Float64Array, rows: Int32Array): Map<number, number[]> {
  const groups = new Map<number, number[]>();
  for (const i of rows) (groups.get(y[i]) ?? groups.set(y[i], []).get(y[i])!).push(i);
  if (groups.size !== 2 || !groups.has(1) || !groups.has(-1)) return groups;
  return new Map([1, -1].map((label) => [label, groups.get(label)!]));
}

export function checkClasses({ path, y }: TrainingFile, weights: ReadonlyMap<number, number>): void {
  const labels = new Set(y);
  if (labels.size === 1) warn([`${path} has only the class ${y[0]}, so the model always gives that.`]);
  const absent = [...weights.keys()].filter((label) => !labels.has(label));
  warn(absent.map((label) => `-w${label} is for a class that ${path} does not have.`));
}

/** Runs the work for each item, starting them in order, as many at once as there are threads. */
export async function inLanes<Item, Result>(
  items: readonly Item[],
  run: Run,
  work: (item: Item, run: Run) => Promise<Result>,
): Promise<Result[]> {
  const results = new Array<Result>(items.length);
  // One fit draws its own bar. Several at once would fight over it.
  const own = items.length === 1 ? run : { ...run, onProgress: undefined };
  let [started, done] = [0, 0];
  async function lane(): Promise<void> {
    try {
      for (let k; (k = started++) < items.length;) {
        results[k] = await work(items[k], own);
        run.onProgress?.({ phase: 'solving', fraction: ++done / items.length, seconds: process.uptime() });
      }
    } finally {
      started = items.length;
    }
  }
  const lanes = Math.min(items.length, run.threads ?? availableParallelism());
  await Promise.all(Array.from({ length: lanes }, lane));
  return results;
}

/** Warnings in the words of these commands, which have no --scale. */
export const warnAsPeer = (warnings: readonly string[]) =>
  warnOfNew(
    warnings.map((warning) => warning.replace('Standardise the columns (--scale standard)', 'Use svm-scale')),
  );

/** A quiet command still says that a fit fell short. */
export function reportWarnings({ stop, warnings }: FitReport, quiet: boolean): void {
  if (!quiet || stop !== 'converged') warnAsPeer(warnings);
}

export function toRun(flags: Run, quiet: boolean): Run {
  if (quiet) return flags;
  return {
    ...flags,
    onProgress: (progress) => (progress.warning ? warnAsPeer([progress.warning]) : onProgress(progress)),
  };
}
