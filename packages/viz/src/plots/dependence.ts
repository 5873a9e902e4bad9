import { checkOptions, rules, type Label } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import { extent } from '@svmlab/core/tallies';
import { columnName, counted } from '@svmlab/core/wording';
import { filled, insist } from '../checks.js';
import { makeFigure, type Figure, type PlotOptions } from '../figure.js';
import { panelGrid } from '../panels.js';
import { axis, colours, lineStyle, markerStyle, PERCENT, roomyExtent } from '../style.js';
import { fitted, percent, quoted, rounderFor, shorten, textWidth, wholeText } from '../text.js';

interface Panel {
  readonly name: string;
  readonly type: string;
  readonly by?: 'month' | 'weekday' | 'hour';
  readonly unit?: string;
  readonly values: readonly (number | string | null)[];
  readonly texts: readonly string[];
  readonly shares: readonly number[];
  readonly curves: readonly { readonly label?: Label; readonly means: readonly number[] }[];
}

interface Dependence {
  readonly measure: 'prediction' | 'probability' | 'score' | 'share';
  readonly target?: string;
  readonly rows: number;
  readonly columns: readonly Panel[];
}

/** What `explain` gives with `dependence`, or that part of it. */
export type DependencePlotInput = Dependence | { readonly dependence?: Dependence };

export interface DependencePlotOptions extends PlotOptions {
  /** How many columns to draw, the strongest first, up to 12. Default 6. */
  readonly top?: number;
}

const OWNER = 'plotDependence';
/** In pixels: of a category's name, and of a legend's line. */
const LONGEST_TICK = 120;
const LEGEND_LINE = 20;

function meaningOf(
  { measure, target = 'value' }: Dependence,
  labels: readonly (Label | undefined)[],
): string {
  const subject = labels.length > 1 ? 'each class' : quoted(labels[0]);
  if (measure === 'prediction') return `The mean predicted ${shorten(target, 40)}`;
  if (measure === 'probability') return `The mean probability of ${subject}`;
  if (measure === 'share') return `The share of rows predicted as ${subject}`;
  return `The mean score (above 0 is ${labels[0] === undefined ? 'an inlier' : subject})`;
}

/** The places of the curves that move most, of which there are as many as there are colours. */
function liveliest(panels: readonly Panel[]): number[] {
  const span = (c: number) =>
    Math.max(...panels.map(({ curves }) => extent(curves[c].means).reduce((low, high) => high - low)));
  return [...panels[0].curves.keys()]
    .sort((a, b) => span(b) - span(a))
    .slice(0, colours.length)
    .sort((a, b) => a - b);
}

const isNamed = ({ type, by }: Panel) => type === 'categorical' && !by;

/** Whether a category's names have to stand on end to fit side by side in so many pixels. */
const isCrowded = (panel: Panel, pixels: number) =>
  isNamed(panel) && panel.texts.some((text) => textWidth(text) + 4 > pixels / panel.texts.length);

function ticksOf(panel: Panel, pixels: number): object {
  const { type, by, unit, texts } = panel;
  const every = (step: number) => [...texts.keys()].filter((k) => k % step === 0);
  if (type === 'categorical') {
    const crowded = isCrowded(panel, pixels);
    const tickvals = every(
      by
        ? Math.ceil((texts.length * (by === 'hour' ? 32 : 26)) / pixels)
        : Math.ceil((texts.length * 10) / pixels),
    );
    const names = tickvals.map((k) => (by && by !== 'hour' ? texts[k].slice(0, 3) : texts[k]));
    const ticktext = fitted(names, crowded ? LONGEST_TICK : pixels);
    return {
      type: 'linear',
      tickvals,
      ticktext,
      tickangle: crowded ? -90 : 0,
      range: [-0.6, texts.length - 0.4],
      tickfont: { size: 10 },
    };
  }
  if (type === 'date') return { type: 'date', nticks: 4, tickangle: 0 };
  return {
    type: 'linear',
    nticks: 6,
    tickangle: 0,
    separatethousands: false,
    exponentformat: 'SI',
    ...(unit === '%' && PERCENT),
  };
}

/** Per cent is on the ticks. */
const ASIDES = new Map([
  ['hour', 'hour, UTC'],
  ['h:mm', 'hours'],
  ['m:ss', 'minutes'],
  ['%', ''],
]);

