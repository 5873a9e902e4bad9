/** Runs one runner on one case, in a process of its own. */
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Case, Request, Runner } from './case.js';
import { causeIn, runWorker } from './child.js';
import { dataFile, type Folders } from './data-files.js';
import { entriesOf } from './judge.js';
import type { Peers } from './peers.js';
import type { Entry, Measurement } from './results.js';

export interface Settings {
  readonly folders: Folders;
  readonly peers: Peers;
  readonly repeats: number;
  /** A peer is cut off after this many times the fastest peer's time. */
  readonly patience: number;
  /** A cap on the test rows. */
  readonly rows?: number;
  readonly signal?: AbortSignal;
}

/** A run is not repeated once it has had this long. */
const ENOUGH_SECONDS = 8;
/** Cutting off a run this short would save nothing, and lose its warm times. */
const LEAST_LIMIT_SECONDS = 2;

const nodeWorker = (name: string) => [
  process.execPath,
  fileURLToPath(new URL(`workers/${name}.js`, import.meta.url)),
];

function workerFor({ job }: Case, runner: Runner, peers: Peers): string[] {
  if (runner.side === 'ours') return nodeWorker(job.kind === 'product' ? 'product' : 'svmlab');
  return runner.name === 'libsvm-js' ? nodeWorker('libsvm-js') : [...peers.python!, job.kind];
}

/** libsvm-js is never the fastest. It is there to be measured, and runs only on cases that it can finish. */
export function limitFor(entries: readonly Entry[], item: Case, runner: Runner, patience: number): number {
  if (runner.side === 'ours' || runner.name === 'libsvm-js') return item.limitSeconds;
  const others = entriesOf(entries, item, 'peers').filter((entry) => entry.runner !== runner.name);
  const fastest = Math.min(...others.map(({ seconds }) => seconds?.[0] ?? Infinity));
  return Math.min(item.limitSeconds, Math.max(LEAST_LIMIT_SECONDS, patience * fastest));
}

function timeCommand([program, ...args]: string[], repeats: number, limitSeconds: number): Measurement {
  const seconds: number[] = [];
  while (seconds.length <= repeats && seconds.reduce((a, b) => a + b, 0) < ENOUGH_SECONDS) {
    const began = performance.now();
    const { status, stderr, error } = spawnSync(program, args, {
      encoding: 'utf8',
      timeout: Math.ceil(limitSeconds * 1000),
    });
    if ((error as NodeJS.ErrnoException)?.code === 'ETIMEDOUT') return { cutOffSeconds: limitSeconds };
    if (status !== 0) return { error: error?.message ?? (causeIn(stderr) || 'it failed') };
    seconds.push((performance.now() - began) / 1000);
  }
  return { seconds };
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
  if (job.kind === 'command') {
    const model = join(folders.scratch, 'model');
    const command =
      runner.side === 'ours'
        ? [
            process.execPath,
            fileURLToPath(new URL('../../svmlab/bin.js', import.meta.url)),
            'train',
            train!.path,
            ...job.ours,
            '-o',
            model,
          ]
        : [peers.programs[runner.name]!, ...job.theirs, train!.path, model];
    return timeCommand(command, repeats, limitSeconds);
  }

  const test =
    job.kind === 'fit' && job.predict
      ? await dataFile({ name: data!.name, rows }, 'test', folders)
      : undefined;
  const solution = join(folders.scratch, 'solution.json');
  rmSync(solution, { force: true });
  const request = JSON.stringify({
    job,
    runner,
    train,
    test,
    repeats,
    enoughSeconds: ENOUGH_SECONDS,
    solution,
  } satisfies Request);
  const measured = await runWorker([...workerFor(item, runner, peers), request], limitSeconds, signal);
  if (!existsSync(solution) || !peers.python) return measured;
  return { ...measured, ...(await runWorker([...peers.python, 'audit', request], limitSeconds, signal)) };
}
