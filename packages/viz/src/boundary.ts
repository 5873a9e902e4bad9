import {
  checkOptions,
  createRandom,
  rules,
  showValue,
  SvmlabError,
  type Dataset,
  type Features,
  type Label,
  type Model,
  type Rule,
} from '@svmlab/core';
import { axis, MOST_SERIES, plainText, seriesStyle, type Figure } from './figure.js';
import { gridPoints, outline, rounderFor, type Path, type Points, type View } from './outline.js';
import { toPlane, viewOf, type Plane } from './plane.js';

export interface BoundaryOptions {
  readonly title?: string;
  /** The names of the two features. Default: a table's column names. */
  readonly axes?: readonly [string, string];
  /** Rows of the data to draw a ring round, counted from 0. */
  readonly supportVectors?: ArrayLike<number>;
}

/** More markers than this hide each other and the regions, and make a notebook slow. */
const MOST_POINTS = 5000;

const INK = '#222222';

type Trace = Figure['data'][number];

function optionRules(rows: number): Record<keyof BoundaryOptions, Rule> {
  const [isRow] = rules.whole(0, rows - 1);
  return {
    title: rules.text,
    axes: [(names) => Array.isArray(names) && names.length === 2 && names.every(rules.text[0]), 'two names'],
    supportVectors: [
      (list) => (Array.isArray(list) || ArrayBuffer.isView(list)) && (list as number[]).every(isRow),
      `a list of rows of the data, from 0 to ${rows - 1}`,
    ],
  };
}

function predictedLabels(model: Model): readonly Label[] {
  if (model?.task === 'classification') return model.classes;
  if (model?.task === 'one-class') return [-1, 1];
  const found = model?.task ? 'a regression has no boundary' : `the model is ${showValue(model)}`;
  throw new SvmlabError(
    'invalid-option',
    `plotBoundary: ${found}. Pass a fitted classifier or one-class model.`,
  );
}

function join(paths: readonly Path[]): Path {
  return { x: paths.flatMap(({ x }) => x), y: paths.flatMap(({ y }) => y) };
}

function modelTraces(model: Model, plane: Plane, view: View): { regions: Trace[]; lines: Trace[] } {
  const grid = gridPoints(view);
  const trace = <T>(compute: (points: Points) => T[], tests: ((value: T) => boolean)[]) => {
    const onGrid = compute(grid);
    return tests.map((test) => outline(view, onGrid.map(test), (points) => compute(points).map(test)));
  };
  const common = { type: 'scatter', mode: 'lines', hoverinfo: 'skip' };
  const regions = trace(
    (points) => model.predict(plane.rowsAt(points)),
    predictedLabels(model).map((label) => (predicted: Label) => predicted === label),
  );
  // The last region's edge is made of the others'.
  const lines = [
    { ...common, ...join(regions.slice(0, -1)), name: 'boundary', line: { color: INK, width: 2 } } as Trace,
  ];
  if (model.classes.length === 2) {
    const margins = trace(
      (points) => Array.from(model.decision(plane.rowsAt(points)).values),
      [(score) => score < -1, (score) => score > 1],
    );
    lines.push({
      ...common,
      ...join(margins),
      name: 'margins',
      line: { color: INK, width: 1, dash: 'dash' },
    });
  }
  return {
    regions: regions.map((path, c) => ({
      ...common,
      ...path,
      fill: 'toself',
      fillcolor: seriesStyle(c).color,
      opacity: 0.18,
      line: { width: 0 },
      showlegend: false,
    })),
    lines,
  };
}

/**
 * Draws what a model predicts everywhere round some data with two features: a region for each class, the boundary
 * between them, and the rows. Two classes also get their margins, where the score is −1 and 1.
 */
export function plotBoundary(model: Model, data: Dataset<Features>, options: BoundaryOptions = {}): Figure {
  const predicted = predictedLabels(model);
  const plane = toPlane(data?.x);
  const [first, second] = plane.features;
  const {
    title = 'Decision boundary',
    axes = plane.names,
    supportVectors,
  } = checkOptions('plotBoundary', options, optionRules(first.length));
  // A one-class model's rows need no labels, and are shown as it judges them.
  const y = model.task === 'one-class' ? model.predict(data.x) : data.y;
  if (y?.length !== first.length) {
    throw new SvmlabError(
      'invalid-data',
      `plotBoundary: y has ${y?.length ?? 'no'} labels for ${first.length} rows. Give one for each row.`,
    );
  }
  const labels = [...new Set([...predicted, ...Array.from(y)])];
  if (labels.length > MOST_SERIES) {
    throw new SvmlabError(
      'too-large',
      `plotBoundary: there are ${labels.length} classes, and markers for ${MOST_SERIES}. Plot fewer.`,
    );
  }

  const complete = Array.from(first, (_, i) => i).filter((i) => !Number.isNaN(first[i] + second[i]));
  const view = viewOf(plane, complete);
  const shown = Array.from(createRandom(0).sample(complete.length, MOST_POINTS), (k) => complete[k]);
  const [roundX, roundY] = [rounderFor(view.x), rounderFor(view.y)];
  const markers = (name: string, rows: number[], marker: object): Trace => ({
    type: 'scatter',
    mode: 'markers',
    name,
    x: rows.map((i) => roundX(first[i])),
    y: rows.map((i) => roundY(second[i])),
    marker,
  });
  const nameOf = (label: Label) =>
    model.task !== 'one-class' ? plainText(label) : label === 1 ? 'inlier' : 'outlier';
  const points = labels.map((label, c) =>
    markers(
      nameOf(label),
      shown.filter((i) => y[i] === label),
      { ...seriesStyle(c), size: 6 },
    ),
  );
  if (supportVectors) {
    const ringed = new Set(Array.from(supportVectors));
    const ring = { symbol: 'circle-open', size: 12, color: INK, line: { width: 0.8 } };
    points.push({
      ...markers(
        'support vectors',
        shown.filter((i) => ringed.has(i)),
        ring,
      ),
      hoverinfo: 'skip',
    });
  }

  const { regions, lines } = modelTraces(model, plane, view);
  const part =
    shown.length < first.length
      ? ` (${shown.length.toLocaleString('en')} of ${first.length.toLocaleString('en')} rows shown)`
      : '';
  return {
    data: [...regions, ...points, ...lines],
    layout: {
      title: { text: plainText(title) + part },
      xaxis: axis(axes[0], view.x),
      yaxis: axis(axes[1], view.y),
      width: 700,
      height: 540,
      margin: { l: 70, r: 20, t: 60, b: 60 },
      showlegend: true,
      legend: { traceorder: 'normal' },
    },
  };
}
