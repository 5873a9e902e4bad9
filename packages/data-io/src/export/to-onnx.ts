/** The whole model as one graph: its inputs, their preparation, the scores, and what the scores mean. */
import type { Label } from '@svmlab/core';
import { showValue } from '@svmlab/core/internal';
import { classPairs, type PipelineColumn } from '@svmlab/model';
import { featureCount } from '@svmlab/model/internal';
import { calibratedOutputs, classPlace } from './onnx-classes.js';
import { createGraph, type Graph, type Precision } from './onnx-graph.js';
import { encodeModel, type ElementType } from './onnx-proto.js';
import { scoresOf } from './onnx-scores.js';
import type { Parts, Scorer } from './parts.js';

const ROWS = 'rows';
const OUTPUTS = ['prediction', 'scores', 'probabilities'];

function widthOf(scorer: Scorer): number {
  if (scorer.kind === 'linear') return scorer.features;
  return (scorer.kind === 'routed' ? scorer.router : scorer).vectors.columns;
}

/** One column's features, [rows, featureCount]. */
function encodeColumn(g: Graph, column: PipelineColumn, name: string): string {
  if (column.type !== 'categorical') {
    const about = `${column.type === 'date' ? 'Days since 1970-01-01 UTC' : 'A number'}; NaN if missing`;
    const value = g.input({ name, type: g.precision, shape: [ROWS], about });
    return g.unsqueeze(g.op('Where', [g.op('IsNaN', [value]), column.fill, value]), 1);
  }
  const text = g.input({ name, type: 'string', shape: [ROWS], about: 'A category; empty if missing' });
  const places = new Map(column.levels.map((level, place) => [level, place])).set('', column.fill);
  // A category that training never saw becomes −1, which lights no feature.
  const mapping = { keys_strings: { texts: [...places.keys()] }, values_int64s: [...places.values()] };
  const place = g.op('LabelEncoder', [text], mapping, 'ai.onnx.ml');
  const features = g.integers(Array.from({ length: featureCount(column) }, (_, j) => j));
  return g.toReal(g.op('Equal', [g.unsqueeze(place, 1), features]));
}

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

function featuresOf(g: Graph, { pipeline, scorer }: Parts, names: readonly string[]): string {
  const { columns, scaling } = pipeline ?? {};
  const width = widthOf(scorer);
  const x = columns
    ? g.op(
        'Concat',
        columns.map((column, c) => encodeColumn(g, column, names[c])),
        { axis: 1 },
      )
    : g.input({ name: 'x', type: g.precision, shape: [ROWS, width] });
  if (!scaling) return x;
  const scales = g.reals([width], scaling.scales);
  const centred = g.op('Sub', [x, g.reals([width], scaling.centres)]);
  // onnxruntime would merge a division by one number into the product after it, as a float32.
  return width > 1 ? g.op('Div', [centred, scales]) : g.op('Max', [g.op('Div', [centred, scales]), -3e38]);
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
  if (classes.length > 2 && (calibration || head.kind === 'one-vs-rest')) return classes.map(String);
  return classPairs(classes.length).map(([a, b]) => `${classes[b]} vs ${classes[a]}`);
}

export function toOnnx(parts: Parts, precision: Precision): Uint8Array {
  const { pipeline, scorer, head, calibration } = parts;
  const names = inputNames(parts);
  let prefix = '/';
  while (names.some((name) => name.startsWith(prefix))) prefix += '/';
  const g = createGraph(precision, prefix);
  const raw = scoresOf(g, featuresOf(g, parts, names), scorer);

  if (head.kind === 'regression') {
    const { centre = 0, scale = 1 } = pipeline?.targetScaling ?? {};
    const prediction = g.op('Add', [g.op('Mul', [g.sum(raw, 1), scale]), centre]);
    g.output({ name: 'prediction', type: precision, shape: [ROWS] }, prediction);
    return encodeModel(g.proto, { task: 'regression' });
  }
  const classes = 'classes' in head ? head.classes : [-1, 1];
  const { scores, place, probabilities } =
    calibration && 'classes' in head
      ? calibratedOutputs(g, calibration, head, raw)
      : { scores: raw, place: classPlace(g, head, raw), probabilities: undefined };
  const [{ type, table }, columns] = [labelTable(g, classes), scoreNames(parts)];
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
