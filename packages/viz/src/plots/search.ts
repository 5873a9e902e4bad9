import { checkOptions, rules } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { extent } from '@svmlab/core/tallies';
import { isLoss, isShare, whole } from '@svmlab/core/wording';
import { filled, insist, invalid, tooLarge } from '../checks.js';
import { makeFigure, type Figure, type PlotOptions } from '../figure.js';
import { axis, blues, colours, lineStyle, namedTicks, PERCENT, quantile } from '../style.js';
import { numberText, numberTexts, percent, plainText, rounded } from '../text.js';
import { cellText, colourBar } from './heat-map.js';

/** What `tune` or `search` gives. */
export interface SearchPlotInput {
  readonly metric: string;
  readonly method?: string;
  readonly best: SearchPlotInput['cells'][number];
  readonly cells: readonly {
    readonly parameters: object;
    readonly score: number;
    readonly spread: number;
    readonly rows: number;
    readonly stop: string;
    readonly dropped?: boolean;
  }[];
}

type Cell = SearchPlotInput['best'];

export interface SearchPlotOptions extends PlotOptions {
  /** The parameter along the bottom, and perhaps one up the side. Default: the first two that vary. */
  readonly parameters?: readonly string[];
}

const OWNER = 'plotSearch';
const MOST_WRITTEN = 14;
const MOST_TICKS = 20;
const MOST_VALUES = 1000;
const symbols = new Map([
  ['gamma', 'γ'],
  ['nu', 'ν'],
  ['lambda', 'λ'],
  ['epsilon', 'ε'],
]);

const valueOf = ({ parameters }: Cell, name: string): unknown => Reflect.get(parameters, name);
const keyOf = (value: unknown) => (typeof value === 'object' ? JSON.stringify(value) : String(value));
const valueText = (value: unknown) =>
  typeof value === 'number' ? numberText(value) : (Object(value).id ?? keyOf(value));

const valuesOf = (cells: readonly Cell[], name: string) => [
  ...new Map(cells.map((cell) => [keyOf(valueOf(cell, name)), valueOf(cell, name)])).values(),
];

/** The values that a parameter took, and which of them a cell has. */
function dimension(cells: readonly Cell[], name: string) {
  const values = valuesOf(cells, name);
  if (values.length > MOST_VALUES)
    throw tooLarge(
      OWNER,
      `${showValue(name)} took ${values.length} values, and an axis holds ${MOST_VALUES}. Use plotLines.`,
    );
  const numeric = values.every((value) => typeof value === 'number');
  const texts = numeric ? numberTexts(values.sort((a, b) => a - b)) : values.map(valueText);
  const places = new Map(values.map((value, k) => [keyOf(value), k]));
  const ticks = namedTicks(texts, MOST_TICKS);
  return {
    count: values.length,
    texts,
    placeOf: (cell: Cell) => places.get(keyOf(valueOf(cell, name)))!,
    axis: () => axis(symbols.get(name) ?? name, { ...ticks, range: [-0.5, values.length - 0.5] }),
  };
}

/** 1 if a higher score is better, or −1. Of a user's metric, the winner's place among its rivals tells. */
function directionOf({ metric, best, cells }: SearchPlotInput): number {
  const rivals = cells.filter(({ rows, stop }) => rows === best.rows && stop !== 'time-limit');
  const [low, high] = extent(rivals.map(({ score }) => score));
  return isLoss(metric) || (!isShare(metric) && best.score === low && low < high) ? -1 : 1;
}

