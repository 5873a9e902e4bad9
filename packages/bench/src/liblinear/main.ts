import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { rules, type SparseMatrix } from '@svmlab/core';
import { read } from '@svmlab/data-io';
import { readLiblinearModel } from '@svmlab/data-io/peer-formats';
import type { DataSpec } from '../case.js';
import { runCommand } from '../command.js';
import { dataFile } from '../data-files.js';
import { count, section, table } from '../present.js';
import { objectiveOf } from './objective.js';

const sets: Record<string, DataSpec> = {
  letter: { name: 'letter' },
  a9a: { name: 'a9a' },
  covtype: { name: 'covtype', rows: 200_000 },
  news20: { name: 'news20', rows: 5000 },
};
const searches: [flags: string, data: DataSpec][] = [
  ['-s 2', { name: 'a9a', rows: 600 }],
  ['-s 0', { name: 'a9a', rows: 600 }],
  ['-s 2', { name: 'letter', rows: 600 }],
  ['-s 11', { name: 'abalone', rows: 600 }],
  ['-s 2', { name: 'news20', rows: 200 }],
  ['-s 11', { name: 'abalone' }],
  ['-s 2', { name: 'letter', rows: 5000 }],
  ['-s 0', { name: 'a9a' }],
  ['-s 2', { name: 'covtype', rows: 100_000 }],
];
/** LIBLINEAR's default `-e` for each `-s`. */
const solvers: Record<string, number> = { 4: 0.1, 5: 0.01, 6: 0.01, 21: 0.01 };
/** Objectives are equal if LIBLINEAR's is within this share above ours. */
const EQUAL = 1e-4;

const usage = `Usage: node packages/bench/dist/liblinear/main.js DATA_FOLDER [4] [5] [6] [21] [search] [options]

Times whole commands of svmlab liblinear-train, on one thread, beside LIBLINEAR's: some values of -s, and -C.

  --program PATH   LIBLINEAR's trainer; -s 21 needs 2.40 or later (default: liblinear-train)
  --sets LIST      for -s, some of: ${Object.keys(sets).join(',')}
  --limit SECONDS  for each run of LIBLINEAR (default: 8)
  --repeats N      keep the best of so many runs, of those under a second (default: 3)`;

const bin = fileURLToPath(new URL('../bin.js', import.meta.resolve('svmlab')));
const ours = [process.execPath, bin, 'liblinear-train', '--threads', '1'];
const parts = [...Object.keys(solvers), 'search'];

await runCommand(
  usage,
  async ({ folder, flags, words, number, names }) => {
    const theirs = [flags.program ?? 'liblinear-train'];
    const limit = number('limit', rules.positive) ?? 8;
    const repeats = number('repeats', rules.whole(1)) ?? 3;
    const scratch = mkdtempSync(join(tmpdir(), 'svmlab-liblinear-'));
    const output = join(scratch, 'model');
    const fileOf = async (spec: DataSpec) =>
      (await dataFile(spec, 'train', { data: folder, mnist: '', scratch })).path;

    /** Undefined if it fails or runs out of time. */
    function time([program, ...first]: string[], ...rest: string[]) {
      let best: { seconds: number; text: string } | undefined;
      for (let k = 0; k < repeats && !(best && best.seconds > 1); k++) {
        const timeout = program === process.execPath ? undefined : 1000 * limit;
        const began = performance.now();
        const { status, stdout } = spawnSync(program, [...first, ...rest], { encoding: 'utf8', timeout });
        const seconds = (performance.now() - began) / 1000;
        if (status !== 0) return undefined;
        if (!best || seconds < best.seconds) best = { seconds, text: stdout };
      }
      return best;
    }
    const shown = (run?: { seconds: number }) => (run ? count(run.seconds) : `none in ${limit}`);

    async function race(s: string, name: string) {
      const path = await fileOf(sets[name]);
      const { x, y } = await read(path, { format: 'libsvm' });
      async function fit(side: string[], ...more: string[]) {
        const run = time(
          side,
          '-q',
          '-s',
          s,
          ...(s === '21' ? ['-n', '0.1'] : ['-B', '1']),
          ...more,
          path,
          output,
        );
        return (
          run && {
            ...run,
            objective: objectiveOf(await readLiblinearModel(output), x as SparseMatrix, y as Float64Array),
          }
        );
      }
      const own = (await fit(ours))!;
      const plain = await fit(theirs);
      let equal = plain;
      let e = solvers[s];
      while (equal && equal.objective > own.objective * (1 + EQUAL) && e > 1e-9)
        equal = await fit(theirs, '-e', String((e /= 4)));
      const excess = plain ? (plain.objective / own.objective - 1).toExponential(1) : '';
      return [
        name,
        own.objective.toPrecision(8),
        shown(own),
        shown(plain),
        excess,
        shown(equal),
        equal ? count(equal.seconds / own.seconds) : '',
      ];
    }

    try {
      console.log(`Node starts in ${shown(time([process.execPath], '-e', '0'))} s.\n`);
      for (const s of Object.keys(solvers).filter((each) => words.length === 0 || words.includes(each))) {
        const lines = [];
        for (const name of names('sets', Object.keys(sets)) ?? Object.keys(sets))
          lines.push(await race(s, name));
        const head = [
          'Data',
          'Objective',
          'svmlab s',
          'LIBLINEAR s',
          'Its excess',
          'At equal objective s',
          'Ratio',
        ];
        section(`-s ${s}`, table(head, lines));
      }
      if (words.length > 0 && !words.includes('search')) return;
      const lines = [];
      for (const [solver, spec] of searches) {
        const path = await fileOf(spec);
        const runs = [ours, theirs].map((side) => time(side, '-q', '-C', ...solver.split(' '), path));
        const found = runs.map((run) => run?.text.match(/(\S+)\s*$/)?.[1] ?? '');
        lines.push([spec.name, spec.rows ?? 'all', solver, ...runs.map(shown), ...found]);
      }
      section(
        '-C',
        table(
          ['Data', 'Rows', 'Solver', 'svmlab s', 'LIBLINEAR s', 'Our best score', 'Its best score'],
          lines,
        ),
      );
    } finally {
      rmSync(scratch, { recursive: true });
    }
  },
  parts,
);
