/** What a data file or a model holds, as plain data. */
import { isTable, toTargets, type AnyModel, type Label, type Model } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import { extent, labelCounts } from '@svmlab/core/tallies';
import { load, read, type ReadOptions, type Source } from '@svmlab/data-io';
import { describeModel, type ModelSummary } from '@svmlab/model/forms';
import { isModelFile } from '#machine';
import { toRows, type Rows, type TargetKeys } from './data.js';
import { distributionOf, type Distribution } from './distributions.js';
import { badOption, type TrainingData } from './options.js';
import { chooseTask, goalOf } from './task.js';

export interface DataSummary extends Partial<Source> {
  readonly kind: 'data';
  readonly rows: number;
  readonly features: number;
  /** Of a matrix: the share of its cells that are not 0, and the least and greatest of them all. */
  readonly values?: { readonly density: number; readonly least: number; readonly greatest: number };
  /** If the task is to classify: the rows of each class or label, commonest first. */
  readonly classes?: readonly { readonly label: Label; readonly rows: number }[];
  /** If it is to regress: the range of the target. */
  readonly range?: { readonly least: number; readonly mean: number; readonly greatest: number };
  /** Of a table: the shape of each feature. */
  readonly distributions?: readonly Distribution[];
}

function describeTarget(data: Rows): Partial<DataSummary> {
  if (!data.y) return {};
  const choice = chooseTask(data, {});
  const task = goalOf(choice);
  const taskReason = choice.reason;
  if (task === 'regression') {
    const y = toTargets(data);
    const [least, greatest] = extent(y);
    return { task: 'regression', taskReason, range: { least, mean: sum(y) / y.length, greatest } };
  }

  const classes = Array.from(labelCounts(data.y), ([label, rows]) => ({ label, rows })).sort(
    (a, b) => b.rows - a.rows,
  );
  return { task: task as Source['task'], taskReason, classes };
}

function describeData(data: Rows): DataSummary {
  const { x, source } = data;
  const summary = { kind: 'data', ...source, rows: x.rows, ...describeTarget(data) } as const;
  if (isTable(x))
    return { ...summary, features: x.columns.length, distributions: x.columns.map(distributionOf) };
  const [least, greatest] = extent(x.values);
  let nonZero = 0;
  for (let k = 0; k < x.values.length; k++) if (x.values[k] !== 0) nonZero++;
  const density = nonZero / (x.rows * x.columns || 1);
  const withZeros =
    density < 1 ? { least: Math.min(0, least), greatest: Math.max(0, greatest) } : { least, greatest };
  return { ...summary, features: x.columns, values: { density, ...withZeros } };
}

/** Describes a data file with all that was inferred from it, a data set, a model, or a model file. */
export function inspect(subject: AnyModel): Promise<ModelSummary>;
export function inspect(subject: TrainingData, options?: TargetKeys): Promise<DataSummary>;
export function inspect(subject: string | URL, options?: ReadOptions): Promise<DataSummary | ModelSummary>;
export async function inspect(
  subject: string | URL | TrainingData | AnyModel,
  options: ReadOptions = {},
): Promise<DataSummary | ModelSummary> {
  const isPath = typeof subject === 'string' || subject instanceof URL;
  if (isPath && !(await isModelFile(subject))) return describeData(await read(subject, options));
  const isModel = isPath || typeof (subject as Model | null)?.predict === 'function';
  const stray = Object.entries(options).find(
    ([name, value]) =>
      value !== undefined && (isModel || !['target', 'targets', 'labelSeparator'].includes(name)),
  );
  if (stray)
    throw badOption(`The option ${stray[0]} is for reading a data file, and this is not one. Leave it out.`);
  if (isModel) return describeModel(isPath ? await load(subject) : (subject as Model));
  return describeData((await toRows(subject as TrainingData, options)).rows);
}
