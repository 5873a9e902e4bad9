/**
 * What Node's pool threads run, and which tasks they can find.
 *
 * Where this package lies as npm installed it, a thread starts from a file and imports each task by its URL. In a user's
 * bundle those files are gone, and the URL is that of the user's server, which must not run again. There a thread starts
 * from the text of a program that has all of svmlab's tasks, and finds them by name.
 */
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { loadedTasks } from '../threads/loaded-tasks.js';
import type { TaskName } from '../threads/messages.js';

export interface PortableProgram {
  /** A script that needs no file, and calls `serveLoaded`. */
  readonly source: string;
  /** The names of its tasks. Whatever gives the program also loads them on this thread. */
  readonly tasks: readonly string[];
}

export interface ThreadPrograms {
  /** A file that starts sooner than the modules do, if there is one. It must call `serveBundle`. */
  file(): string | undefined;
  portable(): Promise<PortableProgram>;
}

/**
 * A CommonJS bundle has no URL. Next.js keeps the URL, and may copy some of the files to it, so the proof of a whole
 * package is a file that nothing in Node imports.
 */
function installedProgram(url: string | undefined): string | undefined {
  if (!url?.startsWith('file:') || !url.endsWith('/dist/node/program.js')) return undefined;
  const near = (path: string) => join(/* turbopackIgnore: true */ fileURLToPath(url), '..', path);
  return existsSync(/* turbopackIgnore: true */ near('../platform.js')) ? near('thread.js') : undefined;
}

const installed = installedProgram(import.meta.url);
export const isBundled = !installed;

let programs: ThreadPrograms | undefined;
let portable: PortableProgram | undefined;

export function setPrograms(given: ThreadPrograms): void {
  programs = given;
}

export const hasProgram = (): boolean => !isBundled || !!programs;

/** In a bundle, this must come before the first thread. */
export async function loadProgram(): Promise<void> {
  portable ??= await programs!.portable();
}

export const threadProgram = (): { code: string; eval: boolean } =>
  installed ? { code: programs?.file() ?? installed, eval: false } : { code: portable!.source, eval: true };

let mainScript: string | undefined;

function isMainScript(module: string): boolean {
  const [, script = ''] = process.argv;
  mainScript ??= existsSync(script) ? pathToFileURL(realpathSync(script)).href : '';
  return module === mainScript;
}

/** Whether a thread can get the task, and without running the user's program again. */
export function canFind({ module, name }: TaskName): boolean {
  if (isBundled) return portable!.tasks.includes(name) && loadedTasks.get(name)?.length === 1;
  return !!module && !isMainScript(module);
}
