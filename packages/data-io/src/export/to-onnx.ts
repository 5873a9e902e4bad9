/** The whole model as one graph: its inputs, their preparation, the scores, and what the scores mean. */
import type { Label } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { classPairs } from '@svmlab/model';
import { encoderTools, featureCount } from '@svmlab/model/encoding';
import { ONE_CLASS_LABELS, type ClassHead } from '@svmlab/model/forms';
import { classPlace } from './onnx-classes.js';
import { createGraph, type Graph, type Precision } from './onnx-graph.js';
import { labelOutputs } from './onnx-labels.js';
import { calibratedOutputs, fromLogOdds } from './onnx-probabilities.js';
import { encodeModel, type ElementType } from './onnx-proto.js';
import { ruled } from './onnx-rule.js';
import { scoresOf } from './onnx-scores.js';
import type { Parts } from './parts.js';

const ROWS = 'rows';
const OUTPUTS = ['prediction', 'scores', 'probabilities'];
const RULE_OUTPUTS = ['confidence', 'set', 'interval'];

/** An input has its column's name, unless ONNX would take that for an output's or for no name. */
function inputNames({ pipeline, rule, warnings }: Parts): string[] {
  const given = pipeline?.columns?.map(({ name }) => name) ?? [];
  const taken = new Set(['', ...OUTPUTS, ...(rule ? RULE_OUTPUTS : [])]);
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

/** ONNX has no null, so the place after the last class is "" among text, and NaN among other labels. */
function labelTable(g: Graph, classes: readonly Label[], { rule, refuse }: Parts) {
  const text = typeof classes[0] === 'string';
  if (rule?.abstain && classes.includes(''))
    throw refuse('it has the class "", which would stand for no answer', 'Rename that class');
  const labels = rule?.abstain ? [...classes, text ? '' : NaN] : classes;
  const made = (type: ElementType, values: ArrayBufferView | string[]) => ({
    type,
    table: g.constant(type, [labels.length], values),
  });
  if (text) return made('string', labels.map(String));
  if (labels.every((label) => typeof label === 'boolean'))
    return made('bool', Uint8Array.from(labels, Number));
  if (labels.every(Number.isSafeInteger)) return made('int64', BigInt64Array.from(labels, BigInt));
  return g.precision === 'float32' && classes.every((label) => Math.fround(+label) === +label)
    ? made('float32', Float32Array.from(labels, Number))
    : made('float64', Float64Array.from(labels, Number));
}

/** What each column of `scores` is. */
function scoreNames({ head, calibration }: Parts): string[] {
  if (!('classes' in head)) return ['score'];
  const { classes } = head;
  if (classes.length > 2 && ((calibration && !calibration.keepsLabels) || head.kind === 'one-vs-rest'))
    return classes.map(String);
  return classPairs(classes.length).map(([a, b]) => `${classes[b]} vs ${classes[a]}`);
}

/** This and the other `…Outputs` give the file's metadata. */
function regressionOutputs(g: Graph, { pipeline, rule }: Parts, x: string, raw: string) {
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
  g.output({ name: 'prediction', type: g.precision, shape: [ROWS] }, prediction);
  if (rule?.coverage) {
    const ends = g.op('Add', [
      g.unsqueeze(prediction, 1),
      g.reals([2], [-rule.coverage.cut, rule.coverage.cut]),
    ]);
    g.output({ name: 'interval', type: g.precision, shape: [ROWS, 2] }, ends);
  }
  return { task: 'regression' };
}

/** The scores, probabilities and places before any rule, and the head that those scores are for. */
function answersOf(g: Graph, { calibration, logistic }: Parts, head: ClassHead, raw: string) {
  const calibrated = calibration && calibratedOutputs(g, calibration, head, raw);
  if (calibrated && !calibration.keepsLabels)
    return { ...calibrated, head: { kind: 'one-vs-rest', classes: head.classes } as const };
  const probabilities = logistic ? fromLogOdds(g, head, raw) : calibrated?.probabilities;
  return { scores: raw, probabilities, place: classPlace(g, head, raw), head };
}

function classOutputs(g: Graph, parts: Parts, raw: string) {
  const { head, rule } = parts;
  const classes = 'classes' in head ? head.classes : ONE_CLASS_LABELS;
  const answers = 'classes' in head ? answersOf(g, parts, head, raw) : undefined;
  const decided = rule && answers && ruled(g, rule, answers.head, answers);
  const place = (decided ?? answers)?.place ?? classPlace(g, head, raw);
  const { type, table } = labelTable(g, classes, parts);
  const columns = scoreNames(parts);
  const output = (name: string, type: ElementType, value: string | undefined, ...widths: number[]) =>
    value && g.output({ name, type, shape: [ROWS, ...widths] }, value);
  output('prediction', type, g.op('Gather', [table, place]));
  output('scores', g.precision, answers?.scores ?? raw, columns.length);
  output('probabilities', g.precision, answers?.probabilities, classes.length);
  output('confidence', g.precision, decided?.confidence);
  output('set', 'bool', decided?.set, classes.length);
  return {
    task: 'classes' in head ? 'classification' : head.kind,
    classes: JSON.stringify(classes),
    scores: JSON.stringify(columns),
  };
}

export function toOnnx(parts: Parts, precision: Precision): Uint8Array {
  const { scorer, head } = parts;
  const names = inputNames(parts);
  let prefix = '/';
  while (names.some((name) => name.startsWith(prefix))) prefix += '/';
  const g = createGraph(precision, prefix);
  const x = featuresOf(g, parts, names);
  const raw = g.finite(scoresOf(g, x, scorer), 'A score overflows, as its row is too large for this model');

  if ('labels' in head) return encodeModel(g.proto, labelOutputs(g, head, raw, ROWS));
  return encodeModel(
    g.proto,
    head.kind === 'regression' ? regressionOutputs(g, parts, x, raw) : classOutputs(g, parts, raw),
  );
}
