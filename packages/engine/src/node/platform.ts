/** What Node has: threads and the native addon. `../platform.ts` is this module for everywhere else. */
import type { Executor, Job } from '@svmlab/core';
import { announce, named } from '@svmlab/core/checks';
import { throwIfAborted } from '@svmlab/core/jobs';
import type * as page from '../page/programs.js';
import { helpers } from '../threads/team.js';
import { shareAddon } from './addon.js';
import { cores, pool } from './pool.js';
import { canFind, hasProgram, isBundled, loadProgram, setPrograms, type ThreadPrograms } from './program.js';

export { loadNative } from './addon.js';

const KEEP_OUTSIDE =
  'Install svmlab beside the bundle and leave it out: --external:svmlab in esbuild, ssr.external in Vite, serverExternalPackages in Next.js';

/** Why there are no threads, with the remedy. */
function obstacle(): string | undefined {
  if (process.permission?.has('worker') === false)
    return "Node's permissions forbid threads. Start it with --allow-worker";
  return hasProgram()
    ? undefined
    : 'this bundle lacks the program of the threads. Import from "svmlab", which has it';
}

let preparation: Promise<unknown> | undefined;
const prepare = () => (preparation ??= Promise.all([loadProgram(), shareAddon()]));

const executor: Executor = {
  async submit(task, input, job) {
    if (isBundled) await prepare();
    if (canFind(task)) return pool.submit(task, input, job);
    throwIfAborted(job);
    const remedy = 'Define it in a module of its own, and leave that and svmlab out of any bundle';
    announce([`No thread can load the task ${task.name}, so it runs on the caller's. ${remedy}.`], job);
    return task.run(input, job);
  },
};

export let threadPool = obstacle() ? undefined : executor;

/** Has later threads start from these. */
export function useThreadPrograms(programs: ThreadPrograms): void {
  setPrograms(programs);
  threadPool = obstacle() ? undefined : executor;
}

export function startThreads(wanted: number): void {
  if (!threadPool) return;
  if (!isBundled) return pool.startThreads(wanted);
  // A failure is left for the first task to report.
  prepare().then(
    () => pool.startThreads(wanted),
    () => {},
  );
}

export const threadsFor = (wanted = cores): number => (threadPool || helpers() ? wanted : 1);

/** Threads share memory, so tasks gain nothing by travelling together. */
export const runTogether: typeof page.runTogether = undefined;

/** For the report of a fit on `engine`: the speed that it lost by how the program was deployed. */
export function lossWarnings(engine: string, job: Job): string[] {
  const warnings = [];
  if (!threadPool && !job.executor && (job.threads ?? cores) > 1)
    warnings.push(`The fit ran on the caller's thread alone, because ${obstacle()}.`);
  if (isBundled && engine === 'wasm' && job.engine === 'auto')
    warnings.push(
      `A bundle cannot hold the native engine, so the slower WebAssembly one did this fit. ${KEEP_OUTSIDE}. To accept it, use ${named('engine', 'wasm')}.`,
    );
  return warnings;
}
