/** Lets a wrapper hold any `Model`: one of the library's, or an object that a user's learner made by hand. */
import {
  isTable,
  subset,
  SvmlabError,
  toMatrix,
  type AnyModel,
  type Features,
  type MatrixInput,
} from '@svmlab/core';
import { range } from '@svmlab/core/numerics';
import { labelsFrom, type Head, type ModelData, type Plugin, type SvmModel } from '@svmlab/model';
import { headOf } from '@svmlab/model/forms';

export const isSvmModel = (model: AnyModel): model is SvmModel => 'plugins' in model;

/** Rows `from` up to `to`, in the form that they came in. */
export function sliceRows(x: Features, from: number, to: number): Features {
  if (Array.isArray(x)) return x.slice(from, to);
  const rows = isTable(x) ? x : toMatrix(x as MatrixInput);
  const count = Math.max(0, Math.min(to, rows.rows) - from);
  return subset(
    { x: rows },
    range(count).map((r) => from + r),
  ).x;
}

/** A hand-made model does not say what its scores mean. Their number and its labels for the rows x show it. */
export function findHead(model: AnyModel, x: Features): Head {
  if (isSvmModel(model)) return headOf(model);
  const { task, classes } = model;
  if (task === 'multilabel') return { kind: task, labels: classes };
  if (task !== 'classification') return { kind: task };
  const k = classes.length;
  const rows = sliceRows(x, 0, 256);
  const scores = model.decision(rows);
  const labels = model.predict(rows);
  const heads: Head[] = [];
  if (scores.columns === (k * (k - 1)) / 2) heads.push({ kind: 'one-vs-one', classes });
  if (scores.columns === k && k > 2) heads.push({ kind: 'one-vs-rest', classes });
  const agreement = (head: Head) => labelsFrom(head, scores).filter((label, i) => label === labels[i]).length;
  if (heads.length > 0) return heads.sort((a, b) => agreement(b) - agreement(a))[0];
  throw new SvmlabError(
    'unavailable',
    `The model gives ${scores.columns} scores a row for ${k} classes. Give one for each pair of classes, or for each of three or more.`,
  );
}

/** The data to put inside a wrapper's, and the plugins that bring it to life. */
export function embed(model: AnyModel, x: Features): { data: { kind: string }; plugins: readonly Plugin[] } {
  if (isSvmModel(model)) return model;
  const head = findHead(model, x);
  const given = model.data as Partial<ModelData> | undefined;
  // Data with a kind of its own is saved as it is, so that the plugin for that kind can open the file.
  const data = typeof given?.kind === 'string' ? (given as ModelData) : { kind: 'hand-made', data: given };
  const plugin: Plugin = {
    kind: data.kind,
    parse: () => data,
    head: () => head,
    decision: (_, rows) => model.decision(rows),
    decisionBatch: (_, rows, { threads, engine }) => model.decisionBatch(rows, { threads, engine }),
  };
  return { data, plugins: [plugin] };
}
