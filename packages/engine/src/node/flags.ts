/**
 * Which of Node's flags reach a pool thread. A Worker refuses those of V8 and of the process, and others are meant for
 * the main script (`--eval`, `--input-type`, `--inspect`, `--test`), so only those that decide what an import gives are
 * passed on. Preloads may be slow or start services: a thread runs them only to load a task that is not JavaScript.
 * Node itself gives every thread NODE_OPTIONS.
 */
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import type { ThreadData } from '../threads/messages.js';

const PASSED_ON =
  /^(conditions|preserve-symlinks|no-addons|enable-source-maps|(no-)?(experimental-)?(strip|transform)-types)$/;

export interface Preload {
  /** The flag's name. */
  readonly how: string;
  readonly specifier: string;
  /** What the specifier is relative to. */
  readonly from: string;
}

export interface NodeThreadData extends ThreadData {
  readonly preloads: readonly Preload[];
}

const preloading = {
  require: { type: 'string', short: 'r' },
  import: { type: 'string' },
  loader: { type: 'string' },
  'experimental-loader': { type: 'string' },
} as const;

function flagsIn(args: string[]) {
  const options = {
    ...preloading,
    conditions: { type: 'string', short: 'C' },
    eval: { type: 'string', short: 'e' },
  } as const;
  const { tokens } = parseArgs({ args, options, strict: false, tokens: true });
  return tokens.filter((token) => token.kind === 'option');
}

export function threadFlags(): string[] {
  if (process.execArgv.length === 0) return [];
  return flagsIn(process.execArgv)
    .filter(({ name }) => PASSED_ON.test(name))
    .map(({ name, value }) => (value === undefined ? `--${name}` : `--${name}=${value}`));
}

export function preloads(): Preload[] {
  const inEnvironment = process.env.NODE_OPTIONS?.match(/(?:"[^"]*"|\S)+/g) ?? [];
  const args = [...inEnvironment.map((word) => word.replaceAll('"', '')), ...process.execArgv];
  if (args.length === 0) return [];
  return flagsIn(args).flatMap(({ name, value }) =>
    Object.hasOwn(preloading, name) && value
      ? { how: name, specifier: value, from: pathToFileURL(join(process.cwd(), 'main.js')).href }
      : [],
  );
}
