import {
  checkOptions,
  rules,
  subset,
  type AnyModel,
  type Dataset,
  type Features,
  type Label,
  type Model,
  type Rule,
  type Run,
} from '@svmlab/core';
import { partsOf } from '@svmlab/model';
import { alwaysAnswering } from '@svmlab/model/forms';
import { isPrecomputed } from '@svmlab/core/kernel-traits';
import { whole } from '@svmlab/core/wording';
import { answersOf, checkSeriesCount, insist, invalid, isList } from '../checks.js';
import { makeFigure, type Figure, type Trace } from '../figure.js';
import { marginsOf, supportRows } from '../model-parts.js';
import { outlines, type Path } from '../plane/outline.js';
import { planeRules, toPlane, type PlanePlotOptions } from '../plane/plane.js';
import { chooseSheet, type Judge, type Sheet } from '../plane/sheets.js';
import { MOST_POINTS, rowsOf, sampleGroups, sampleOf } from '../sampling.js';
import { axis, INK, markerStyle } from '../style.js';
import { plainText, sampleNote, shortTexts, wholeText } from '../text.js';

export interface BoundaryPlotOptions extends PlanePlotOptions {
  /** Rows to ring, counted from 0, or `false` for none. Default: the model's own, if this is its training data. */
  readonly supportVectors?: ArrayLike<number> | false;
}

const OWNER = 'plotBoundary';
/** More rings than this hide the rows and the boundary. */
const MOST_RINGS = 200;
/** A longer legend goes under the plot, in several columns. */
const MOST_BESIDE = 22;

function optionRules(rows: number): Record<keyof BoundaryPlotOptions, Rule> {
  const [isRow] = rules.whole(0, rows - 1);
  return {
    ...planeRules,
    supportVectors: [
      (list) => list === false || (isList(list) && Array.from(list).every(isRow)),
      `false, or a list of rows of the data, from 0 to ${rows - 1}`,
    ],
  };
}

/** A sample of the rows in which each class has its share, and a rare one more. */
function sampleByClass(y: ArrayLike<Label>): number[] {
  const byClass = new Map<Label, number[]>();
  for (let i = 0; i < y.length; i++) (byClass.get(y[i]) ?? byClass.set(y[i], []).get(y[i])!).push(i);
  checkSeriesCount(OWNER, byClass.size, 'classes');
  return sampleGroups([...byClass.values()], MOST_POINTS).flat();
}

function line(name: string, paths: readonly Path[], style: object): Trace {
  const x = paths.flatMap((path) => path.x);
  const y = paths.flatMap((path) => path.y);
  return { type: 'scatter', mode: 'lines', hoverinfo: 'skip', name, x, y, line: { color: INK, ...style } };
}

/** `margins` are the scores to draw dashed lines at. */
async function modelTraces(
  { points: { view }, labelsAt, scoresAt }: Sheet,
  classes: readonly Label[],
  margins: readonly number[] | undefined,
) {
  const paths = await outlines(
    view,
    labelsAt,
    classes.map((label) => (found: Label) => found === label),
  );
  // The last region's edge is made of the others'.
  const width = !scoresAt ? 0.4 : classes.length > 2 ? 1 : 2;
  const lines = [line('boundary', paths.slice(0, -1), { width })];
  if (margins && scoresAt) {
    const edges = await outlines(view, scoresAt, [
      (score) => score < margins[0],
      (score) => score > margins[1],
    ]);
    lines.push(line('margins', edges, { width: 1, dash: 'dash' }));
  }
  const regions = paths.map((path, c) => ({
    ...line('', [path], { width: 0 }),
    fill: 'toself',
    fillcolor: markerStyle(c).color,
    opacity: 0.16,
    showlegend: false,
  }));
  return { regions, lines };
}

/**
 * Draws what a model predicts everywhere on a plane through the data: a region for each class, the boundary between
 * them, the rows and the support vectors. Two classes also get their margins, where the score is −1 and 1. If the plane
 * would contradict the rows' own predictions, they are placed by their scores instead.
 */
