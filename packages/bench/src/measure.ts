/** Runs one runner on one case, in a process of its own. */
import { sum } from '@svmlab/core/numerics';
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Case, Job, Problem, Request, Runner } from './case.js';
import { causeIn, runWorker } from './child.js';
import { dataFile, type Folders } from './data-files.js';
import { entriesOf } from './judge.js';
import type { Peers } from './peers.js';
import type { Entry, Measurement } from './results.js';

export interface Settings {
  readonly folders: Folders;
  readonly peers: Peers;
  readonly repeats: number;
  /** The most processes in which a short first run is timed. */
  readonly fresh: number;
  /** A peer is cut off after this many times the fastest peer's time. */
  readonly patience: number;
  /** A cap on the test rows. */
  readonly rows?: number;
  readonly signal?: AbortSignal;
}

/** A run is not repeated once it has had this long. */
const ENOUGH_SECONDS = 2;
/** A whole command is run at most this often. */
const COMMAND_RUNS = 21;
/** Cutting off a run this short would save nothing. */
const LEAST_LIMIT_SECONDS = 1;

const nodeWorker = (name: string) => [
  process.execPath,
  fileURLToPath(new URL(`workers/${name}.js`, import.meta.url)),
];

function workerFor({ job }: Case, runner: Runner, peers: Peers): string[] {
  if (runner.side === 'ours') return nodeWorker(job.kind === 'product' ? 'product' : 'svmlab');
  return runner.name === 'libsvm-js' ? nodeWorker('libsvm-js') : [...peers.python!, job.kind];
}

/** A peer is cut off once another has been faster. */
export function limitFor(entries: readonly Entry[], item: Case, runner: Runner, patience: number): number {
  if (runner.side === 'ours') return item.limitSeconds;
  const others = entriesOf(entries, item, 'peers').filter((entry) => entry.runner !== runner.name);
  const fastest = Math.min(...others.map(({ seconds }) => seconds?.[0] ?? Infinity));
  return Math.min(item.limitSeconds, Math.max(LEAST_LIMIT_SECONDS, patience * fastest));
}

function timeCommand([program, ...args]: string[], limitSeconds: number): Measurement {
  const seconds: number[] = [];
  while (seconds.length < COMMAND_RUNS && sum(seconds) < ENOUGH_SECONDS) {
    const began = performance.now();
    const { status, stderr, error } = spawnSync(program, args, {
      encoding: 'utf8',
      timeout: Math.ceil(limitSeconds * 1000),
    });
    if ((error as NodeJS.ErrnoException)?.code === 'ETIMEDOUT') return { cutOffSeconds: limitSeconds };
    if (status !== 0) return { error: error?.message ?? (causeIn(stderr) || 'it failed') };
    seconds.push((performance.now() - began) / 1000);
  }
  return { seconds: seconds.slice(0, 1), freshSeconds: seconds.slice(1) };
}

function commandFor({ job }: Case, runner: Runner, { peers, folders }: Settings, file: string): string[] {
  const { ours, theirs } = job as Extract<Job, { kind: 'command' }>;
  const model = join(folders.scratch, 'model');
  const bin = fileURLToPath(new URL('../../svmlab/bin.js', import.meta.url));
  if (runner.side === 'ours') return [process.execPath, bin, 'train', file, ...ours, '-o', model];
  if (runner.name === 'empty-node') return [process.execPath, '-e', ''];
  return [peers.programs[runner.name]!, ...theirs, file, model];
}

type Start = (changes?: Partial<Request>) => Promise<Measurement>;

/** A fit that is cut off ends its process, and another goes on from the next. */
async function sweep(problems: readonly Problem[], start: Start): Promise<Measurement> {
  const cells: Measurement['cells'] = [];
  while (cells.length < problems.length) {
    const part = await start({ job: { kind: 'sweep', problems: problems.slice(cells.length) } });
    if (part.error) return { error: part.error };
    cells.push(...(part.cells ?? []), ...(part.cutOffSeconds ? [{}] : []));
  }
  return { cells };
}

/** One process gives the warm times and the answer. If its first fit was short, more repeat only that. */
async function fitAfresh(processes: number, start: Start): Promise<Measurement> {
  const measured = await start();
  if (!measured.seconds || measured.error || measured.seconds[0] >= ENOUGH_SECONDS) return measured;
  const freshSeconds: number[] = [];
  while (freshSeconds.length < processes - 1) {
    const { seconds, cutOffSeconds, error } = await start({ repeats: 0, timeOnly: true });
    if (error) return { error };
    freshSeconds.push(seconds?.[0] ?? cutOffSeconds!);
  }
  return { ...measured, freshSeconds };
}

export async function measure(
  item: Case,
  runner: Runner,
  limitSeconds: number,
  settings: Settings,
): Promise<Measurement> {
  const { folders, peers, repeats, rows, signal } = settings;
  const { data, job } = item;
  const train = data && (await dataFile(data, 'train', folders));
  if (job.kind === 'command')
    return timeCommand(commandFor(item, runner, settings, train!.path), limitSeconds);

  const predicts = job.kind === 'fit' && job.predict;
  const test = predicts ? await dataFile({ name: data!.name, rows }, 'test', folders) : undefined;
  const solution = join(folders.scratch, 'solution.json');
  rmSync(solution, { force: true });
  const request: Request = { job, runner, train, test, repeats, enoughSeconds: ENOUGH_SECONDS, solution };
  const run = (worker: readonly string[], changes?: Partial<Request>) =>
    runWorker([...worker, JSON.stringify({ ...request, ...changes })], limitSeconds, signal);
  const start: Start = (changes) => run(workerFor(item, runner, peers), changes);
  if (job.kind === 'sweep') return sweep(job.problems, start);
  const isFirstFitJudged = job.kind === 'fit' && item.goals.some((goal) => goal.measure === 'time');
  const measured = await fitAfresh(isFirstFitJudged ? settings.fresh : 1, start);
  if (!existsSync(solution) || !peers.python) return measured;
  return { ...measured, ...(await run([...peers.python, 'audit'])) };
}
