/** Runs svmlab's command or a peer, each in a fresh process, so that its time includes starting threads and compiling. */
import { SvmlabError } from '@svmlab/core';
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Tuning } from 'svmlab';
import { causeIn, environment } from '../child.js';
import { findPeers } from '../peers.js';
import type { Lab } from '../study.js';

const bin = join(dirname(createRequire(import.meta.url).resolve('svmlab')), '../bin.js');
const script = fileURLToPath(new URL('../../src/tuning/peer.py', import.meta.url));

function output<Result>(program: string, args: readonly string[]): Result {
  const { status, stdout, stderr } = spawnSync(program, args, {
    env: environment,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  if (status !== 0) throw new SvmlabError('unavailable', `${args[0]} failed: ${causeIn(stderr)}`);
  return JSON.parse(stdout) as Result;
}

/** Accuracy as a fraction, or the RMSE; and seconds from loaded data to a model. */
export interface Result {
  readonly score: number;
  readonly seconds: number;
}

export interface Tuned extends Result {
  readonly parameters: Tuning['best']['parameters'];
  /** What `tune` said to expect, by its own metric. */
  readonly expected: number;
  readonly metric: string;
  readonly fitSeconds: number;
}

/** What a command prints with `--json`. */
export const runSvmlab = <Printed>(args: readonly string[]) =>
  output<Printed>(process.execPath, [bin, ...args, '--json']);

export function runTune(train: string, test: string, flags: readonly string[] = []): Tuned {
  type Printed = { accuracy?: number; rmse?: number; fitSeconds: number; search: Tuning };
  const { accuracy, rmse, fitSeconds, search } = runSvmlab<Printed>([
    'tune',
    train,
    '--test',
    test,
    ...flags,
  ]);
  const { seconds, metric, best } = search;
  return {
    score: rmse ?? accuracy! / 100,
    seconds,
    fitSeconds,
    metric,
    parameters: best.parameters,
    expected: best.score,
  };
}

let python: string | undefined;

/** `request` is as the script describes. */
export function runPython<Printed>({ peers }: Lab, file: string, request: object): Printed {
  python ??= findPeers(peers ?? process.env.SVMLAB_PEERS).python?.[0];
  if (!python)
    throw new SvmlabError('unavailable', 'No Python has scikit-learn. Name its folder with --peers.');
  return output(python, [file, JSON.stringify(request)]);
}

export const runPeer = (lab: Lab, request: object) => runPython<Result>(lab, script, request);
