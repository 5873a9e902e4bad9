import {
  checkOptions,
  rules,
  subset,
  toTargets,
  type AnyModel,
  type Dataset,
  type Features,
  type Label,
  type Model,
  type Run,
} from '@svmlab/core';
import { whole } from '@svmlab/core/wording';
import { partsOf } from '@svmlab/model';
import { sum } from '@svmlab/core/numerics';
import { answersOf, insist, invalid } from '../checks.js';
import { makeFigure, type Figure, type PlotOptions } from '../figure.js';

import { MOST_POINTS, MOST_SCORED, rowsOf, sampleOf } from '../sampling.js';
import { axis, colours, guide, roomyExtent } from '../style.js';
import { numberText, rounderFor, sampleNote, shorten } from '../text.js';

/** A regression model, or what `crossValidate` gives for one. */
export type ResidualsPlotInput =
  AnyModel | { readonly predictions: readonly (Label | null)[]; readonly pooled: object };

const OWNER = 'plotResiduals';
const BINS = 40;
const TREND_POINTS = 15;

/** Some rows, and what was predicted for them. */
async function predictionsOf(source: ResidualsPlotInput, x: ReturnType<typeof rowsOf>, run: Run) {
  if ('predictBatch' in source) {
    const rows = Array.from(sampleOf(x.rows, MOST_SCORED));
    return { rows, predicted: (await source.predictBatch(subset({ x }, rows).x, run)) as number[] };
  }
  const { predictions } = source;
  if (predictions.length !== x.rows)
    throw invalid(
      OWNER,
      `there are ${predictions.length} predictions for ${x.rows} rows. Pass the data that was cross-validated.`,
    );
  const rows = predictions.map((_, i) => i).filter((i) => predictions[i] !== null);
  return { rows, predicted: rows.map((i) => predictions[i] as number) };
}

/** The mean residual in groups of equal size, by prediction. */
function trend(predicted: readonly number[], residuals: readonly number[]): { x: number[]; y: number[] } {
  const order = Array.from(sampleOf(predicted.length, MOST_SCORED)).sort(
    (i, j) => predicted[i] - predicted[j],
  );
  const count = Math.min(TREND_POINTS, Math.floor(order.length / 20));
  const groups = Array.from({ length: count }, (_, g) =>
    order.slice((g * order.length) / count, ((g + 1) * order.length) / count),
  );
  const means = (values: readonly number[]) =>
    groups.map((group) => sum(group.map((i) => values[i])) / group.length);
  return { x: means(predicted), y: means(residuals) };
}

/** A regression's errors against its predictions, and their histogram. A bend or a fan shows what the model misses. */
export async function plotResiduals(
  source: ResidualsPlotInput,
  data: Dataset<Features>,
  options: PlotOptions = {},
  run: Run = {},
): Promise<Figure> {
  const { title = 'Residuals' } = checkOptions(OWNER, options, { title: rules.text });
  const regresses = (source as Model)?.task === 'regression' || 'rmse' in Object(Object(source).pooled);
  insist(OWNER, source, regresses, 'a regression model, or what crossValidate gives for one');
  const x = rowsOf(OWNER, data);
  answersOf(OWNER, data, x.rows);
  const y = toTargets(data);
  const { rows, predicted } = await predictionsOf(source, x, run);
  const residuals = rows.map((i, k) => y[i] - predicted[k]);
  const across = roomyExtent(predicted);
  const up = roomyExtent([...residuals, 0]);
  const roundX = rounderFor(across);
  const roundY = rounderFor(up);
  const shown = Array.from(sampleOf(rows.length, MOST_POINTS));
  const step = (up[1] - up[0]) / BINS;
  const counts = new Array<number>(BINS).fill(0);
  for (const residual of residuals) counts[Math.floor((residual - up[0]) / step)]++;
  const weights = rows.map((i) => data.weights?.[i] ?? 1);
  const rmse = Math.sqrt(sum(residuals.map((residual, k) => weights[k] * residual ** 2)) / sum(weights));
  if (!Number.isFinite(rmse))
    throw invalid(
      OWNER,
      'these rows have no finite error. Give some that weigh more than 0, and scale a huge target.',
    );
  const means = trend(predicted, residuals);
  const target = shorten(partsOf(source).pipeline?.target ?? 'value', 40);
  return makeFigure({
    title,
    notes: [
      `RMSE ${numberText(rmse, 4)} on ${whole(rows.length)} ${'pooled' in source ? 'cross-validated ' : ''}rows.`,
      sampleNote(shown.length, x.rows),
      means.x.length > 1 && 'The line follows the mean residual.',
    ],
    data: [
      {
        type: 'scatter',
        mode: 'markers',
        name: 'rows',
        x: shown.map((k) => roundX(predicted[k])),
        y: shown.map((k) => roundY(residuals[k])),
        marker: { color: colours[0], size: 5, opacity: shown.length > 500 ? 0.4 : 0.75 },
      },
      guide('zero', across, [0, 0]),
      {
        type: 'scatter',
        mode: 'lines',
        name: 'mean',
        x: means.x.map(roundX),
        y: means.y.map(roundY),
        line: { color: colours[4] },
      },
      {
        type: 'bar',
        orientation: 'h',
        name: 'histogram',
        xaxis: 'x2',
        x: counts,
        y: counts.map((_, b) => roundY(up[0] + (b + 0.5) * step)),
        marker: { color: colours[0] },
      },
    ],
    layout: {
      xaxis: axis(`predicted ${target}`, { range: across, domain: [0, 0.8] }),
      xaxis2: axis('rows', { domain: [0.83, 1], nticks: 3 }),
      yaxis: axis('residual: true − predicted', { range: up, mirror: 'all' }),
      bargap: 0.1,
      showlegend: false,
    },
  });
}
