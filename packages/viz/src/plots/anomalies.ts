import { checkOptions, rules } from '@svmlab/core';
import { columnName, counted, whole } from '@svmlab/core/wording';
import { filled, insist } from '../checks.js';
import { makeFigure, type Figure, type PlotOptions } from '../figure.js';
import { axis, colours, roomyExtent } from '../style.js';
import { fitted, rounded, textWidth, wholeText } from '../text.js';

interface Anomalies {
  readonly scores: ArrayLike<number>;
  readonly outliers: number;
  readonly rows: readonly {
    readonly row: number;
    readonly key?: { readonly value: string };
    readonly score: number;
    readonly reasons: readonly { readonly name: string; readonly text: string }[];
  }[];
}

/** What `explain` gives with `anomalies`, or that part of it. */
export type AnomaliesPlotInput = Anomalies | { readonly anomalies?: Anomalies };

export interface AnomaliesPlotOptions extends PlotOptions {
  /** How many rows to draw, up to 25. Default 10. */
  readonly top?: number;
}

const OWNER = 'plotAnomalies';
const BINS = 30;
/** In pixels. */
const SIZE = { width: 820, names: 180, scores: 160, reasons: 460, histogram: 70, line: 14.5, under: 50 };

/** The scores in bins of one width, of which two meet at 0. */
function histogramOf(scores: ArrayLike<number>, [low, high]: readonly number[]) {
  const width = (high - low) / BINS;
  const counts = new Map<number, number>();
  for (let i = 0; i < scores.length; i++) {
    const bin = Math.floor(scores[i] / width);
    counts.set(bin, (counts.get(bin) ?? 0) + 1);
  }
  return {
    width,
    x: [...counts.keys()].map((bin) => rounded((bin + 0.5) * width, 6)),
    y: [...counts.values()],
  };
}

/** The name gives way first, since the values are the news. */
function reasonLine({ name, text }: { name: string; text: string }): string {
  const room = Math.max(120, SIZE.reasons - textWidth(text) - 4);
  return `${fitted([columnName(name)], room)[0]} ${fitted([text], SIZE.reasons - Math.min(room, textWidth(name)))[0]}`;
}

const colourOf = (score: number) => colours[score < 0 ? 4 : 0];

/** The oddest rows with their reasons, under the scores of all. */
export function plotAnomalies(explained: AnomaliesPlotInput, options: AnomaliesPlotOptions = {}): Figure {
  const given = checkOptions(OWNER, options, { title: rules.text, top: rules.whole(1, 25) });
  const result: Anomalies = Object(explained).anomalies ?? explained;
  insist(
    OWNER,
    explained,
    filled(result?.scores) && filled(result.rows),
    'the result of explain with { anomalies: true }',
  );
  const { scores, outliers } = result;
  const shown = result.rows.slice(0, given.top ?? 10);
  // A row is as tall as its reasons, and the vertical axis counts pixels.
  let tall = 0;
  const places = shown.map(({ reasons }) => {
    const own = 8 + SIZE.line * Math.max(1, reasons.length);
    return (tall += own) - own / 2;
  });
  const range = roomyExtent([...roomyExtent(scores), 0]);
  const histogram = histogramOf(scores, range);
  const inner = SIZE.histogram + 10 + tall;
  const names = shown.map(({ row, key }) => `row ${row}${key ? `: ${key.value}` : ''}`);
  return makeFigure({
    title: given.title ?? 'The most anomalous rows',
    notes: [
      `${whole(outliers)} of ${counted(scores.length, 'row')} score below 0, as outliers.`,
      'What is usual is what nine in ten of the accepted rows have.',
    ],
    data: [
      {
        type: 'bar',
        yaxis: 'y2',
        ...histogram,
        marker: { color: histogram.x.map(colourOf) },
        hovertemplate: '%{y} rows<extra></extra>',
      },
      {
        type: 'scatter',
        mode: 'markers',
        x: shown.map(({ score }) => rounded(score)),
        y: places,
        marker: { size: 9, color: shown.map(({ score }) => colourOf(score)) },
        customdata: shown.map(({ reasons }, k) =>
          [names[k], ...reasons.map(({ name, text }) => `${columnName(name)} ${text}`)]
            .map(wholeText)
            .join('<br>'),
        ),
        hovertemplate: '%{customdata}<br>score %{x}<extra></extra>',
      },
    ],
    width: SIZE.width,
    height: inner + SIZE.under,
    layout: {
      margin: { l: SIZE.names, r: SIZE.width - SIZE.names - SIZE.scores, b: SIZE.under },
      showlegend: false,
      xaxis: axis('score', {
        range,
        zeroline: true,
        zerolinecolor: '#888888',
        showgrid: false,
        nticks: 4,
        tickangle: 0,
        automargin: false,
      }),
      yaxis: axis('', {
        domain: [0, tall / inner],
        range: [tall, 0],
        tickvals: places,
        ticktext: fitted(names, SIZE.names - 12),
        tickfont: { size: 11 },
        automargin: false,
      }),
      yaxis2: axis('all rows', {
        domain: [1 - SIZE.histogram / inner, 1],
        nticks: 3,
        mirror: false,
        automargin: false,
      }),
      annotations: shown.map(({ reasons }, k) => ({
        text: reasons.map(reasonLine).join('<br>') || 'no reason found',
        font: { size: 11, ...(reasons.length === 0 && { color: '#888888' }) },
        xref: 'paper',
        x: 1,
        xshift: 8,
        xanchor: 'left',
        align: 'left',
        y: places[k],
        showarrow: false,
      })),
    },
  });
}
