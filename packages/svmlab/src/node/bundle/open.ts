/** Runs the script into which `bundle.js` has put every module. This file is itself run only as part of a program there. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compile } from './code-cache.js';

/** From the build: the hash of the script, and for each package one that depends on it. */
declare const BUILD: { readonly hash: string; readonly dependants: Readonly<Record<string, string>> };

/** What the script asks of the process. */
interface Host {
  /** The URL that a module of this package has outside the bundle, by which other threads find its tasks. */
  url(name: string, path: string): string;
  used(part: string): void;
}

interface Contents {
  command(): Promise<typeof import('../../cli/main.js')>;
  threads(): Promise<typeof import('@svmlab/engine/node-threads')>;
  readonly tasks: readonly { name: string; path: string; load(): Promise<Record<string, unknown>> }[];
}

/** The folder of the svmlab package. */
export const root = join(__dirname, '..', '..');

const folders = new Map([['svmlab', root]]);

function folderOf(name: string): string {
  if (!folders.has(name)) {
    const entry = createRequire(join(folderOf(BUILD.dependants[name]), 'package.json')).resolve(name);
    folders.set(name, dirname(dirname(entry)));
  }
  return folders.get(name)!;
}

export const url: Host['url'] = (name, path) => pathToFileURL(join(folderOf(name), path)).href;

/** The command and the threads run different parts, so each has a cache of its own. */
export function openBundle(user: 'command' | 'thread') {
  const file = join(__dirname, 'modules.cjs');
  const { script, used, save } = compile(readFileSync(file, 'latin1'), file, `${user}-${BUILD.hash}`);
  const contents = {} as Contents;
  script.runInThisContext()(contents, createRequire(file), { url, used } satisfies Host);
  return { ...contents, used, save };
}
