import { SvmlabError } from './errors.js';
import { sharedWord } from './memory.js';
import { checkOptions, rules } from './options.js';

export type EngineChoice = 'auto' | 'native' | 'wasm' | 'webgpu';
export const engineChoices: readonly EngineChoice[] = ['auto', 'native', 'wasm', 'webgpu'];

export interface Progress {
  /** What is being done, in a few words. */
  readonly phase: string;
  /** An estimate of how much of this phase is done, from 0 to 1. */
  readonly fraction: number;
  /** Since the run began. */
  readonly seconds: number;
  readonly objective?: number;
  readonly gap?: number;
  /** A warning that should not wait for the end of the fit. The report has it too. */
  readonly warning?: string;
}

/** How a computation is run, as against what it computes. */
export interface Run {
  /** Rejects the run with the code `aborted`. */
  readonly signal?: AbortSignal;
  /** In seconds. A fit that meets it gives its best model so far, and says so. */
  readonly timeLimit?: number;
  readonly onProgress?: (progress: Progress) => void;
  /** Default 0. */
  readonly seed?: number;
  /** Default: every core. */
  readonly threads?: number;
  readonly engine?: EngineChoice;
  /** Where independent tasks go. Default: the thread pool. */
  readonly executor?: Executor;
}

/** The part of a job that can travel to another thread. */
export interface JobSettings {
  readonly seed: number;
  readonly threads?: number;
  readonly engine: EngineChoice;
  /** In milliseconds of `Date.now()`; infinite without a time limit. */
  readonly deadline: number;
  /** Its one element turns non-zero on abort. It is in shared memory wherever there are threads. */
  readonly abortFlag: Int32Array;
  /** One word, shared like `abortFlag`, in which engines record what they did. */
  readonly engineNotes?: Int32Array;
}

/** A run in progress, as the code that does the work sees it on any thread. */
export interface Job extends JobSettings {
  readonly executor?: Executor;
  /** A prediction does not wait for the threads that fits hold, unless it is itself part of a fit. */
  readonly lane?: 'fit' | 'prediction';
  /** Absent when nobody is listening. */
  readonly progress?: (progress: Omit<Progress, 'seconds'>) => void;
}

/** Work that any thread can find: the export `name` of the module at the URL `module`. Input and output are cloneable. */
export interface Task<Input, Output> {
  readonly module: string;
  readonly name: string;
  readonly run: (input: Input, job: Job) => Output | Promise<Output>;
}

export interface Executor {
  /** How many tasks it can run at once on other machines. With it, DC-SVM spreads its top level too. */
  readonly workers?: number;
  /** Of one that reuses earlier results: the same executor with none reused, for work that is timed. */
  readonly afresh?: Executor;
  submit<Input, Output>(task: Task<Input, Output>, input: Input, job: Job): Promise<Output>;
}

export function throwIfAborted(job: JobSettings): void {
  if (Atomics.load(job.abortFlag, 0) !== 0) throw new SvmlabError('aborted', 'The run was aborted.');
}

/** What long loops poll: throws after an abort, and otherwise tells whether the time limit has passed. */
export function outOfTime(job: JobSettings): boolean {
  throwIfAborted(job);
  return Date.now() >= job.deadline;
}

/**
 * Whether work that started at `began`, by `Date.now()`, may have cut corners for its time limit, and so must not be kept
 * for a later run. Solvers give their first phases a share of the time, and no such share is under a quarter.
 */
export function mayHaveHurried(job: JobSettings, began: number): boolean {
  return Date.now() - began >= (job.deadline - began) / 5;
}

export const runRules = {
  signal: rules.having('addEventListener', "an AbortSignal, such as a controller's signal"),
  timeLimit: rules.positive,
  onProgress: rules.function,
  seed: rules.whole(0, 2 ** 32 - 1),
  threads: rules.whole(1, 256),
  engine: rules.oneOf(...engineChoices),
  executor: rules.having('submit', 'an Executor'),
};

/**
 * Where a notebook's kernel leaves a function that every run on its thread passes through, to be given the interrupt
 * button and a progress bar. It is a global so that any copy of this package finds it.
 */
const SUPERVISOR = Symbol.for('svmlab.supervisor');
type Supervisor = <T>(run: Run, start: (run: Run) => Promise<T>) => Promise<T>;

/** Checks a user's `Run`, starts its clock, and gives `work` the job. An error in `onProgress` ends the run. */
export async function withJob<T>(run: Run, work: (job: Job) => T | Promise<T>): Promise<T> {
  const checked = checkOptions('run', run, runRules);
  const supervise = Reflect.get(globalThis, SUPERVISOR) as Supervisor | undefined;
  return supervise ? supervise(checked, (watched) => runJob(watched, work)) : runJob(checked, work);
}

const innerSignals = new WeakSet<AbortSignal>();

/** For work that a fit starts through a public verb, such as the scoring of a fold. Its runs keep to the fits' threads. */
export function innerController(): AbortController {
  const controller = new AbortController();
  innerSignals.add(controller.signal);
  return controller;
}

async function runJob<T>(run: Run, work: (job: Job) => T | Promise<T>): Promise<T> {
  const { signal, timeLimit = Infinity, onProgress, ...rest } = run;
  const began = Date.now();
  const abortFlag = sharedWord();
  const abort = () => void Atomics.store(abortFlag, 0, 1);
  const listenerErrors: unknown[] = [];
  let live = true;
  const progress: Job['progress'] = (update) => {
    try {
      if (live && abortFlag[0] === 0) onProgress?.({ ...update, seconds: (Date.now() - began) / 1000 });
    } catch (error) {
      listenerErrors.push(error);
      abort();
    }
  };
  const deadline = began + timeLimit * 1000;
  const job: Job = {
    seed: 0,
    engine: 'auto',
    ...rest,
    ...(signal && innerSignals.has(signal) && { lane: 'fit' as const }),
    deadline,
    abortFlag,
    engineNotes: sharedWord(),
    progress: onProgress && progress,
  };
  if (signal?.aborted) abort();
  signal?.addEventListener('abort', abort);
  try {
    throwIfAborted(job);
    const result = await work(job);
    throwIfAborted(job);
    return result;
  } catch (error) {
    // Tasks that are still running belong to a failed run.
    abort();
    throw listenerErrors.length > 0 ? listenerErrors[0] : error;
  } finally {
    live = false;
    signal?.removeEventListener('abort', abort);
  }
}
