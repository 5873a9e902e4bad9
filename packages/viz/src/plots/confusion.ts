import { checkOptions, rules, type Label } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import { whole } from '@svmlab/core/wording';
import { filled, insist, invalid } from '../checks.js';
import { makeFigure, type Figure, type PlotOptions } from '../figure.js';
import { axis, blues, namedTicks, PERCENT } from '../style.js';
import { numberText, percent, rounded, wholeText } from '../text.js';
import { cellText, colourBar } from './heat-map.js';

/** What `evaluate`, `crossValidate` or `classificationScores` gives. */
export type ConfusionPlotInput =
  | {
      readonly classes: readonly Label[];
      /** A row for each true class, and a column for each predicted one. */
      readonly confusion: readonly (readonly number[])[];
      /** The share of all the rows that got no answer, and are not in the matrix. */
      readonly unanswered?: number;
    }
  | { readonly task: string; readonly rows: number }
  | { readonly pooled: object };

type Counts = Extract<ConfusionPlotInput, { confusion: unknown }>;

const OWNER = 'plotConfusion';
const MOST_CLASSES = 30;

/** The places of the classes that are in the most mistakes, on either side. */
function mostConfused(confusion: Counts['confusion']): number[] {
  const mistakes = confusion.map((row, c) => sum(row) + sum(confusion.map((other) => other[c])) - 2 * row[c]);
  const worst = mistakes.map((_, c) => c).sort((a, b) => mistakes[b] - mistakes[a]);
  return worst.slice(0, MOST_CLASSES).sort((a, b) => a - b);
}

/** What the rows of each class were taken for. Colour is the share of the true class, so that rare ones show too. */
export function plotConfusion(scores: ConfusionPlotInput, options: PlotOptions = {}): Figure {
  const { title = 'Confusion matrix' } = checkOptions(OWNER, options, { title: rules.text });
  const { pooled, labelled } = (scores ?? {}) as { pooled?: Counts; labelled?: Counts };
  const counts = pooled ?? labelled ?? (scores as Counts);
  insist(OWNER, scores, filled(counts?.confusion), 'what evaluate or crossValidate gives for a classifier');
  const { classes, confusion, unanswered } = counts;
  const totals = confusion.map(sum);
  if (!(sum(totals) > 0))
    throw invalid(OWNER, 'the matrix counts no rows. Evaluate some that weigh more than 0.');
  const shown = mostConfused(confusion);
  const names = shown.map((c) => (labelled ? (classes[c] === 1 ? 'inlier' : 'outlier') : classes[c]));
  const z = shown.map((t) => shown.map((p) => rounded(confusion[t][p] / totals[t] || 0, 3)));
  const few = shown.length <= 12;
  const written = shown.flatMap((t, y) =>
    shown.flatMap((p, x) =>
      few || confusion[t][p] ? { x, y, text: numberText(confusion[t][p]), shade: z[y][x] } : [],
    ),
  );
  const longest = Math.min(32, Math.max(...names.map((name) => String(name).length)));
  const side = Math.min(660, 220 + 34 * shown.length);
  const slanted = 7 * longest > side / shown.length;
  const ends = [-0.5, shown.length - 0.5];
  const accuracy = sum(confusion.map((row, c) => row[c])) / sum(totals);
  return makeFigure({
    title,
    notes: [
      `${percent(accuracy)} of ${whole(sum(totals))} ${unanswered ? 'answered ' : ''}${pooled ? 'cross-validated ' : ''}rows are right.`,
      !!unanswered && `${percent(unanswered)} of all the rows got no answer, and are not drawn.`,
      shown.length < classes.length &&
        `The ${shown.length} most confused of ${whole(classes.length)} classes are drawn.`,
    ],
    data: [
      {
        type: 'heatmap',
        z,
        zmin: 0,
        zmax: 1,
        colorscale: blues,
        colorbar: colourBar('share of the true class', { tickformat: PERCENT.tickformat }),
        text: names.map((truth) => names.map((taken) => `${wholeText(truth)} taken for ${wholeText(taken)}`)),
        hovertemplate: '%{z:.1%} of %{text}<extra></extra>',
      },
      ...cellText(written, few ? 13 : 9),
    ],
    width: side + 160 + 7 * longest,
    height: side + 56 + (slanted ? 5 * longest : 0),
    layout: {
      xaxis: axis('predicted class', { ...namedTicks(names), range: ends, tickangle: slanted ? -45 : 0 }),
      yaxis: axis('true class', { ...namedTicks(names), range: ends.toReversed() }),
      margin: { l: 50 + 7 * longest, r: 110 },
    },
  });
}
