import { SvmlabError } from '@svmlab/core';
import { readFileSync } from 'node:fs';
import * as v from 'valibot';
import { writeFile } from '@svmlab/data-io/writing';
import type { Case, Runner } from './case.js';

const number = v.optional(v.number());
const times = v.optional(v.array(v.number()));

/** One fit of a sweep. It has no time if it was cut off. */
const cell = v.object({ seconds: number, objective: number, stop: v.optional(v.string()) });

const measurement = v.object({
  /** The first run in the process, and then the warm ones. */
  seconds: times,
  /** The first runs of more fresh processes. */
  freshSeconds: times,
  predictSeconds: times,
  cells: v.optional(v.array(cell)),
  /** Its first run had not ended after this long. */
  cutOffSeconds: number,
  peakBytes: number,
  accuracy: number,
  objective: number,
  /** From the check of the optimality conditions. */
  violation: number,
  infeasibility: number,
  /** What one run gets through, in the unit of the case's rate. */
  work: number,
  /** Of our first run: its work, and its threads' time as shares of all the cores'. */
  steps: number,
  kernelValues: number,
  engineShare: number,
  scriptShare: number,
  /** The solver that `auto` chose, or an engine's instruction set. */
  detail: v.optional(v.string()),
  stop: v.optional(v.string()),
  error: v.optional(v.string()),
});

const entry = v.object({
  case: v.string(),
  runner: v.string(),
  /** The data and the job, so that a cut-down or outdated run is never set beside another. */
  setting: v.string(),
  machine: v.string(),
  /** The peer's version. */
  version: v.optional(v.string()),
  ...measurement.entries,
});

export type Measurement = v.InferOutput<typeof measurement>;
export type Entry = v.InferOutput<typeof entry>;

export const settingOf = ({ data, job }: Case) => JSON.stringify({ data, job });

/** The latest entry for a runner on a case as it now stands. */
export function entryFor(entries: readonly Entry[], item: Case, runner: Runner['name']): Entry | undefined {
  const setting = settingOf(item);
  return entries.findLast((e) => e.case === item.name && e.runner === runner && e.setting === setting);
}

function median(values: readonly number[]): number | undefined {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return sorted.length > 0 ? (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2 : undefined;
}

/** The median of the warm runs, or the first run if it was too long to repeat. */
export const typical = (seconds: readonly number[] = []) =>
  median(seconds.length > 1 ? seconds.slice(1) : seconds);

/** The median of the first runs in fresh processes. */
export const cold = ({ seconds = [], freshSeconds = [] }: Measurement) =>
  median([...seconds.slice(0, 1), ...freshSeconds]);

export function loadEntries(path: string): Entry[] {
  try {
    return v.parse(v.array(entry), JSON.parse(readFileSync(path, 'utf8')));
  } catch (cause) {
    throw new SvmlabError(
      'invalid-file',
      `${path} holds no results (${(cause as Error).message}). Give --json a new file, or one that it wrote.`,
      { cause },
    );
  }
}

export function saveEntries(path: string, entries: readonly Entry[]): Promise<void> {
  const latest = new Map(entries.map((e) => [JSON.stringify([e.case, e.runner, e.setting]), e]));
  return writeFile(path, `${JSON.stringify([...latest.values()], null, 1)}\n`);
}
