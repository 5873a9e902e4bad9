import { counted } from '@svmlab/core/wording';
import { partsOf } from '@svmlab/model';
import { checkOptions, rules, type Dataset, type Features } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import { tooLarge } from '../checks.js';
import {
  clusteredSample,
  levelsOf,
  levelWith,
  type Clustering,
  type ClustersPlotInput,
} from '../clusterings.js';
import { makeFigure, type Figure, type Trace } from '../figure.js';
import { panelHeading } from '../panels.js';

import { planeRules, scatter, toPlane, type PlanePlotOptions, type Scatter } from '../plane/plane.js';
import { MOST_POINTS, rowsOf } from '../sampling.js';
import { axis, colours, INK } from '../style.js';
import { plainText, sampleNote } from '../text.js';

export interface ClustersPlotOptions extends PlanePlotOptions {
  /** Picks one of a model's levels by its number of clusters. Default: a panel for each. */
  readonly clusters?: number;
}

const OWNER = 'plotClusters';
const MOST_PANELS = 12;
const POINTS_IN_ALL = 2400;
const LEGEND_WIDTH = 115;
const LEGEND_HEIGHT = 24;
const GAP = { across: 16, down: 34 };

/** There are more clusters than colours, so each takes the colour that is farthest from it so far. */
function colourClusters({ clusterOf }: Clustering, { rows, view, at }: Scatter): Map<number, number> {
  const members = new Map<number, number[]>();
  for (const i of rows)
    (members.get(clusterOf[i]) ?? members.set(clusterOf[i], []).get(clusterOf[i])!).push(i);
  const centresOf = colours.map((): number[][] => []);
  const chosen = new Map<number, number>();
  for (const [cluster, own] of [...members].sort(([a], [b]) => a - b)) {
    const places = at(own);
    const [u, v] = (['x', 'y'] as const).map((d) => sum(places[d]) / own.length / (view[d][1] - view[d][0]));
    const distances = centresOf.map((centres) =>
      Math.min(...centres.map(([a, b]) => Math.hypot(a - u, b - v))),
    );
    const colour = distances.indexOf(Math.max(...distances));
    centresOf[colour].push([u, v]);
    chosen.set(cluster, colour);
  }
  return chosen;
}

/** An entry of the legend that stands for no one trace. */
const key = (name: string, marker: object): Trace => ({
  type: 'scatter',
  mode: 'markers',
  name,
  x: [null],
  y: [null],
  marker: { size: 7, ...marker },
});

/** Colours are named if there is one panel, and each cluster has its own. */
function legendOf(levels: readonly Clustering[], points: Scatter): Trace[] {
  const named = levels.length === 1 && levels[0].clusters <= colours.length;
  const clusters = named ? [...colourClusters(levels[0], points)] : [];
  const shades = [
    key('support vector', { color: INK }),
    key('other row', { color: INK, size: 5, opacity: 0.4 }),
  ];
  return [
    ...clusters.map(([cluster, c]) => key(`cluster ${cluster}`, { color: colours[c] })),
    ...(levels.some((level) => level.supportVectors) ? shades : []),
  ];
}

function levelTraces(level: Clustering, points: Scatter, size: number): Trace[] {
  const colourOf = colourClusters(level, points);
  const vectors = level.supportVectors && new Set(Array.from(level.supportVectors));
  const named = level.clusters <= colours.length;
  return [false, true].flatMap((strong) =>
    colours.flatMap((color, c) => {
      const rows = points.rows.filter(
        (i) => colourOf.get(level.clusterOf[i]) === c && (vectors?.has(i) ?? true) === strong,
      );
      if (rows.length === 0) return [];
      const marker = strong
        ? { color, size: vectors ? size + 1 : size }
        : { color, size: size - 1, opacity: 0.4 };
      const name = named ? `cluster ${level.clusterOf[rows[0]]}` : '';
      return { type: 'scatter', mode: 'markers', name, ...points.at(rows), marker, showlegend: false };
    }),
  );
}

