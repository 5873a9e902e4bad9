/** The whole model as one graph: its inputs, their preparation, the scores, and what the scores mean. */
import type { Label } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { classPairs } from '@svmlab/model';
import { encoderTools, featureCount } from '@svmlab/model/encoding';
import { calibratedOutputs, classPlace } from './onnx-classes.js';
import { createGraph, type Graph, type Precision } from './onnx-graph.js';
import { labelOutputs } from './onnx-labels.js';
import { encodeModel, type ElementType } from './onnx-proto.js';
import { scoresOf } from './onnx-scores.js';
import type { Parts } from './parts.js';

const ROWS = 'rows';
const OUTPUTS = ['prediction', 'scores', 'probabilities'];

/** An input has its column's name, unless ONNX would take that for an output's or for no name. */
function inputNames({ pipeline, warnings }: Parts): string[] {
  const given = pipeline?.columns?.map(({ name }) => name) ?? [];
  const taken = new Set(['', ...OUTPUTS]);
  return given.map((column) => {
    let name = column;
    while (taken.has(name) || (name !== column && given.includes(name))) name += '_';
    if (name !== column)
      warnings.push(`The input for the column ${showValue(column)} is named ${showValue(name)}.`);
    taken.add(name);
    return name;
  });
}

function featuresOf(
  g: Graph,
  { pipeline, features, steps, refuse }: Parts,
  names: readonly string[],
): string {
  const lacking = (what: string) => refuse(`its ${what} has no toOnnx`, 'Keep it as an svmlab model');
  const encoded = pipeline?.columns?.flatMap((column, c) => {
    const value = encoderTools[column.type].toOnnx?.(column, g, names[c]);
    if (!value) throw lacking(`column ${showValue(column.name)}`);
    // A date that became no feature is an input all the same.
    return featureCount(column) > 0 ? value : [];
  });
  let x = encoded
    ? g.op('Concat', encoded, { axis: 1 })
    : g.input({ name: 'x', type: g.precision, shape: [ROWS, features] });
  x = g.finite(x, encoded ? 'A row has an infinite value' : 'A row has NaN or an infinite value');
  for (const { kind, saved } of steps) {
    if (!kind.toOnnx) throw lacking(`step ${showValue(kind.step)}`);
    x = kind.toOnnx(saved, g, x);
  }
  return x;
}

function labelTable(g: Graph, labels: readonly Label[]): { type: ElementType; table: string } {
  const made = (type: ElementType, values: ArrayBufferView | string[]) => ({
    type,
    table: g.constant(type, [labels.length], values),
  });
  if (typeof labels[0] === 'string') return made('string', labels.map(String));
  if (typeof labels[0] === 'boolean') return made('bool', Uint8Array.from(labels, Number));
  if (labels.every(Number.isSafeInteger)) return made('int64', BigInt64Array.from(labels, BigInt));
  return made('float64', Float64Array.from(labels, Number));
}

/** What each column of `scores` is. */
function scoreNames({ head, calibration }: Parts): string[] {
  if (!('classes' in head)) return ['score'];
  const { classes } = head;
  if (classes.length > 2 && ((calibration && !calibration.keepsLabels) || head.kind === 'one-vs-rest'))
    return classes.map(String);
  return classPairs(classes.length).map(([a, b]) => `${classes[b]} vs ${classes[a]}`);
}

export function toOnnx(parts: Parts, precision: Precision): Uint8Array {
  const { pipeline, scorer, head, calibration } = parts;
  const names = inputNames(parts);
  let prefix = '/';
  while (names.some((name) => name.startsWith(prefix))) prefix += '/';
  const g = createGraph(precision, prefix);
  const x = featuresOf(g, parts, names);
  const raw = g.finite(scoresOf(g, x, scorer), 'A score overflows, as its row is too large for this model');

  if ('labels' in head) return encodeModel(g.proto, labelOutputs(g, head, raw, ROWS));
  if (head.kind === 'regression') {
    const { centre = 0, scale = 1 } = pipeline?.targetScaling ?? {};
    let prediction = g.op('Add', [g.op('Mul', [g.sum(raw, 1), scale]), centre]);
    if (pipeline?.trend) {
      const time = g.op('Gather', [x, g.integers([pipeline.trend.feature], [])], { axis: 1 });
      prediction = g.op('Add', [prediction, g.op('Mul', [time, pipeline.trend.slope])]);
    }
    if (pipeline?.targetTail) {
      const size = g.op('Sub', [g.op('Exp', [g.op('Abs', [prediction])]), 1]);
      const distance = g.op('Mul', [
        g.op('Mul', [g.op('Sign', [prediction]), size]),
        pipeline.targetTail.scale,
      ]);
      prediction = g.op('Add', [distance, pipeline.targetTail.centre]);
    }
    g.output({ name: 'prediction', type: precision, shape: [ROWS] }, prediction);
    return encodeModel(g.proto, { task: 'regression' });
  }
  const classes = 'classes' in head ? head.classes : [-1, 1];
  const calibrated =
    calibration && 'classes' in head ? calibratedOutputs(g, calibration, head, raw) : undefined;
  const probabilities = calibrated?.probabilities;
  const { scores, place } =
    calibrated && !calibration?.keepsLabels ? calibrated : { scores: raw, place: classPlace(g, head, raw) };
  const { type, table } = labelTable(g, classes);
  const columns = scoreNames(parts);
  g.output({ name: 'prediction', type, shape: [ROWS] }, g.op('Gather', [table, place]));
  g.output({ name: 'scores', type: precision, shape: [ROWS, columns.length] }, scores);
  if (probabilities)
    g.output({ name: 'probabilities', type: precision, shape: [ROWS, classes.length] }, probabilities);
  return encodeModel(g.proto, {
    task: 'classes' in head ? 'classification' : head.kind,
    classes: JSON.stringify(classes),
    scores: JSON.stringify(columns),
  });
}
