/** What LIBSVM's and LIBLINEAR's files have in common: numbered features, whole labels and no preparation. */
import { named, showValue } from '@svmlab/core/checks';
import { isLinearKernel } from '@svmlab/core/kernel-traits';
import type { CalibrationCurve, ExpansionData, LinearData } from '@svmlab/model';
import { summed, unscaledWeights } from '@svmlab/model/forms';
import { LABELS } from '../peers/text.js';
import type { Parts } from './parts.js';

type Sigmoid = Extract<CalibrationCurve, { method: 'platt' }>;

export interface PlainParts extends Parts {
  readonly scorer: LinearData | ExpansionData;
  /** The sorted classes; empty if there are none. */
  readonly labels: readonly number[];
  /** The places of the classes, in the order that the file should list them. */
  readonly order: readonly number[];
  readonly sigmoids?: readonly Sigmoid[];
}

const isWhole = (label: unknown): label is number =>
  Number.isInteger(label) && (label as number) >= LABELS.least && (label as number) <= LABELS.most;

function checkColumns({ pipeline, warnings, refuse }: Parts): void {
  if (!pipeline?.columns) return;
  const odd = pipeline.columns.find((column) => column.type !== 'numeric' || column.daily);
  if (odd) {
    const kind = { date: 'dates', numeric: 'times of day', categorical: 'categories', text: 'text' }[
      odd.type
    ];
    throw refuse(`the column ${showValue(odd.name)} has ${kind}, and the format has only numbered features`);
  }
  const names = pipeline.columns.slice(0, 8).map(({ name }, j) => `${j + 1} is ${showValue(name)}`);
  warnings.push(
    `The features are numbered in the order of the columns: ${names.join(', ')}${pipeline.columns.length > 8 ? ', ...' : ''}. ` +
      'One that a row leaves out counts as 0 there, and is not imputed.',
  );
}

function sigmoidsOf({
  calibration,
  logistic,
  head,
  warnings,
  refuse,
}: Parts): readonly Sigmoid[] | undefined {
  if (logistic && 'classes' in head)
    return head.classes.map(() => ({ method: 'platt', slope: 1, intercept: 0 }));
  if (!calibration || !('classes' in head)) return undefined;
  if (calibration.present.length < head.classes.length)
    throw refuse('a class had no weight, and the format cannot keep its probability at 0');
  if (calibration.power)
    warnings.push(
      `The format has only sigmoids, so its probabilities will differ. To get this model's, raise them to the power ${calibration.power.toPrecision(6)} and divide by their sum.`,
    );
  if (calibration.curves.every((curve) => curve.method === 'platt')) return calibration.curves;
  throw refuse(
    'its calibration is isotonic, and the format has only sigmoids',
    `Use ${named('calibrate', 'platt')}, or export it to ONNX`,
  );
}

export function plainParts(parts: Parts): PlainParts {
  const { scorer, head, rule, refuse } = parts;
  if ('labels' in head) throw refuse('it gives a row several labels');
  if (rule)
    throw refuse(rule.threshold ? 'it has a threshold' : rule.abstain ? 'it abstains' : 'it has a coverage');
  if (scorer.kind === 'routed')
    throw refuse('it sends each row to one of several models, and a file has only one');
  const classes = 'classes' in head ? head.classes : [];
  if (!classes.every(isWhole)) {
    const odd = showValue(classes.find((label) => !isWhole(label)));
    throw refuse(
      `it has the class ${odd}, and the format has only 32-bit whole numbers`,
      'Number the classes, or export it to ONNX',
    );
  }
  if (parts.pipeline?.steps)
    throw refuse(`the format has no step ${showValue(parts.pipeline.steps[0].step)}`);
  if (parts.pipeline?.targetTail) throw refuse('it predicts a logarithm of its target');
  if (parts.pipeline?.trend) throw refuse('it adds a trend in time to its kernel');
  checkColumns(parts);
  if (parts.encoding?.bounds && !parts.encoding.bounds.extrapolates)
    parts.warnings.push(
      'Values outside the training range are taken as they are there, so such rows can get other answers.',
    );
  // With the second of two classes first, a score of exactly 0 goes to the same class there as here.
  const order =
    ('classes' in head && head.precedence) || (classes.length === 2 ? [1, 0] : [...classes.keys()]);
  return { ...parts, scorer, labels: classes, order, sigmoids: sigmoidsOf(parts) };
}

export const isLinear = (scorer: PlainParts['scorer']) =>
  scorer.kind === 'linear' || isLinearKernel(scorer.kernel);

/** A linear scorer as weights on the unscaled features, which give the target in its own units. */
export const rawWeights = ({ scorer, pipeline }: PlainParts): LinearData =>
  unscaledWeights(summed(scorer), pipeline);