export async function plotBoundary(
  model: AnyModel,
  data: Dataset<Features>,
  options: BoundaryPlotOptions = {},
  run: Run = {},
): Promise<Figure> {
  if (model?.task === 'multilabel')
    throw invalid(OWNER, 'several labels a row have no one boundary. Use plotLabels.');
  if (model?.task === 'regression') throw invalid(OWNER, 'a regression has no boundary. Use plotResiduals.');
  insist(OWNER, model, model?.predictBatch, 'a fitted classifier or one-class model');
  const parts = partsOf(model);
  if (isPrecomputed(parts.expansions[0]?.kernel))
    throw invalid(OWNER, 'a precomputed kernel has no values between the rows. Use plotKernelMatrix.');
  const x = rowsOf(OWNER, data);
  const given = checkOptions(OWNER, options, optionRules(x.rows));
  const { title = 'Decision boundary', supportVectors = supportRows(model, x) } = given;
  const oneClass = model.task === 'one-class';
  const classes = oneClass ? [1, -1] : model.classes;
  checkSeriesCount(OWNER, classes.length, 'classes');
  const judge: Judge = {
    owner: OWNER,
    classes: oneClass ? [-1, 1] : classes,
    predict: (rows) => alwaysAnswering(model as Model).predictBatch(rows, run),
    decide: (rows) => model.decisionBatch(rows, run),
  };
  const plane = toPlane(OWNER, x, given, parts);
  const sampled = oneClass ? sampleOf(x.rows, MOST_POINTS) : sampleByClass(answersOf(OWNER, data, x.rows));
  const sheet = await chooseSheet(judge, x, plane, sampled, !!(given.features ?? given.axes));
  const { rows, unplaced, view, at } = sheet.points;
  // A one-class model's rows need no labels, and are shown as it judges them.
  const y = oneClass ? await judge.predict(subset({ x }, rows).x) : rows.map((i) => data.y![i]);
  const labels = [...new Set([...classes, ...y])];
  checkSeriesCount(OWNER, labels.length, 'classes');

  const size = rows.length > 600 ? 4.5 : 6;
  const points: Trace[] = labels.map((label, c) => ({
    type: 'scatter',
    mode: 'markers',
    name: !oneClass ? wholeText(label) : label === 1 ? 'inlier' : 'outlier',
    ...at(rows.filter((_, k) => y[k] === label)),
    marker: markerStyle(c, size),
  }));
  const ringed = new Set(Array.from(supportVectors || []));
  const rings = rows.filter((i) => ringed.has(i));
  const crowded = rings.length > MOST_RINGS && !given.supportVectors;
  if (ringed.size > 0) {
    const marker = { symbol: 'circle-open', size: 2 * size, color: INK, opacity: 0.6, line: { width: 0.7 } };
    points.push({
      type: 'scatter',
      mode: 'markers',
      name: 'support vectors',
      ...at(rings),
      ...(crowded && { visible: 'legendonly' }),
      marker,
      hoverinfo: 'skip',
    });
  }

  const margins = model.classes.length === 2 ? marginsOf(parts) : undefined;
  const { regions, lines } = await modelTraces(sheet, classes, margins);
  const [across, up] = shortTexts(sheet.names, 72).map((text) => ({
    title: { text, standoff: 10 },
    showgrid: false,
  }));
  const below = labels.length > MOST_BESIDE;
  return makeFigure({
    title,
    notes: [
      ...sheet.notes,
      crowded &&
        `Rings on ${whole(ringed.size)} support vectors would hide the rows: the legend turns them on.`,
      unplaced,
      sampleNote(rows.length, x.rows),
    ],
    data: [...regions, ...points, ...lines],
    height: below ? 640 : 490,
    layout: {
      xaxis: axis('', { ...across, range: view.x }),
      yaxis: axis('', { ...up, range: view.y }),
      showlegend: true,
      legend: {
        title: { text: oneClass ? '' : plainText(parts.pipeline?.target ?? '', 24) },
        traceorder: 'normal',
        ...(below && { orientation: 'h', y: -0.14, maxheight: 0.6 }),
      },
    },
  });
}
