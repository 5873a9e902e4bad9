/** How well scores rank the rows of one class above the others. */
import { checkOptions, rules, type Label } from '@svmlab/core';
import { invalid, toInputs, type PlotInputs } from '../checks.js';
import { makeFigure, type Figure, type PlotOptions, type Trace } from '../figure.js';
import { thin } from '../sampling.js';
import { axis, guide, lineStyle } from '../style.js';
import { wholeText, quoted, rounded } from '../text.js';

/** What `evaluate` gives, or one of its curves. */
export type CurvePlotInput =
  { readonly positive: Label; readonly area: number } | { readonly task: string; readonly rows: number };

type Curve = Extract<CurvePlotInput, { area: number }>;

interface Kind {
  readonly owner: string;
  readonly key: 'roc' | 'pr';
  readonly title: string;
  readonly fields: readonly [string, string];
  readonly axes: readonly [string, string];
  readonly area: string;
  readonly shape: string;
  /** What scores that know nothing would get, given the first curve's last height. */
  chance(last: number): number[];
}

function curveOf({ owner, key, fields }: Kind, result: CurvePlotInput): Curve & Record<string, number[]> {
  const curve = Reflect.get(Reflect.get(result, 'labelled') ?? result, key) ?? result;
  if (Array.isArray(curve[fields[0]])) return curve;
  if (curve.perLabel) throw invalid(owner, 'these rows have several labels each. Use plotLabels.');
  throw invalid(
    owner,
    'this result has no such curve. It needs rows both of one class and of others: with more than two classes, name that one, as in evaluate(model, data, { positive }).',
  );
}

function plotCurves(kind: Kind, results: PlotInputs<CurvePlotInput>, options: PlotOptions): Figure {
  const { title = kind.title } = checkOptions(kind.owner, options, { title: rules.text });
  const isOne = (result: CurvePlotInput) =>
    typeof (result as Curve)?.area === 'number' || typeof Reflect.get(Object(result), 'task') === 'string';
  const curves = toInputs(kind.owner, results, isOne, 'what evaluate gives for a classifier').map(
    ({ name, item }) => {
      const curve = curveOf(kind, item);
      const [x, y] = kind.fields.map((field) => curve[field]);
      return {
        name: name ?? `${typeof curve.positive === 'string' ? '' : 'class '}${curve.positive}`,
        positive: curve.positive,
        area: curve.area,
        x,
        y,
        kept: thin(x, y),
      };
    },
  );
  const data = curves.map(({ name, area, x, y, kept }, k): Trace => ({
    type: 'scatter',
    mode: 'lines',
    name: `${wholeText(name)} (${area.toFixed(3)})`,
    x: kept.map((i) => rounded(x[i])),
    y: kept.map((i) => rounded(y[i])),
    line: { ...lineStyle(k), shape: kind.shape },
  }));
  const chances = curves.map(({ y }) => kind.chance(rounded(y.at(-1)!)));
  if (chances.every((chance) => String(chance) === String(chances[0])))
    data.push(guide('chance', [0, 1], chances[0]));
  const oneClass = curves.every(({ positive }) => positive === curves[0].positive);
  const thinned = curves.some(({ x, kept }) => kept.length < x.length);
  const range = [-0.02, 1.02];
  return makeFigure({
    title,
    notes: [
      oneClass ? `The positive class is ${quoted(curves[0].positive)}.` : 'Each class against the rest.',
      `In brackets: ${kind.area}.`,
      thinned && 'Long curves are thinned.',
    ],
    data,
    width: 560 + 6 * Math.min(32, Math.max(...curves.map(({ name }) => name.length))),
    height: Math.max(430, 20 * curves.length + 90),
    layout: { xaxis: axis(kind.axes[0], { range }), yaxis: axis(kind.axes[1], { range }), showlegend: true },
  });
}

const roc: Kind = {
  owner: 'plotRoc',
  key: 'roc',
  title: 'ROC curve',
  fields: ['falsePositiveRate', 'truePositiveRate'],
  axes: ['false positive rate', 'true positive rate'],
  area: 'the area under the curve',
  shape: 'linear',
  chance: () => [0, 1],
};

const precisionRecall: Kind = {
  owner: 'plotPrecisionRecall',
  key: 'pr',
  title: 'Precision and recall',
  fields: ['recall', 'precision'],
  axes: ['recall', 'precision'],
  area: 'the average precision',
  // Steps, whose area is the average precision. Straight lines would flatter.
  shape: 'vh',
  chance: (share) => [share, share],
};

/** The ROC curve of one evaluation, or of several: a list is named by positive class, and an object by its keys. */
export function plotRoc(results: PlotInputs<CurvePlotInput>, options: PlotOptions = {}): Figure {
  return plotCurves(roc, results, options);
}

/** Precision against recall. It takes what `plotRoc` does. */
export function plotPrecisionRecall(results: PlotInputs<CurvePlotInput>, options: PlotOptions = {}): Figure {
  return plotCurves(precisionRecall, results, options);
}
