/** The helpers that divide a data set, for every form of data that `train` takes. */
import {
  checkOptions,
  rules,
  SvmlabError,
  type DataFrame,
  type Dataset,
  type Features,
  type Table,
} from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import type { LoadedData } from '@svmlab/data-io';
import { readRows } from '@svmlab/data-io/rows';
import { columnOptions } from '@svmlab/data-io/specs';
import * as workflow from '@svmlab/workflow';
import type { DrawOptions, Fold, FoldOptions, Part, SplitOptions } from '@svmlab/workflow';
import { hasNamedCells, refuseTarget, type TargetKeys } from './data.js';
import type { TrainingData } from './options.js';
import type { AnswerIn, Checked } from './typing.js';

type AnyDataset = Exclude<TrainingData, NamedRows>;
type NamedRows = readonly object[] | DataFrame;

interface Targeted extends TargetKeys {
  /** For row objects or a table: the column that holds the answers, or false if none does. Default: the last. */
  readonly target?: string | false;
}

type SampleOptions = DrawOptions & { readonly rows: number };

/** The data as a data set, and the options without `target`. */
function withDataset<Options>(
  owner: string,
  data: TrainingData,
  options: (Options & Targeted) | undefined,
): [Dataset<Features>, Options] {
  const { target, targets, labelSeparator, ...others } = Object(options) as Targeted;
  const keys = { target, targets, labelSeparator };
  const rest = ((target ?? targets ?? labelSeparator) === undefined ? options : others) as Options;
  if (target !== false) checkOptions(owner, { target }, { target: rules.text });
  checkOptions(owner, { targets, labelSeparator }, columnOptions);
  if (hasNamedCells(data)) return [readRows(data, keys), rest];
  refuseTarget(keys, data);
  return [data as Dataset<Features>, rest];
}

/** Rows to train on, and rows held out. Both keep the order that they had. */
export function split<Data extends AnyDataset>(
  data: Data,
  options?: SplitOptions,
): [seen: Part<Data>, unseen: Part<Data>];
/** Reads row objects or a table as `train` does, and gives rows to train on and rows held out. */
export function split<Data extends NamedRows, const Given extends SplitOptions & Targeted = SplitOptions>(
  data: Data,
  options?: Checked<Given, SplitOptions & Targeted, Data>,
): [seen: LoadedData<Table, AnswerIn<Data, Given>>, unseen: LoadedData<Table, AnswerIn<Data, Given>>];
export function split(data: TrainingData, options?: SplitOptions & Targeted): Dataset<Features, unknown>[] {
  return workflow.split(...withDataset<SplitOptions>('split', data, options));
}

/** A seeded, stratified sample, in the rows' own order. All the rows, if there are no more than were asked for. */
export function sample<Data extends AnyDataset>(data: Data, options: SampleOptions): Part<Data>;
/** Reads row objects or a table as `train` does, and gives a seeded, stratified sample. */
export function sample<Data extends NamedRows, const Given extends SampleOptions & Targeted>(
  data: Data,
  options: Checked<Given, SampleOptions & Targeted, Data>,
): LoadedData<Table, AnswerIn<Data, Given>>;
export function sample(data: TrainingData, options: SampleOptions & Targeted): Dataset<Features, unknown> {
  return workflow.sample(...withDataset<SampleOptions>('sample', data, options));
}

/** The folds that `crossValidate` and `search` use with the same options and seed, if `stratify` is true for classes. */
export function makeFolds(data: TrainingData, options?: FoldOptions & DrawOptions & Targeted): Fold[] {
  const [rows, rest] = withDataset<FoldOptions & DrawOptions>('makeFolds', data, options);
  if (hasNamedCells(data) && (rows as LoadedData).source.droppedRows)
    throw new SvmlabError(
      'invalid-data',
      `makeFolds: some rows have no ${showValue((rows as LoadedData).target)}, and folds list rows by their places. Filter those rows out first.`,
    );
  return workflow.makeFolds(rows, rest);
}
