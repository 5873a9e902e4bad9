import {
  checkOptions,
  rules,
  subset,
  type Dataset,
  type Features,
  type Label,
  type Run,
  type Scores,
} from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { sum } from '@svmlab/core/numerics';
import { whole } from '@svmlab/core/wording';
import { answersOf, invalid, toInputs, type PlotInputs } from '../checks.js';
import { makeFigure, type Figure, type PlotOptions, type Trace } from '../figure.js';
import { MOST_SCORED, rowsOf, sampleOf } from '../sampling.js';
import { axis, guide, lineStyle, markerStyle } from '../style.js';
import { wholeText, quoted, rounded } from '../text.js';

/** A model as `calibrate` gives it. */
export interface ReliabilityPlotInput {
  readonly classes: readonly Label[];
  probabilitiesBatch(x: Features, run?: Run): Promise<Scores>;
}

export interface ReliabilityPlotOptions extends PlotOptions {
  /** How many equal parts the probabilities are cut into. Default 10. */
  readonly bins?: number;
  /** The class to judge. Default: the second of two, and of more, whichever each row is predicted to be. */
  readonly positive?: Label;
}

const OWNER = 'plotReliability';
const Z_95 = 1.96;

/** Wilson's interval for a share, which stays within 0 and 1. */
function interval(share: number, count: number): [number, number] {
  const pull = Z_95 ** 2 / count;
  const reach = Math.sqrt(pull * share * (1 - share) + pull ** 2 / 4);
  return [(share + pull / 2 - reach) / (1 + pull), (share + pull / 2 + reach) / (1 + pull)];
}

async function binned(
  model: ReliabilityPlotInput,
  { x, y, weights }: Dataset<Features>,
  count: number,
  positive: Label | undefined,
  run: Run,
) {
  const { classes } = model;
  const fixed = classes.findIndex((label) => String(label) === String(positive));
  if (positive !== undefined && fixed < 0)
    throw invalid(OWNER, `the model has no class ${showValue(positive)}. Choose one of its classes.`);
  if (!Array.from(y!).some((label) => classes.includes(label)))
    throw invalid(
      OWNER,
      `no label is one of the model's classes: ${showValue(y![0])} is not ${showValue(classes[0])}, say. Give labels of the same kind.`,
    );
  const { rows, columns, values } = await model.probabilitiesBatch(x, run);
  const bins = Array.from({ length: count }, (_, place) => ({
    place,
    weight: 0,
    squares: 0,
    said: 0,
    hits: 0,
  }));
  for (let i = 0; i < rows; i++) {
    const row = values.subarray(i * columns, (i + 1) * columns);
    const c = positive === undefined ? row.indexOf(Math.max(...row)) : fixed;
    const bin = bins[Math.min(count - 1, Math.floor(row[c] * count))];
    const weight = weights?.[i] ?? 1;
    bin.weight += weight;
    bin.squares += weight ** 2;
    bin.said += weight * row[c];
    if (y![i] === classes[c]) bin.hits += weight;
  }
  return bins.filter(({ weight }) => weight > 0);
}

/** Whether probabilities mean what they say: how often rows that were given each one turned out so. */
export async function plotReliability(
  models: PlotInputs<ReliabilityPlotInput>,
  data: Dataset<Features>,
  options: ReliabilityPlotOptions = {},
  run: Run = {},
): Promise<Figure> {
  const label = [(value: unknown) => typeof value !== 'object', 'one of the classes'] as const;
  const given = checkOptions(OWNER, options, {
    title: rules.text,
    bins: rules.whole(2, 100),
    positive: label,
  });
  const all = toInputs(OWNER, models, (model) => model?.probabilitiesBatch, 'a model from calibrate');
  const { classes } = all[0].item;
  const {
    title = 'Reliability of the probabilities',
    bins: count = 10,
    positive = classes.length === 2 ? classes[1] : undefined,
  } = given;
  const x = rowsOf(OWNER, data);
  const scored = subset(
    { x, y: answersOf(OWNER, data, x.rows), weights: data.weights },
    sampleOf(x.rows, MOST_SCORED),
  );

  const traces: Trace[] = [guide('perfect', [0, 1], [0, 1])];
  for (const [k, { name = all.length > 1 ? `model ${k + 1}` : 'model', item }] of all.entries()) {
    const bins = await binned(item, scored, count, positive, run);
    if (bins.length === 0) throw invalid(OWNER, 'every row weighs 0. Give some a weight.');
    const shares = bins.map(({ hits, weight }) => hits / weight);
    const ends = bins.map(({ weight, squares }, b) => interval(shares[b], weight ** 2 / squares));
    const miss =
      sum(bins.map(({ hits, said }) => Math.abs(hits - said))) / sum(bins.map(({ weight }) => weight));
    const reach = (end: number) => ends.map((pair, b) => rounded(Math.abs(pair[end] - shares[b])));
    const common = { name: `${wholeText(name)} (${miss.toFixed(3)})`, legendgroup: String(k) };
    const { color } = markerStyle(k);
    traces.push(
      {
        ...common,
        type: 'scatter',
        mode: 'lines+markers',
        x: bins.map(({ said, weight }) => rounded(said / weight)),
        y: shares.map((share) => rounded(share)),
        error_y: { arrayminus: reach(0), array: reach(1), color, thickness: 1, width: 0 },
        line: lineStyle(k),
        marker: markerStyle(k),
      },
      {
        ...common,
        type: 'bar',
        x: bins.map(({ place }) => rounded((place + (k + 0.5) / all.length) / count)),
        y: bins.map(({ weight }) => rounded(weight, 6)),
        width: 0.9 / count / all.length,
        yaxis: 'y2',
        marker: { color },
        showlegend: false,
      },
    );
  }
  const about = positive === undefined ? 'the predicted class' : `the class ${quoted(positive)}`;
  const range = [-0.02, 1.02];
  return makeFigure({
    title,
    notes: [
      'Bars are 95% intervals. In brackets: the mean distance from the diagonal.',
      scored.x.rows < x.rows && `From ${whole(scored.x.rows)} of ${whole(x.rows)} rows.`,
    ],
    data: traces,
    width: 620,
    height: 500,
    layout: {
      xaxis: axis(`probability given to ${about}`, { range, anchor: 'y2', mirror: 'all' }),
      yaxis: axis('share of rows truly of that class', { range, domain: [0.24, 1] }),
      yaxis2: axis('rows', { domain: [0, 0.19], nticks: 4 }),
      barmode: 'overlay',
      legend: { traceorder: 'normal', tracegroupgap: 0 },
    },
  });
}
