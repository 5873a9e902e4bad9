import { aligned, counted, isLoss } from '@svmlab/core/wording';
import { save } from '@svmlab/data-io';
import type { Cell } from '@svmlab/workflow';
import { pick, searchOptions, trialOptions, type CellOptions } from '../options.js';
import type { Plan } from '../plan.js';
import { goalOf } from '../task.js';
import { planTuning, tunePlan, type TuneOptions, type Tuning } from '../tune.js';
import { checkScoring, optionsOf } from './fit-checks.js';
import { choicesOf, modelJson, modelLines } from './fit-report.js';
import type { FitFlags } from './flags.js';
import { openReport } from './report.js';
import {
  baselineText,
  divisionLines,
  foldsName,
  test,
  testJson,
  testLines,
  testSource,
  type Tested,
} from './scores.js';
import { printJson, warn } from './terminal.js';
import { figure, score, seconds, section, settings } from './text.js';
import { dependenceOf, readTrainingRows } from './training-data.js';
import { flagName } from './values.js';

type TuneFlags = FitFlags & Pick<TuneOptions, 'grid' | keyof typeof searchOptions>;

const RUNNERS_UP = 4;

const methodWords = { grid: 'grid search', halving: 'successive halving', adaptive: 'adaptive search' };

/** The winner's own entry, and the cells that are comparable with it, nearest first. */
function contenders({ best, cells, metric }: Tuning): Cell<CellOptions>[] {
  const own = cells.findLast(({ parameters, rows }) => parameters === best.parameters && rows === best.rows)!;
  const distance = ({ score }: Cell<CellOptions>) => Math.abs(score - own.score);
  const rivals = cells.filter(
    (cell) => cell !== own && cell.rows === own.rows && !cell.dropped && !Number.isNaN(cell.score),
  );
  const [top] = rivals.toSorted((a, b) => (isLoss(metric) ? a.score - b.score : b.score - a.score));
  const nearest = rivals.filter((cell) => cell !== top).sort((a, b) => distance(a) - distance(b));
  return [own, ...(top ? [top] : []), ...nearest].slice(0, RUNNERS_UP + 1);
}

const shown = (value: unknown) =>
  typeof value === 'number'
    ? figure(value, 6)
    : typeof value === 'boolean'
      ? value
        ? 'yes'
        : 'no'
      : ((value as { id?: string }).id ?? value);

function searchLines(tuning: Tuning, flags: TuneFlags, plan: Plan) {
  const { metric, method, best, cells, baseline, division, seconds: took } = tuning;
  const listed = contenders(tuning);
  const [own, top] = listed;
  // A switch that is off in all of them would only widen the table.
  const names = (Object.keys(best.parameters) as (keyof CellOptions)[]).filter((name) =>
    listed.some(({ parameters }) => parameters[name] !== false),
  );
  const rows = listed.map((cell) => [
    ...names.map((name) => shown(cell.parameters[name])),
    score(metric, cell.score),
    `± ${score(metric, cell.spread)}`,
  ]);
  const tried = counted(new Set(cells.map(({ parameters }) => parameters)).size, 'cell');
  const folds =
    best.scores.length > 1
      ? foldsName(best.scores.length, division, flags.group)
      : 'one fold of held-out rows';
  const isSimpler = top && (isLoss(metric) ? top.score < own.score : top.score > own.score);
  const chosen = Object.entries(best.parameters).filter(([, value]) => value !== false);
  const words = chosen.map(([name, value]) =>
    value === true ? flagName(name).slice(2) : settings({ [name]: value }),
  );
  const isPart =
    best.rows < plan.data.x.rows / 2 &&
    best.rows === Math.max(...cells.map(({ rows }) => rows)) &&
    best.rows > cells[0].rows;
  return [
    ...section(
      'Search',
      `${tried} by ${methodWords[method]} over ${folds}, in ${seconds(took)} (--grid, --method)`,
      ...divisionLines(division),
      ...aligned([[...names.map((name) => flagName(name).replace(/^-+/, '')), metric, 'spread'], ...rows], 0),
      baselineText(metric, baseline, goalOf(plan)),
    ),
    ...section(
      'Best',
      `${words.join(', ')}: ${metric} ${score(metric, best.score)}`,
      isSimpler && 'the simplest cell that the folds cannot tell from the top one',
      score(metric, best.score) !== score(metric, own.score) &&
        `expect that score on new rows: the folds' ${score(metric, own.score)} includes the luck of being chosen`,
      isPart &&
        `judged on ${counted(best.rows, 'training row')}, so the model of them all may do a little better`,
    ),
  ];
}

/** The first Ctrl-C ends the search, which still gives its best model so far. A second one ends the process. */
async function untilInterrupted<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const abort = () => controller.abort();
  process.once('SIGINT', abort);
  return work(controller.signal).finally(() => process.off('SIGINT', abort));
}

export async function tuneCommand(file: string, flags: TuneFlags): Promise<void> {
  const { output, json } = flags;
  const report = openReport('tune', file, flags, [flags.test, flags.weightsFile]);
  const { say } = report;
  const given = optionsOf('tune', flags);
  const rows = await readTrainingRows(file, { folds: 5, ...flags });
  const own = { ...searchOptions, ...trialOptions, grid: true };
  const options = { ...given, ...pick(flags, own), ...dependenceOf(rows.data, flags) };
  const plan = await planTuning(rows.data, options);
  await checkScoring(plan, flags);
  const choices = choicesOf(plan);
  report.begin(choices);

  const tuning = await untilInterrupted((signal) => tunePlan(plan, { ...options, signal }));
  const { model, warnings, ...search } = tuning;
  warn(warnings);
  if (model && output !== undefined) await save(model, output);
  say(searchLines(tuning, flags, plan));
  if (model) say([...modelLines(model, model.report.seconds), ...section('Saved', output)]);
  let tested: Tested | undefined;
  try {
    tested = model && rows.test && (await test(model, rows.test, flags));
    if (tested) say(testLines(tested, testSource(flags), rows.division));
  } finally {
    report.close();
  }
  if (search.stop === 'aborted') process.exitCode = 130;
  await report.write(choices, { model, data: rows.data, test: rows.test, scores: tested?.scores, tuning });
  if (!json) return;
  printJson({
    ...(model && modelJson(choices, model, model.report.seconds)),
    ...(tested && testJson(tested)),
    search,
  });
}