function titleOf({ name, by, unit = by ?? '' }: Panel, pixels: number): string {
  const aside = ASIDES.get(unit) ?? shorten(unit, 12);
  const [short] = fitted([columnName(name)], pixels - textWidth(aside) - 12);
  return aside ? `${short} (${wholeText(aside)})` : short;
}

/** How a model's answer moves with each column, in that column's own units. */
export function plotDependence(explained: DependencePlotInput, options: DependencePlotOptions = {}): Figure {
  const given = checkOptions(OWNER, options, { title: rules.text, top: rules.whole(1, 12) });
  const result: Dependence = Object(explained).dependence ?? explained;
  insist(
    OWNER,
    explained,
    result?.measure && filled(result.columns),
    'the result of explain with { dependence: true }',
  );
  const shown = result.columns.slice(0, given.top ?? 6);
  const drawn = liveliest(shown);
  const labels = drawn.map((c) => shown[0].curves[c].label);
  const isShare = result.measure === 'probability' || result.measure === 'share';
  const range = roomyExtent(shown.flatMap(({ curves }) => drawn.flatMap((c) => curves[c].means)));
  const round = rounderFor(range);
  const room = { left: 56, above: 24, below: () => 0 };
  const { inner } = panelGrid(shown.length, 0, room);
  const below = (k: number) =>
    isCrowded(shown[k], inner) ? 22 + Math.min(LONGEST_TICK, Math.max(...shown[k].texts.map(textWidth))) : 44;
  const { panels, width, height, margin } = panelGrid(shown.length, shown.length > 2 ? 150 : 240, {
    ...room,
    below,
  });
  // Plotly wraps a legend's entries, and a line that has wrapped is over half full.
  const entries = sum(labels.map((label) => 50 + textWidth(shorten(String(label), 40))));
  const legend =
    drawn.length > 1 ? 10 + LEGEND_LINE * (entries < 0.9 * width ? 1 : Math.ceil((2 * entries) / width)) : 0;

  const data = shown.flatMap((panel, k) =>
    drawn.map((c, place) => ({
      type: 'scatter',
      mode: isNamed(panel) ? 'markers' : 'lines+markers',
      ...panels[k].on,
      name: wholeText(labels[place] ?? result.measure),
      legendgroup: String(c),
      showlegend: k === 0 && drawn.length > 1,
      x: panel.type === 'categorical' ? [...panel.values.keys()] : panel.values,
      y: panel.curves[c].means.map(round),
      line: lineStyle(place),
      marker: {
        ...markerStyle(place),
        size: panel.shares.map((share) => Math.round(4 + 12 * Math.sqrt(share))),
        line: { width: 0 },
        opacity: 0.85,
      },
      customdata: panel.texts.map(
        (text, v) => `${wholeText(text)} (${percent(panel.shares[v])} of the rows)`,
      ),
      hovertemplate: `${wholeText(panel.name)} = %{customdata}<br>%{fullData.name}: %{y}<extra></extra>`,
    })),
  );
  const axes = shown.flatMap((panel, k) => {
    const { id, x, y } = panels[k];
    const zero = result.measure === 'score' && { zeroline: true, zerolinecolor: '#888888' };
    return [
      [`xaxis${id}`, axis('', { ...ticksOf(panel, inner), showgrid: false, ...x })],
      [
        `yaxis${id}`,
        axis('', { range, nticks: 6, exponentformat: 'SI', ...(isShare && PERCENT), ...zero, ...y }),
      ],
    ];
  });
  const classes = shown[0].curves.length;
  return makeFigure({
    title: given.title ?? 'Partial dependence',
    notes: [
      `${meaningOf(result, labels)} when each of ${counted(result.rows, 'row')} is given one value, and keeps its others.`,
      'A larger marker is a value that more rows have.',
      shown.length < result.columns.length &&
        `The strongest ${shown.length} of ${result.columns.length} are drawn.`,
      drawn.length < classes && `Of ${classes} classes, these ${drawn.length} move most.`,
    ],
    data,
    width,
    height: height + legend,
    layout: {
      ...Object.fromEntries(axes),
      margin: { ...margin, b: legend },
      annotations: shown.map((panel, k) => panels[k].heading(titleOf(panel, inner))),
      legend: { orientation: 'h', x: 0.03, y: 0, yanchor: 'top', itemsizing: 'constant', tracegroupgap: 0 },
    },
  });
}