/** The rows, coloured by cluster: one panel for each level of a DC-SVM model, or one for the result of `kernelKmeans`. */
export function plotClusters(
  source: ClustersPlotInput,
  data: Dataset<Features> | Features,
  options: ClustersPlotOptions = {},
): Figure {
  const given = checkOptions(OWNER, options, { ...planeRules, clusters: rules.whole(1) });
  const x = rowsOf(OWNER, data);
  const all = levelsOf(OWNER, source, x.rows);
  const levels = given.clusters ? [levelWith(OWNER, all, given.clusters)] : all;
  if (levels.length > MOST_PANELS)
    throw tooLarge(
      OWNER,
      `there are ${levels.length} levels, and room for ${MOST_PANELS}. Pick one with { clusters }.`,
    );
  const plane = toPlane(OWNER, x, given, partsOf(source));
  const count = Math.min(MOST_POINTS, Math.floor(POINTS_IN_ALL / levels.length));
  const points = scatter(OWNER, plane, clusteredSample(levels[0], count));

  const columns = levels.length === 4 ? 2 : Math.min(levels.length, 3);
  const lines = Math.ceil(levels.length / columns);
  const side = [430, 310, 240][columns - 1];
  const width = columns * (side + GAP.across) - GAP.across;
  const height = lines * (side + GAP.down) - GAP.down;
  const panels = levels.map((level, k) => {
    const id = k === 0 ? '' : String(k + 1);
    const left = (k % columns) * (side + GAP.across);
    const top = height - Math.floor(k / columns) * (side + GAP.down);
    const first = k % columns === 0;
    const lowest = k + columns >= levels.length;
    const edge = (d: 'x' | 'y', shown: boolean, domain: number[]) =>
      axis('', {
        title: { text: shown ? plainText(plane.names[d === 'x' ? 0 : 1], 40) : '', standoff: 10 },
        range: points.view[d],
        domain,
        anchor: `${d === 'x' ? 'y' : 'x'}${id}`,
        ...(k > 0 && { matches: d }),
        ...(!shown && { showticklabels: false, ticks: '' }),
        showgrid: false,
      });
    const vectors = level.supportVectors ? `, ${counted(level.supportVectors.length, 'support vector')}` : '';
    return {
      traces: levelTraces(level, points, columns === 1 ? 6 : 5).map((trace) => ({
        ...trace,
        xaxis: `x${id}`,
        yaxis: `y${id}`,
      })),
      axes: {
        [`xaxis${id}`]: edge('x', lowest, [left / width, (left + side) / width]),
        [`yaxis${id}`]: edge('y', first, [(top - side) / height, top / height]),
      },
      heading: panelHeading(id, counted(level.clusters, 'cluster') + vectors),
    };
  });
  const legend = legendOf(levels, points);
  const beside = columns === 1 && legend.length > 0 ? LEGEND_WIDTH : 0;
  const below = columns > 1 && legend.length > 0 ? LEGEND_HEIGHT : 0;
  return makeFigure({
    title: given.title ?? (levels.length > 1 ? 'Clusters, level by level' : 'Clusters'),
    notes: [
      'Each cluster has a colour.',
      levels.some(({ clusters }) => clusters > colours.length) &&
        'Clusters that are far apart may share a colour.',
      plane.projected,
      points.unplaced,
      sampleNote(points.rows.length, x.rows),
    ],
    data: [...panels.flatMap(({ traces }) => traces), ...legend],
    width: width + 94 + beside,
    height: height + 72 + below,
    layout: {
      ...Object.assign({}, ...panels.map(({ axes }) => axes)),
      annotations: panels.map(({ heading }) => heading),
      showlegend: legend.length > 0,
      legend: {
        itemclick: false,
        itemdoubleclick: false,
        ...(below && { orientation: 'h', y: -50 / height, yanchor: 'top' }),
      },
      margin: { t: 16, r: 24 + beside, b: 56 + below },
    },
  });
}
