/** Default `tune` on tables, beside scikit-learn's tuned SVM and its default boosted trees. */
import type { Column, Table } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { read, sample, split, type Dataset } from 'svmlab';
import { count, percent, table } from '../present.js';
import type { Experiment, Lab } from '../study.js';
import { runPeer, runTune, type Result, type Tuned } from './runners.js';

interface Entry {
  readonly file: string;
  readonly target?: string;
  readonly regression?: boolean;
  /** Of a table too small for one split to say much. */
  readonly splits?: number;
}

const HOUSING: Entry = { file: 'housing.csv.gz', target: 'median_house_value', regression: true };
const TABLES: readonly Entry[] = [
  { file: 'weather.numeric.arff', splits: 3 },
  { file: 'labor.arff', splits: 3 },
  { file: 'penguins.csv', target: 'species', splits: 3 },
  { file: 'titanic.csv', target: 'Survived', splits: 3 },
  { file: 'winequality-red.csv', target: 'quality', regression: true },
  { file: 'adult.data.gz' },
  HOUSING,
];

const HOLDOUT = 0.3;
/** More training rows would take scikit-learn's search minutes. */
const MOST_ROWS = 3000;

/** Every runner gets the columns that svmlab's reader keeps, with each category as a code. */
function toCsv({ x, y }: Dataset<Table>, labels: readonly unknown[] | undefined): string {
  const cell = (column: Column, i: number) => {
    if (column.type === 'categorical') return column.codes[i] < 0 ? '' : `k${column.codes[i]}`;
    return Number.isNaN(column.values[i]) ? '' : column.values[i];
  };
  const rows = Array.from(y!, (answer, i) => [
    ...x.columns.map((column) => cell(column, i)),
    labels ? `k${labels.indexOf(answer)}` : answer,
  ]);
  return [[...x.columns.map((_, c) => `x${c}`), 'y'], ...rows].map((row) => `${row.join()}\n`).join('');
}

type Runner = 'tune' | 'svm' | 'trees';

async function measure(
  lab: Lab,
  entry: Entry,
  runner: Runner,
  seed: number,
  mostRows: number,
): Promise<Result> {
  const { file, target, regression = false } = entry;
  const data = (await read(join(lab.folder, 'tables', file), { target })) as Dataset<Table>;
  const [seen, unseen] = split(data, { holdout: HOLDOUT, seed, stratify: !regression });
  const labels = regression ? undefined : [...new Set(Array.from(data.y!))];
  const scratch = mkdtempSync(join(tmpdir(), 'svmlab-tuning-'));
  try {
    const train = join(scratch, 'train.csv');
    const test = join(scratch, 'test.csv');
    writeFileSync(
      train,
      toCsv(sample(seen, { rows: Math.min(mostRows, seen.x.rows), seed, stratify: !regression }), labels),
    );
    writeFileSync(test, toCsv(unseen, labels));
    if (runner === 'tune')
      return runTune(train, test, ['--target', 'y', '--task', regression ? 'svr' : 'svc']);
    const categorical = data.x.columns.map(({ type }) => type === 'categorical');
    return runPeer(lab, { peer: runner, train, test, regression, categorical });
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** The means over the entry's splits, and the first split's winner. */
async function resultOf(lab: Lab, entry: Entry, runner: Runner, mostRows: number) {
  const results: Result[] = [];
  for (let seed = 0; seed < (entry.splits ?? 1); seed++) {
    const name = `${runner} ${entry.file} ${mostRows} ${seed}`;
    results.push(await lab.piece(name, () => measure(lab, entry, runner, seed, mostRows)));
  }
  const mean = (key: keyof Tuned) =>
    sum(results.map((result) => (result as Tuned)[key] as number)) / results.length;
  return {
    ...(results[0] as Tuned),
    score: mean('score'),
    seconds: mean('seconds'),
    expected: mean('expected'),
  };
}

const shown = ({ regression }: Entry, score: number) =>
  regression ? String(Number(score.toPrecision(4))) : percent(score);

/** Above 0 is a win: in points of accuracy, or as a share of the peer's RMSE. */
function lead({ regression }: Entry, ours: Result, peer: Result): string {
  const gain = regression ? 1 - ours.score / peer.score : ours.score - peer.score;
  if (Math.abs(gain) < 5e-5) return 'ties';
  return `${gain > 0 ? 'wins by' : 'loses by'} ${percent(Math.abs(gain))}${regression ? '%' : ''}`;
}

async function compare(
  lab: Lab,
  entries: readonly Entry[],
  peers: readonly Runner[],
  mostRows: number,
): Promise<string> {
  const rows = [];
  for (const entry of entries) {
    const ours = await resultOf(lab, entry, 'tune', mostRows);
    const { kernel = 'rbf', ...rest } = ours.parameters;
    const learned = Object.entries(rest).flatMap(([name, value]) => (value === true ? name : []));
    const expected = ['accuracy', 'rmse'].includes(ours.metric)
      ? shown(entry, ours.expected)
      : `(${ours.metric})`;
    const row = [entry.file, shown(entry, ours.score), expected, count(ours.seconds)];
    for (const runner of peers) {
      const peer = await resultOf(lab, entry, runner, mostRows);
      row.push(shown(entry, peer.score), count(peer.seconds), lead(entry, ours, peer));
    }
    rows.push([...row, [kernel, ...learned].join(', ')]);
  }
  const heads = peers.flatMap((runner) => [runner === 'svm' ? 'Tuned SVM' : 'Trees', 's', 'tune']);
  return table(['Table', 'tune', 'It expected', 's', ...heads, 'Its model'], rows);
}

export const tables: Experiment = async (lab) => ({
  text: `Accuracy in per cent, or RMSE, on ${100 * HOLDOUT}% of the rows, after training on at most ${MOST_ROWS} of the others. Tables of under 1,000 rows are the mean of three splits. The tuned SVM is GridSearchCV over 16 cells; the trees are HistGradientBoosting with its defaults.\n\n${await compare(lab, TABLES, ['svm', 'trees'], MOST_ROWS)}`,
});

export const housing: Experiment = async (lab) => ({
  text: `RMSE on ${100 * HOLDOUT}% of the rows, after training on all the others.\n\n${await compare(lab, [HOUSING], ['trees'], Infinity)}`,
});