/** The cross-validated score of each cell of a search: a heat map over two parameters, or a line along one. */
export function plotSearch(search: SearchPlotInput, options: SearchPlotOptions = {}): Figure {
  const oneOrTwo = [
    (names: unknown) => Array.isArray(names) && [1, 2].includes(names.length) && names[0] !== names[1],
    'one name, or two different ones',
  ] as const;
  const given = checkOptions(OWNER, options, { title: rules.text, parameters: oneOrTwo });
  insist(OWNER, search, filled(search?.cells) && search.best, 'the result of tune or search');
  const { metric } = search;
  const names = Object.keys(search.best.parameters);
  // `tune` gives the winner the score to expect, which is not comparable with those of the cells.
  const isWinner = (cell: Cell) =>
    cell.rows === search.best.rows &&
    names.every((name) => keyOf(valueOf(cell, name)) === keyOf(valueOf(search.best, name)));
  const best = search.cells.findLast(isWinner) ?? search.best;
  // An adaptive search tries several kinds of model, and C and γ mean something else in each.
  const kinds =
    search.method === 'adaptive' &&
    !given.parameters &&
    names.some((name) => typeof valueOf(best, name) === 'number')
      ? names.filter((name) => typeof valueOf(best, name) !== 'number')
      : [];
  const cells = search.cells.filter((cell) =>
    kinds.every((name) => keyOf(valueOf(cell, name)) === keyOf(valueOf(best, name))),
  );
  if (names.length === 0) throw invalid(OWNER, 'the search has no parameters. Give it a grid.');
  const varied = names.filter((name) => valuesOf(cells, name).length > 1);
  const {
    parameters = (varied.length > 0 ? varied : names).slice(0, 2),
    title = `Cross-validated ${metric}`,
  } = given;
  const unknown = parameters.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw invalid(
      OWNER,
      `the search has no parameter ${showValue(unknown)}. Choose from ${names.join(', ')}.`,
    );

  const [across, up] = parameters.map((name) => dimension(cells, name));
  const placeOf = (cell: Cell) => ({ x: across.placeOf(cell), y: up?.placeOf(cell) ?? 0 });
  const sign = directionOf({ metric, best, cells });
  const merit = (cell: Cell) => (Number.isFinite(cell.score) ? sign * cell.score : -Number.MAX_VALUE);
  // Where several cells fall on one place, the later round stands for it, and then the better score.
  const ranked = [
    ...cells.toSorted(
      (a, b) => a.rows - b.rows || Number(!a.dropped) - Number(!b.dropped) || merit(a) - merit(b),
    ),
    best,
  ];
  const shown = [...new Map(ranked.map((cell) => [JSON.stringify(placeOf(cell)), cell])).values()];
  const shares = isShare(metric);
  const scoreText = (score: number) => (shares ? percent(score) : numberText(score));
  const winner = names
    .filter((name) => !kinds.includes(name) || valueOf(best, name) !== false)
    .map((name) =>
      valueOf(best, name) === true && kinds.includes(name)
        ? name
        : `${symbols.get(name) ?? name} ${valueText(valueOf(best, name))}`,
    )
    .join(', ');
  const hidden = varied.filter((name) => !parameters.includes(name));
  const early = (cell: Cell) => cell.rows < best.rows || (!!cell.dropped && cell !== best);
  const notes = [
    `The best is marked: ${winner}, with ${scoreText(best.score)}.`,
    cells.length < search.cells.length &&
      `${whole(search.cells.length - cells.length)} cells of other kinds of model are not shown.`,
    hidden.length > 0 && `Each place shows its best ${hidden.join(' and ')}.`,
    shown.some(early) &&
      `${up ? 'Cells in brackets' : 'Open markers'} dropped out ${search.method === 'adaptive' ? 'early, on fewer rows or folds' : `of the halving on fewer than ${whole(best.rows)} rows`}.`,
    up && shown.some(({ stop }) => stop === 'time-limit') && 'A star means that the time ran out.',
  ];

  if (!up) {
    const along = shown.toSorted((a, b) => across.placeOf(a) - across.placeOf(b));
    const common = { type: 'scatter', name: '', showlegend: false };
    const curve = {
      ...common,
      mode: 'lines+markers',
      x: along.map(across.placeOf),
      y: along.map(({ score }) => (Number.isFinite(score) ? score : null)),
      error_y: { array: along.map(({ spread }) => spread || 0), thickness: 1, width: 3 },
      hovertext: along.map((cell) => plainText(across.texts[across.placeOf(cell)], 32)),
      hovertemplate: '%{hovertext}: %{y}<extra></extra>',
      line: lineStyle(0),
      marker: { size: 8, symbol: along.map((cell) => (early(cell) ? 'circle-open' : 'circle')) },
    };
    const marker = { symbol: 'circle-open', size: 18, color: colours[4], line: { width: 2 } };
    return makeFigure({
      title,
      notes: [...notes, 'Bars are one standard deviation over the folds.'],
      data: [
        curve,
        { ...common, mode: 'markers', x: [across.placeOf(best)], y: [best.score], marker, hoverinfo: 'skip' },
      ],
      layout: { xaxis: across.axis(), yaxis: axis(metric, shares ? PERCENT : {}) },
    });
  }

  // A few hopeless cells would leave all the good ones the same colour.
  const merits = Float64Array.from(
    shown.filter(({ score }) => Number.isFinite(score)),
    merit,
  ).sort();
  const top = merits.at(-1)!;
  const bottom = [quantile(merits, 0.25), merits[0], top - 0.01].find((value) => value < top) ?? 0;
  const z = Array.from({ length: up.count }, () => new Array<number | null>(across.count).fill(null));
  for (const cell of shown)
    if (Number.isFinite(cell.score)) z[placeOf(cell).y][placeOf(cell).x] = rounded(cell.score, 5);
  const written = shown.map((cell) => {
    const score = scoreText(cell.score).replace('%', '') + (cell.stop === 'time-limit' ? '*' : '');
    const text = !Number.isFinite(cell.score) ? 'failed' : early(cell) ? `(${score})` : score;
    return { ...placeOf(cell), text, shade: (merit(cell) - bottom) / (top - bottom) };
  });
  const { x, y } = placeOf(best);
  // Plotly names a place by its tick, and on a long axis most places have none.
  const place = Math.max(across.count, up.count) <= MOST_TICKS ? '%{x}, %{y}: ' : '';
  const heat = {
    type: 'heatmap',
    z,
    zmin: Math.min(sign * bottom, sign * top),
    zmax: Math.max(sign * bottom, sign * top),
    colorscale: blues,
    reversescale: sign < 0,
    colorbar: colourBar(plainText(metric), shares ? { tickformat: PERCENT.tickformat } : {}),
    hoverongaps: false,
    hovertemplate: `${place}%{z:${shares ? '.2%' : '.4~g'}}<extra></extra>`,
  };
  return makeFigure({
    title,
    notes: [...notes, merits[0] < bottom && 'The worst quarter share the palest colour.'],
    data: [heat, ...(Math.max(across.count, up.count) <= MOST_WRITTEN ? cellText(written, 11) : [])],
    width: 740,
    height: Math.min(480, 160 + 40 * up.count),
    layout: {
      xaxis: across.axis(),
      yaxis: up.axis(),
      shapes: [
        {
          type: 'rect',
          x0: x - 0.5,
          x1: x + 0.5,
          y0: y - 0.5,
          y1: y + 0.5,
          line: { color: colours[1], width: 3 },
        },
      ],
    },
  });
}
