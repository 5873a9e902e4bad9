import { checkOptions, rules, type Label } from '@svmlab/core';
import { whole } from '@svmlab/core/wording';
import { filled, insist } from '../checks.js';
import { makeFigure, type Figure, type PlotOptions } from '../figure.js';
import { axis, colours, namedTicks, PERCENT } from '../style.js';
import { percent, rounded, wholeText } from '../text.js';

interface Scored {
  readonly microF1: number;
  readonly macroF1: number;
  readonly perLabel: readonly {
    readonly label: Label;
    readonly support: number;
    readonly precision: number;
    readonly recall: number;
  }[];
}

/** An evaluation or a cross-validation of a model with several labels a row. */
export type LabelsPlotInput = Partial<Scored> | { readonly pooled: Partial<Scored> };

export interface LabelsPlotOptions extends PlotOptions {
  /** How many labels to draw, up to 100. Default 25. */
  readonly top?: number;
}

const OWNER = 'plotLabels';

/** The recall and precision of each label, commonest first. */
export function plotLabels(scores: LabelsPlotInput, options: LabelsPlotOptions = {}): Figure {
  const { title, top = 25 } = checkOptions(OWNER, options, { title: rules.text, top: rules.whole(1, 100) });
  const { microF1, macroF1, perLabel } = Object(Object(scores).pooled ?? scores) as Scored;
  insist(OWNER, scores, filled(perLabel), 'an evaluation or a cross-validation with several labels a row');
  const shown = perLabel.toSorted((a, b) => b.support - a.support).slice(0, top);
  return makeFigure({
    title: title ?? 'Recall and precision of each label',
    notes: [
      `Micro F1 is ${percent(microF1)}, and macro F1 ${percent(macroF1)}.`,
      shown.length < perLabel.length &&
        `The commonest ${shown.length} of ${whole(perLabel.length)} labels are drawn.`,
    ],
    data: (['recall', 'precision'] as const).map((name, k) => ({
      type: 'bar',
      orientation: 'h',
      name,
      x: shown.map((each) => rounded(each[name])),
      y: shown.map((_, place) => place),
      marker: { color: colours[k] },
      customdata: shown.map(({ label }) => wholeText(String(label))),
      hovertemplate: '%{customdata}: %{x}',
    })),
    height: 130 + 26 * shown.length,
    layout: {
      xaxis: axis('share that is right', { range: [0, 1], ...PERCENT }),
      yaxis: axis('label (rows)', {
        ...namedTicks(shown.map(({ label, support }) => `${label} (${whole(support)})`)),
        range: [shown.length - 0.4, -0.6],
      }),
    },
  });
}
