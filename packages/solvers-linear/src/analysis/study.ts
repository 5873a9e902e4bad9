/** What every analysis shares: checked input, nested samples, and many fits under one signal and one time limit. */
import {
  childSeed,
  createRandom,
  outOfTime,
  rules,
  shareMatrix,
  subset,
  SvmlabError,
  toDataset,
  withJob,
  type CheckedDataset,
  type Dataset,
  type Features,
  type FittedModel,
  type Learner,
  type Rule,
  type Run,
} from '@svmlab/core';
import { invalidData } from '@svmlab/core/checks';
import { range, sum } from '@svmlab/core/numerics';
import { pause } from '@svmlab/engine/threads';

export type StudyStop = 'finished' | 'time-limit';

export interface Study {
  /** The seed of a trial. Those that choose a setting never report on it. */
  seed(use: 'choose' | 'report' | 'data', index: number): number;
  fit(learner: Learner, data: Dataset, seed: number, start?: FittedModel): Promise<FittedModel>;
  /** For predictions. */
  readonly run: Run;
  /** Measures the items in turn. At the time limit it gives the results that are whole. */
  each<Item, Result>(
    phase: string,
    items: readonly Item[],
    measure: (item: Item, earlier: readonly Result[]) => Promise<Result>,
  ): Promise<{ results: Result[]; stop: StudyStop }>;
}

const LATE = Symbol('time limit');
const uses = ['choose', 'report', 'data'];

export function withStudy<T>(given: Run, work: (study: Study) => Promise<T>): Promise<T> {
  return withJob(given, (job) => {
    const { signal, threads, engine, executor } = given;
    const run = { signal, threads, engine, executor };
    return work({
      run,
      seed: (use, index) => childSeed(childSeed(job.seed, uses.indexOf(use)), index),
      async fit(learner, data, seed, start) {
        // Tiny fits run on this thread, and thousands in a row would keep a signal from firing.
        await pause(job);
        if (outOfTime(job)) throw LATE;
        const timeLimit = job.deadline < Infinity ? Math.max(1, job.deadline - Date.now()) / 1000 : undefined;
        const model = await learner.fit(data, { ...run, seed, timeLimit, ...(start && { start }) });
        if (model.report.stop === 'time-limit') throw LATE;
        return model;
      },
      async each(phase, items, measure) {
        const results: Awaited<ReturnType<typeof measure>>[] = [];
        try {
          job.progress?.({ phase, fraction: 0 });
          for (const item of items) {
            results.push(await measure(item, results));
            job.progress?.({ phase, fraction: results.length / items.length });
          }
        } catch (error) {
          if (error !== LATE) throw error;
          return { results, stop: 'time-limit' };
        }
        return { results, stop: 'finished' };
      },
    });
  });
}

export const listOf = ([accepts, expected]: Rule): Rule => [
  (value) => Array.isArray(value) && value.length > 0 && value.every(accepts),
  `a list of which each is ${expected}`,
];

export const seedCount = rules.whole(1, 10_000);

export function insistOn<Options extends object>(
  owner: string,
  options: Options,
  names: (keyof Options)[],
): void {
  const missing = names.filter((name) => options[name] === undefined);
  if (missing.length > 0) throw new SvmlabError('invalid-option', `${owner}: give ${missing.join(' and ')}.`);
}

export function toAnswered(owner: string, name: string, given: Dataset<Features>): CheckedDataset {
  const data = toDataset(given);
  if (!data.y) throw invalidData(`${owner}: ${name} has no y. Give an answer for each row.`);
  return { ...data, x: shareMatrix(data.x) };
}

/** Training and test rows whose answers can be compared. */
export function toPair(owner: string, train: Dataset<Features>, test: Dataset<Features>) {
  const pair = { pool: toAnswered(owner, 'the data', train), test: toAnswered(owner, 'test', test) };
  const ours = typeof pair.pool.y![0];
  const theirs = typeof pair.test.y![0];
  if (ours === theirs) return pair;
  throw invalidData(
    `${owner}: the data's y is of type ${ours} but test's is of type ${theirs}. Use one type for both.`,
  );
}

/** Ascending sizes. By default, up to eight of them halve down from all the rows. */
export function toSizes(owner: string, rows: number, sizes?: readonly number[]): number[] {
  if (!sizes)
    return [7, 6, 5, 4, 3, 2, 1, 0]
      .map((k) => Math.floor(rows / 2 ** k))
      .filter((n) => n >= 20 || n === rows);
  const sorted = [...new Set(sizes)].sort((a, b) => a - b);
  if (sorted.at(-1)! <= rows) return sorted;
  throw new SvmlabError(
    'invalid-option',
    `${owner}: sizes has ${sorted.at(-1)}, but the data has ${rows} rows. Ask for no more than that.`,
  );
}

/** `count` of the numbers below `total`. For one seed, a smaller draw is part of a larger one. */
export function nestedRows(total: number, count: number, seed: number): Int32Array {
  const order = range(total);
  const random = createRandom(seed);
  for (let i = 0; i < count; i++) {
    const j = i + random.below(total - i);
    const row = order[j];
    order[j] = order[i];
    order[i] = row;
  }
  return order.subarray(0, count);
}

export const nestedSample = (pool: CheckedDataset, rows: number, seed: number): CheckedDataset =>
  subset(pool, nestedRows(pool.x.rows, rows, seed).sort());

/** Both forms of one penalty. */
export function penaltyFor({ x, weights }: CheckedDataset, lambda: number): { lambda: number; C: number } {
  return { lambda, C: 1 / (lambda * (weights ? sum(weights) : x.rows)) };
}
