import type { SparseMatrix } from '@svmlab/core';
import { checkSize } from '@svmlab/core/checks';
import { atPlace, noRows } from '../errors.js';
import type { Input } from '../input.js';
import type { Settings } from '../options.js';
import type { LoadedData, Source } from '../source.js';
import { createSpool } from '../spool.js';
import { planColumns, toColumns, type ColumnPlan } from './columns.js';
import { collectLabelLists } from './label-lists.js';
import { parseLibsvm, type Parsed } from './parser.js';

export function suggestTask(fractional: boolean): Pick<Source, 'task' | 'taskReason'> {
  return fractional
    ? { task: 'regression', taskReason: 'a label is fractional' }
    : { task: 'classification', taskReason: 'every label is a whole number' };
}

export function describeLibsvm(path: string, parsed: Parsed, plan: ColumnPlan): Source {
  return {
    name: path,
    format: 'libsvm',
    rows: parsed.totalRows,
    features: plan.columns,
    ...(parsed.labelled && suggestTask(parsed.fractional)),
    warnings: plan.warnings,
    layout: { firstIndex: plan.firstIndex, features: plan.columns },
  };
}

export async function readLibsvm(input: Input, settings: Settings): Promise<LoadedData<SparseMatrix>> {
  const { path } = input;
  const { rows = Infinity, like, precomputed } = settings;
  const lists = collectLabelLists(path, settings);
  const labels = createSpool<Float64Array>(Float64Array);
  const values = createSpool<Float64Array>(Float64Array);
  const offsets = createSpool<Int32Array>(Int32Array);
  const indices = createSpool<Int32Array>(Int32Array);
  offsets.append(Int32Array.of(0), 1);
  let total = 0;
  let parsed: Parsed | undefined;
  for await (parsed of parseLibsvm(input, rows, !like || lists.expected, lists.take)) {
    const { count } = parsed;
    try {
      checkSize('rows', parsed.totalRows);
      checkSize('values', total + count);
    } catch (error) {
      throw atPlace(`${path} line ${parsed.line}`, error);
    }
    for (let i = 0; i < parsed.rows; i++) parsed.ends[i] += total;
    total += count;
    const share = Math.min(1, Math.max(parsed.bytes / input.size, parsed.totalRows / rows));
    labels.append(parsed.labels.subarray(0, parsed.rows), share);
    offsets.append(parsed.ends.subarray(0, parsed.rows), share);
    indices.append(parsed.indices.subarray(0, count), share);
    values.append(parsed.values.subarray(0, count), share);
  }
  if (!parsed) throw noRows(path);
  const plan = planColumns(path, parsed, like ?? (precomputed && parsed.usesZero ? { firstIndex: 0 } : {}));
  const x = toColumns(
    { values: values.finish(), indices: indices.finish(), offsets: offsets.finish() },
    plan,
  );
  const source = describeLibsvm(path, parsed, plan);
  if (!parsed.labelled) return { x, source };
  const y = labels.finish();
  const sets = lists.finish(y);
  if (!sets) return { x, y, source };
  if (sets.every(({ length }) => length === 0))
    return { x, source: describeLibsvm(path, { ...parsed, labelled: false }, plan) };
  const layout = { ...source.layout, target: { name: 'labels', type: 'labels' } } as const;
  return {
    x,
    y: sets as never,
    source: { ...source, task: 'multilabel', taskReason: 'the rows have lists of labels', layout },
  };
}
