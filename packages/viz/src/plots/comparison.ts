import { checkOptions, rules } from '@svmlab/core';
import { extent } from '@svmlab/core/tallies';
import { isShare } from '@svmlab/core/wording';
import { checkSeriesCount, filled, insist, invalid } from '../checks.js';
import { makeFigure, type Figure, type PlotOptions, type Trace } from '../figure.js';
import { thin } from '../sampling.js';
import { axis, lineStyle, logTicks, markerStyle, PERCENT, roomyExtent } from '../style.js';
import { numberText, wholeText, rounded } from '../text.js';

/** What `compare` gives. */
export interface ComparisonPlotInput {
  readonly metric: string;
  readonly results: readonly {
    readonly name: string;
    readonly seconds: number;
    readonly score: number;
    readonly objective: number | null;
    readonly trace?: readonly {
      readonly seconds: number;
      readonly score: number;
      readonly objective: number | null;
    }[];
  }[];
}

type Result = ComparisonPlotInput['results'][number];
type Moment = Omit<Result, 'name' | 'trace'>;

export interface ComparisonPlotOptions extends PlotOptions {
  /** Draws one of the two panels. */
  readonly only?: 'objective' | 'score';
}

const OWNER = 'plotComparison';
/** Objectives that differ by less than this share are the same but for rounding. */
const LEAST_DISTANCE = 1e-9;
/** Two panels need the whole width. */
const LEGEND_BELOW = { orientation: 'h', x: 0, y: -0.2, yanchor: 'top' };

interface Panel {
  readonly title: string;
  readonly note?: string;
  ticks(traces: Trace[]): object;
  value(moment: Moment): number;
}

/** A solver's way, ending at its result. */
function wayOf(result: Result): Moment[] {
  const { trace = [] } = result;
  const last = trace.at(-1);
  const ended = last && last.score === result.score && last.objective === result.objective;
  return (ended ? [...trace] : [...trace, result]).filter(({ seconds }) => seconds > 0);
}

function objectivePanel(ways: readonly Moment[][]): Panel | undefined {
  const objectives = ways.flat().flatMap(({ objective }) => (Number.isFinite(objective) ? objective! : []));
  if (objectives.length === 0) return undefined;
  const [best] = extent(objectives);
  const distance = (objective: number) => (objective - best) / (Math.abs(best) || 1);
  // A log axis has no 0, so the best goes on a floor under all the others.
  const [nearest] = extent([...objectives.map(distance).filter((share) => share > LEAST_DISTANCE), 1]);
  const floor = 10 ** Math.floor(Math.log10(nearest / 2));
  return {
    title: 'objective: relative distance from the best',
    ticks: (traces) => logTicks(traces, 'y'),
    value: ({ objective }) => Math.max(floor, distance(objective ?? NaN)),
    note: `The best objective, ${numberText(best, 7)}, is drawn at ${numberText(floor)}.`,
  };
}

/** A solver's first scores can be so poor that all the results would look alike, so the axis keeps near those. */
function scorePanel({ metric, results }: ComparisonPlotInput, ways: readonly Moment[][]): Panel {
  const [least, most] = extent(results.map(({ score }) => score));
  const [low, high] = extent(ways.flat().map(({ score }) => score));
  const reach = Math.max(most - least, 0.1 * most);
  const from = Math.max(low, least - reach);
  const to = Math.min(high, most + reach);
  const cut = from < to && (from > low || to < high);
  return {
    title: `test ${metric === 'rmse' ? 'RMSE' : metric}`,
    note: cut ? 'Some early scores lie off the plot.' : undefined,
    ticks: () => ({ ...(isShare(metric) && PERCENT), ...(cut && { range: roomyExtent([from, to]) }) }),
    value: ({ score }) => score ?? NaN,
  };
}

/** The objective and the test score of several solvers against their training time. */
export function plotComparison(comparison: ComparisonPlotInput, options: ComparisonPlotOptions = {}): Figure {
  const schema = { title: rules.text, only: rules.oneOf('objective', 'score') };
  const { title = 'Solvers against time', only } = checkOptions(OWNER, options, schema);
  insist(OWNER, comparison, filled(comparison?.results), 'the result of compare');
  const { results } = comparison;
  checkSeriesCount(OWNER, results.length, 'solvers');
  const ways = results.map(wayOf);
  const objective = only === 'score' ? undefined : objectivePanel(ways);
  if (only === 'objective' && !objective)
    throw invalid(OWNER, 'none of these solvers has an objective. Plot their scores.');
  const score = only === 'objective' ? undefined : scorePanel(comparison, ways);
  const panels = [objective, score].filter((panel) => !!panel);

  const data = panels.flatMap(({ value }, p) =>
    ways.map((way, k): Trace => {
      const known = way.filter((moment) => Number.isFinite(value(moment)));
      const shown = thin(
        known.map(({ seconds }) => Math.log(seconds)),
        known.map(value),
      ).map((i) => known[i]);
      return {
        type: 'scatter',
        mode: 'lines+markers',
        name: wholeText(results[k].name),
        legendgroup: String(k),
        showlegend: p === panels.length - 1,
        x: shown.map(({ seconds }) => rounded(seconds)),
        y: shown.map((moment) => rounded(value(moment), 5)),
        ...(p > 0 && { xaxis: 'x2', yaxis: 'y2' }),
        line: { ...lineStyle(k), width: 1.6 },
        marker: {
          ...markerStyle(k),
          size: shown.map((_, i) => (i === shown.length - 1 ? 11 : shown.length > 40 ? 0 : 6)),
          opacity: 1,
          line: { width: 0 },
        },
      };
    }),
  );
  const time = (more: object) => axis('training time (s)', { ...logTicks(data, 'x'), ...more });
  const two = panels.length === 2;
  return makeFigure({
    title,
    notes: [
      'A large marker is a solver’s result.',
      objective?.note,
      score?.note,
      objective &&
        results.some((result) => result.objective === null) &&
        'A solver of another problem has no objective here.',
    ],
    data,
    height: two ? 400 + 20 * Math.ceil(results.length / 2) : Math.max(400, 20 * results.length + 70),
    layout: {
      xaxis: time(two ? { domain: [0, 0.43] } : {}),
      yaxis: axis(panels[0].title, { ...panels[0].ticks(data.slice(0, ways.length)) }),
      ...(two && {
        xaxis2: time({ domain: [0.57, 1], anchor: 'y2', matches: 'x' }),
        yaxis2: axis(panels[1].title, { ...panels[1].ticks([]), anchor: 'x2' }),
      }),
      showlegend: true,
      legend: { traceorder: 'normal', tracegroupgap: 0, ...(two && LEGEND_BELOW) },
    },
  });
}
