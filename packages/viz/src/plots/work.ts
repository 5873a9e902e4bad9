import { checkOptions, rules } from '@svmlab/core';
import { extent } from '@svmlab/core/tallies';
import { filled, invalid, toInputs, type PlotInputs } from '../checks.js';
import { makeFigure, type Figure, type PlotOptions, type Trace } from '../figure.js';
import { axis, guide, lineStyle, logTicks, markerStyle, quantile } from '../style.js';
import { numberText, wholeText, rounded } from '../text.js';

/** What `workBySize` or `workByDifficulty` gives. */
export interface WorkPlotInput {
  readonly contender: string;
  readonly unit: string;
  readonly targetError?: number;
  readonly vary?: 'rows' | 'excess' | 'margin' | 'noise';
  readonly points: readonly {
    readonly rows?: number;
    readonly excess?: number;
    readonly margin?: number;
    readonly noise?: number;
    readonly work: number | null;
    readonly trials?: readonly (number | null)[];
  }[];
}

export interface WorkPlotOptions extends PlotOptions {
  /** What `fitWorkCurve` gave, to draw beside the measurements. */
  readonly fit?: {
    readonly points: readonly { readonly rows: number; readonly work: number | null }[];
  } | null;
}

const variedNames = {
  rows: 'training rows',
  excess: 'error allowed above the noise',
  margin: 'margin',
  noise: 'label noise',
};

/** From the median to the quartiles of the seeds. A quartile that never reached the target has no bar. */
function quartileBars(points: WorkPlotInput['points']) {
  const reach = (share: number) =>
    points.map(({ work, trials = [] }) => {
      const length = Math.abs(
        quantile(Float64Array.from(trials, (each) => each ?? Infinity).sort(), share) - (work ?? NaN),
      );
      return Number.isFinite(length) ? rounded(length) : 0;
    });
  return { array: reach(0.75), arrayminus: reach(0.25), thickness: 1, width: 0 };
}

/** The work that solvers need to reach an error, against the number of rows or the problem's difficulty. */
export function plotWork(studies: PlotInputs<WorkPlotInput>, options: WorkPlotOptions = {}): Figure {
  const owner = 'plotWork';
  const fitRule = [
    (fit: unknown) => fit === null || filled((fit as WorkPlotInput).points),
    'the result of fitWorkCurve',
  ] as const;
  const { title, fit } = checkOptions(owner, options, { title: rules.text, fit: fitRule });
  const all = toInputs(
    owner,
    studies,
    (study) => study?.unit && study.points,
    'results of workBySize or workByDifficulty',
  );
  const { unit, targetError, vary = 'rows' } = all[0].item;
  if (all.some(({ item }) => item.unit !== unit || (item.vary ?? 'rows') !== vary))
    throw invalid(
      owner,
      'the results count work in different units, or vary different things. Plot them apart.',
    );
  const oneTarget = all.every(({ item }) => item.targetError === targetError);
  const points = all.flatMap(({ item }) => item.points);
  const [, most] = extent(
    points.flatMap(({ work, trials = [] }) => [work, ...trials].map((each) => each ?? NaN)),
  );

  const data = all.flatMap(({ name, item }, k): Trace[] => {
    const label =
      name ?? (oneTarget ? item.contender : `${item.contender}, to ${numberText(item.targetError ?? NaN)}`);
    const common = { type: 'scatter', name: wholeText(label), legendgroup: String(k) };
    const { color, symbol } = markerStyle(k);
    const never = item.points.filter(({ work }) => work === null);
    const measured = {
      ...common,
      mode: 'lines+markers',
      x: item.points.map((point) => point[vary]),
      y: item.points.map(({ work }) => work && rounded(work)),
      error_y: { ...quartileBars(item.points), color },
      line: lineStyle(k),
      marker: { color, symbol, size: 8 },
    };
    const missed = {
      ...common,
      mode: 'markers',
      showlegend: false,
      x: never.map((point) => point[vary]),
      y: never.map(() => (most > 0 ? 1.5 * most : 1)),
      marker: { color, symbol: `${symbol}-open`, size: 9 },
      hovertemplate: '%{x}: never',
    };
    return never.length > 0 ? [measured, missed] : [measured];
  });
  if (fit)
    data.push(
      guide(
        'fitted curve',
        fit.points.map(({ rows }) => rows),
        fit.points.map(({ work }) => work!),
      ),
    );
  const positive = points.every((point) => point[vary]! > 0);
  return makeFigure({
    title:
      title ??
      `Work to reach ${oneTarget && targetError !== undefined ? `an error of ${numberText(targetError)}` : 'the target error'}`,
    notes: [
      'Medians over seeds, with bars between the quartiles.',
      points.some(({ work }) => work === null) &&
        'An open marker at the top means that it was never reached.',
    ],
    data,
    layout: {
      xaxis: axis(variedNames[vary], positive ? logTicks(data, 'x') : {}),
      yaxis: axis(unit, logTicks(data, 'y')),
      showlegend: true,
      legend: { traceorder: 'normal', tracegroupgap: 0 },
    },
  });
}
