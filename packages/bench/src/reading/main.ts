import { spawnSync } from 'node:child_process';
import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { rules } from '@svmlab/core';
import { runCommand } from '../command.js';
import { count, section, table } from '../present.js';
import { tableFile, tables } from './tables.js';

const usage = `Usage: node packages/bench/dist/reading/main.js SCRATCH_FOLDER [options]

Writes CSV files into the folder, unless they are there, and times a first read of each in a new process.

  --megabytes N     the size of each file (default: 100)
  --only LIST       some of: ${Object.keys(tables).join(',')}
  --repeats N       keep the best of so many reads (default: 3)
  --python PROGRAM  a Python that has pandas (default: the one in SVMLAB_PEERS, or python3)`;

interface Measured {
  readonly seconds: number;
  /** The most bytes in memory, beyond those of the idle process. */
  readonly peak: number;
  /** The bytes of the encoded features, as float64. */
  readonly matrix?: number;
}

/** pandas is left its defaults, so unlike svmlab it leaves dates as text and counts no distinct values. */
const PANDAS = `
import json, resource, sys, time, pandas
peak = lambda: 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
before, began = peak(), time.perf_counter()
pandas.read_csv(sys.argv[1])
print(json.dumps({'seconds': time.perf_counter() - began, 'peak': peak() - before}))`;

function best(repeats: number, program: string, words: readonly string[]): Measured | undefined {
  const runs = Array.from({ length: repeats }, () => spawnSync(program, words, { encoding: 'utf8' }));
  const failed = runs.find(({ status }) => status !== 0);
  if (!failed)
    return runs.map(({ stdout }): Measured => JSON.parse(stdout)).sort((a, b) => a.seconds - b.seconds)[0];
  console.error(`${program}: ${failed.error?.message ?? failed.stderr.trim().split('\n').at(-1)}`);
  return undefined;
}

await runCommand(usage, async ({ folder, flags, number, names }) => {
  const megabytes = number('megabytes', rules.positive) ?? 100;
  const repeats = number('repeats', rules.whole(1)) ?? 3;
  const { SVMLAB_PEERS: peers } = process.env;
  const python = flags.python ?? (peers ? join(peers, 'python') : 'python3');
  mkdirSync(folder, { recursive: true });
  const lines = (names('only', Object.keys(tables)) ?? Object.keys(tables)).map((name) => {
    const path = tableFile(folder, name, megabytes);
    const { size } = statSync(path);
    const own = best(repeats, process.execPath, [fileURLToPath(new URL('once.js', import.meta.url)), path]);
    const pandas = best(repeats, python, ['-c', PANDAS, path]);
    if (!own) process.exitCode = 1;
    const figures = (run?: Measured) =>
      run ? [count(size / run.seconds, 1e6), count(run.peak, 1e6)] : ['', ''];
    return [
      name,
      ...figures(own),
      ...(own ? [count(own.matrix!, 1e6), count(own.peak / own.matrix!)] : ['', '']),
      ...figures(pandas),
    ];
  });
  const head = ['Table', 'MB/s', 'Peak MB', 'Matrix MB', 'Peak / matrix', 'pandas MB/s', 'pandas peak MB'];
  section(`Reading ${megabytes} MB of CSV`, table(head, lines));
});
