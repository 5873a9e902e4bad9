import { checkOptions, rules, type Label } from '@svmlab/core';
import { isShare, whole } from '@svmlab/core/wording';
import { filled, insist, invalid } from '../checks.js';
import { makeFigure, type Figure, type PlotOptions } from '../figure.js';
import { axis, colours, INK, namedTicks, PERCENT } from '../style.js';
import { numberText, percent, quoted, rounded, wholeText } from '../text.js';

/** What `explain` gives, or one of its parts: by shuffling, from a linear model's weights, or of one row. */
export type ImportancePlotInput =
  | { readonly importance?: object; readonly weights?: object; readonly prediction?: object }
  | {
      readonly metric: string;
      readonly score: number;
      readonly columns: readonly {
        readonly name: string;
        readonly importance: number;
        readonly spread: number;
      }[];
    }
  | {
      readonly features: readonly string[];
      readonly outputs: readonly { readonly label?: Label; readonly scaledWeights: ArrayLike<number> }[];
    }
  | {
      readonly prediction: Label;
      readonly label?: Label;
      readonly against?: Label;
      readonly features: readonly {
        readonly name: string;
        readonly value?: unknown;
        readonly contribution: number;
      }[];
      readonly words?: readonly {
        readonly column: string;
        readonly word: string;
        readonly contribution: number;
      }[];
    };

type Shuffled = Extract<ImportancePlotInput, { columns: unknown }>;
type Weighted = Extract<ImportancePlotInput, { outputs: unknown }>;
type OneRow = Extract<ImportancePlotInput, { prediction: Label }>;

export interface ImportancePlotOptions extends PlotOptions {
  /** How many features to draw, up to 100. Default 20. */
  readonly top?: number;
}

interface Bars {
  readonly title: string;
  readonly measure: string;
  readonly note: string;
  readonly shares?: boolean;
  /** Largest first. */
  readonly bars: readonly { readonly name: string; readonly value: number; readonly spread?: number }[];
}

const OWNER = 'plotImportance';

const shuffledBars = ({ metric, score, columns }: Shuffled): Bars => ({
  title: 'Feature importance',
  measure: `how much worse ${metric} gets when the column is shuffled`,
  note: `With none shuffled, ${metric} is ${isShare(metric) ? percent(score) : numberText(score)}. Whiskers are one standard deviation over the shuffles.`,
  shares: isShare(metric),
  bars: columns.map(({ name, importance, spread }) => ({ name, value: importance, spread })),
});

function weightBars({ features, outputs }: Weighted): Bars {
  const [{ label, scaledWeights }] = outputs;
  const size = (j: number) =>
    Math.sqrt(outputs.reduce((total, each) => total + each.scaledWeights[j] ** 2, 0) / outputs.length);
  const several = outputs.length > 1;
  const bars = features.map((name, j) => ({ name, value: several ? size(j) : scaledWeights[j] }));
  const meaning = label === undefined ? 'raises the prediction' : `speaks for ${quoted(label)}`;
  return {
    title: 'Weights of the linear model',
    measure: `${several ? 'size of the weights' : 'weight'} of the scaled feature`,
    note: several ? `The root mean square over ${outputs.length} scores.` : `A weight above 0 ${meaning}.`,
    bars: bars.sort((a, b) => Math.abs(b.value) - Math.abs(a.value)),
  };
}

/** A feature, with what the row has there. */
function cellName(name: string, value: unknown): string {
  if (value === undefined) return name;
  return `${name} = ${typeof value === 'number' ? numberText(value, 4) : (value ?? 'missing')}`;
}

const rowBars = ({ prediction, label, against, features, words = [] }: OneRow): Bars => ({
  title:
    label !== undefined
      ? `What speaks for the label ${quoted(label)}`
      : `Why the prediction is ${typeof prediction === 'number' ? numberText(prediction, 5) : quoted(prediction)}`,
  measure: 'contribution to the score',
  note:
    against === undefined
      ? ''
      : `Above 0 speaks for ${quoted(prediction)}, and below 0 for ${quoted(against)}.`,
  // A text's words stand in its place.
  bars: [
    ...features
      .filter(({ name }) => !words.some(({ column }) => column === name))
      .map(({ name, value, contribution }) => ({ name: cellName(name, value), value: contribution })),
    ...words.map(({ column, word, contribution }) => ({
      name: words.every((other) => other.column === column) ? quoted(word) : `${column}: ${quoted(word)}`,
      value: contribution,
    })),
  ].sort((a, b) => Math.abs(b.value) - Math.abs(a.value)),
});

function barsOf(given: ImportancePlotInput): Bars {
  const { importance, weights, prediction } = Object(given);
  const part = importance ?? weights ?? (prediction?.features ? prediction : given);
  if (filled(part?.columns) && part.metric) return shuffledBars(part);
  if (Object(given).words && part?.outputs && !filled(part.features))
    throw invalid(OWNER, 'this model has only text. Use plotWords.');
  insist(OWNER, given, filled(part?.features), 'the result of explain');
  return part.outputs ? weightBars(part) : rowBars(part);
}

/** The features that matter most: by shuffling them, by a linear model's weights, or to one prediction. */
export function plotImportance(explained: ImportancePlotInput, options: ImportancePlotOptions = {}): Figure {
  const given = checkOptions(OWNER, options, { title: rules.text, top: rules.whole(1, 100) });
  const { title, measure, note, shares, bars } = barsOf(explained);
  const shown = bars.slice(0, given.top ?? 20);
  return makeFigure({
    title: given.title ?? title,
    notes: [
      note,
      shown.length < bars.length && `The first ${shown.length} of ${whole(bars.length)} features are drawn.`,
    ],
    data: [
      {
        type: 'bar',
        orientation: 'h',
        x: shown.map(({ value }) => rounded(value)),
        y: shown.map((_, k) => k),
        marker: { color: shown.map(({ value }) => (value < 0 ? colours[1] : colours[0])) },
        ...(shown[0].spread !== undefined && {
          error_x: {
            array: shown.map(({ spread }) => rounded(spread || 0)),
            color: INK,
            thickness: 1,
            width: 3,
          },
        }),
        customdata: shown.map(({ name }) => wholeText(name)),
        hovertemplate: '%{customdata}: %{x}<extra></extra>',
      },
    ],
    height: 100 + 22 * shown.length,
    layout: {
      xaxis: axis(measure, { zeroline: true, ...(shares && PERCENT) }),
      yaxis: axis('feature', {
        ...namedTicks(shown.map(({ name }) => name)),
        range: [shown.length - 0.4, -0.6],
      }),
    },
  });
}
