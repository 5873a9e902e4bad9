/** How a model's outputs stand to the problems that are solved: one for a target or two classes, else one a class. */
import { SvmlabError, type FitReport, type Label, type Model } from '@svmlab/core';
import { invalidData, named, showValue } from '@svmlab/core/checks';
import { NEVER_PREDICTED } from '@svmlab/core/jobs';
import { createModel, type FittedSvmModel, type LinearData, type SvmLearner } from '@svmlab/model';
import { interceptShift, UNMOVED, type Origin } from './origin.js';

export type LinearModel = FittedSvmModel<LinearData>;
export type LinearLearner = SvmLearner<LinearData>;

/** A gigabyte of weights. A fit needs a few times that. */
const MOST_WEIGHTS = 2 ** 27;

export interface Outputs {
  /** Empty in regression. */
  readonly classes: readonly Label[];
  readonly features: number;
  /** For each problem, the class that is +1; null in regression. */
  readonly positives: readonly (number | null)[];
  readonly start?: LinearData;
  /** Where the problems have their origin, in the model's coordinates. */
  readonly origin: Origin;
}

const refuse = (message: string) => new SvmlabError('invalid-option', `run.start ${message}`);

function checkStart(model: Model, classes: readonly Label[], features: number, dense: boolean): LinearData {
  const start = model?.data as LinearData | undefined;
  if (start?.kind !== 'linear' || start.head.kind === 'one-class')
    throw refuse('is not a linear classifier or regressor. Pass a model from a linear learner.');
  const task = classes.length > 0 ? 'classification' : 'regression';
  if (model.task !== task) throw refuse(`is a model for ${model.task}, but this learner is for ${task}.`);
  if (start.head.kind === 'one-vs-one' && model.classes.length > 2)
    throw refuse('has a score for each pair of classes. Pass a model from a linear learner.');
  const unknown = classes.find((label) => !model.classes.includes(label));
  if (unknown !== undefined)
    throw refuse(`does not know the class ${showValue(unknown)}. Train afresh, on rows of every class.`);
  if (dense && features !== start.features)
    throw refuse(`has ${start.features} features but the rows have ${features}. Give the same columns.`);
  return start;
}

export function checkWeightCount(count: number): void {
  if (count <= MOST_WEIGHTS) return;
  const [found, most] = [count, MOST_WEIGHTS].map((n) => n.toLocaleString('en'));
  throw new SvmlabError(
    'too-large',
    `The model would have ${found} weights; the limit is ${most}. Renumber or hash the features.`,
  );
}

/** The outputs for data with these classes, of which `present` have weight. A start adds its classes and features. */
export function planOutputs(
  data: { classes: readonly Label[]; present: readonly Label[]; features: number; dense: boolean },
  model?: Model,
): Outputs {
  const start = model === undefined ? undefined : checkStart(model, data.classes, data.features, data.dense);
  const classes = model?.classes ?? data.classes;
  const features = Math.max(data.features, start?.features ?? 0);
  const count = classes.length > 2 ? classes.length : 1;
  checkWeightCount(count * features);
  if (count === 1)
    return { classes, features, positives: [classes.length > 0 ? 1 : null], start, origin: UNMOVED };
  const learnt = (c: number) =>
    data.present.includes(classes[c]) || (start && start.intercepts[c] !== NEVER_PREDICTED);
  return { classes, features, positives: [...classes.keys()].filter(learnt), start, origin: UNMOVED };
}

/** Which of the model's outputs a problem fills. */
function outputOf({ classes, positives }: Outputs, problem: number): number {
  return classes.length > 2 ? positives[problem]! : 0;
}

/** One problem's w, out of arrays laid out as those of the starting model. */
export function unpack(
  outputs: Outputs,
  problem: number,
  from: Pick<LinearData, 'weights' | 'intercepts'>,
  one: number,
): Float64Array {
  const output = outputOf(outputs, problem);
  const width = outputs.start!.features;
  const w = new Float64Array(outputs.features + 1);
  w.set(from.weights.subarray(output * width, (output + 1) * width));
  if (one && from.intercepts[output] !== NEVER_PREDICTED)
    w[outputs.features] = from.intercepts[output] + interceptShift(outputs.origin, w);
  return w;
}

/** Each problem's w, laid out as a model's arrays. */
export function pack(
  outputs: Outputs,
  ws: readonly Float64Array[],
): Pick<LinearData, 'weights' | 'intercepts'> {
  const { classes, features } = outputs;
  const intercepts = new Float64Array(classes.length > 2 ? classes.length : 1).fill(NEVER_PREDICTED);
  const weights = new Float64Array(intercepts.length * features);
  ws.forEach((w, problem) => {
    weights.set(w.subarray(0, features), outputOf(outputs, problem) * features);
    intercepts[outputOf(outputs, problem)] = w[features] - interceptShift(outputs.origin, w);
  });
  return { weights, intercepts };
}

export function toModel(
  outputs: Outputs,
  ws: readonly Float64Array[],
  report: Omit<FitReport, 'supportVectors'>,
  state?: LinearData['state'],
): LinearModel {
  if (!Number.isFinite(report.objective)) {
    throw invalidData(
      `The objective overflowed. Standardise the columns and the target (${named('scale', 'standard')}), or lower C.`,
    );
  }
  const { classes, features } = outputs;
  const head: LinearData['head'] =
    classes.length > 0 ? { kind: 'one-vs-rest', classes } : { kind: 'regression' };
  const logistic = report.options.loss === 'logistic';
  const data: LinearData = {
    kind: 'linear',
    head,
    features,
    ...pack(outputs, ws),
    ...(logistic && { logistic }),
    // With a step, a file leaves the zeros out.
    ...(report.options.penalty === 'l1' && { step: 1 }),
    ...(state && { state }),
  };
  return createModel(data, { report: { ...report, supportVectors: null } });
}
