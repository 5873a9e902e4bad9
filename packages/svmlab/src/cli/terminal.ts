/** All that the command line writes: results on stdout; warnings, errors and progress on stderr. */
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Writable } from 'node:stream';
import { SvmlabError, type Progress } from '@svmlab/core';
import { plain, plainJson } from '@svmlab/core/wording';
import type { SingleBar } from 'cli-progress';

/** A bar that would be gone by now is only a flicker. */
const BAR_AFTER_SECONDS = 0.3;
/** A shorter job is reported all at once, so that a warning about its model can come first. */
const CHOICES_AFTER_SECONDS = 3;

const warned = new Set<string>();
const held: string[] = [];
let bar: SingleBar | undefined;
let reword = (message: string) => message;

/** A message of the library's, in the words of the command line. */
export const reworded = (message: string) => reword(message);

/** For a message that quotes the command line, where a cluster's URL may have been put in the wrong place. */
export const withoutPasswords = (message: string) => message.replace(/(rediss?:\/\/).*@/gi, '$1***@');

function clearBar(): void {
  bar?.stop();
  bar = undefined;
}

function drawBar({ phase, fraction }: Pick<Progress, 'phase' | 'fraction'>): void {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb' || process.uptime() < BAR_AFTER_SECONDS) return;
  const payload = { phase, elapsed: Math.round(process.uptime()) };
  if (bar) return bar.update(fraction, payload);
  // Progress can come from a loop that never yields, so this cannot wait for an import.
  const { SingleBar, Presets } = createRequire(import.meta.url)(
    'cli-progress',
  ) as typeof import('cli-progress');
  // The cursor and line wrapping are left as they are, so that there is nothing to restore after Ctrl-C.
  const format = '{bar} {percentage}%  {elapsed} s  {phase}';
  bar = new SingleBar({ format, barsize: 30, clearOnComplete: true, linewrap: true }, Presets.shades_classic);
  bar.start(1, fraction, payload);
}

/** Each warning is printed once, however often it comes. */
export function warn(warnings: readonly string[]): void {
  for (const warning of warnings) {
    if (warned.has(warning)) continue;
    warned.add(warning);
    clearBar();
    process.stderr.write(`warning: ${plain(reword(warning))}\n`);
  }
}

const wording = (warning: string) => warning.replace(/-?\d[\d.,]*(e[+-]?\d+)?/g, '');

/** For warnings from folds, which repeat those of the whole fit with other figures in them. */
export function warnOfNew(warnings: readonly string[]): void {
  const known = new Set([...warned].map(wording));
  warn(warnings.filter((warning) => !known.has(wording(warning))));
}

export const warningsSoFar = () => [...warned];

export function onProgress(progress: Progress): void {
  if (progress.warning) return warn([progress.warning]);
  if (held.length > 0 && progress.seconds > CHOICES_AFTER_SECONDS) print([]);
  drawBar(progress);
}

export function write(text: string | Uint8Array): void {
  clearBar();
  process.stdout.write(text);
}

export function print(lines: readonly string[], first: readonly string[] = []): void {
  write([...first, ...held.splice(0), ...lines].map((line) => `${plain(line)}\n`).join(''));
}

/** Prints these once the work is well under way, so that a fit which is refused leaves nothing on stdout. */
export function printSoon(lines: readonly string[]): void {
  held.push(...lines);
}

/** For a part of a JSON result, whose warnings are among those at the end. */
export const unwarned = (part: object) => ({ ...part, warnings: undefined });

/** Every such object ends with the warnings that went to stderr. */
export function printJson(result: object): void {
  const json = JSON.stringify({ ...result, warnings: warningsSoFar().map(reworded) }, (_, value) =>
    ArrayBuffer.isView(value) ? [...(value as Float64Array)] : value,
  );
  write(`${plainJson(json)}\n`);
}

function describe(error: unknown): string {
  if (error instanceof SvmlabError) return reword(error.message);
  const message = error instanceof Error ? error.message : String(error);
  if (/allocation failed|out of memory|could not allocate/i.test(message))
    return `There is not enough memory (${message}). Use fewer rows (--rows N), or stream them (--stream).`;
  return `${message.replace(/\.$/, '')}. This looks like a fault in svmlab: SVMLAB_DEBUG=1 shows where it arose.`;
}

export function fail(error: unknown): void {
  clearBar();
  process.stderr.write(`error: ${plain(describe(error))}\n`);
  if (process.env.SVMLAB_DEBUG) console.error(error);
  process.exitCode = error instanceof SvmlabError && error.code === 'aborted' ? 130 : 1;
}

/** A reader that stops early, as `head` does, is no failure: the command goes on, and still writes its files. */
const readerLeft = ({ code }: NodeJS.ErrnoException) => code === 'EPIPE' || code === 'ECONNRESET';

function onStdoutError(error: Error): void {
  if (readerLeft(error) || process.exitCode) return;
  const message = `The output is cut short (${error.message}). Make room for it, or send it elsewhere.`;
  fail(new SvmlabError('invalid-file', message, { cause: error }));
}

/** A warning has been lost, and only the status can tell. */
function onStderrError(error: Error): void {
  if (!readerLeft(error)) process.exitCode ||= 1;
}

/**
 * Where a standard stream goes to a file, Node calls write(2) once and takes a short write for a whole one. Writing the
 * rest brings out the error. Pipes and terminals are sockets to Node, and those do finish their writes.
 */
function finishWrites(stream: Writable, descriptor: number): void {
  if ('bytesWritten' in stream) return;
  stream._write = (bytes: Buffer, _, done) => {
    try {
      writeFileSync(descriptor, bytes);
    } catch (error) {
      return done(error as Error);
    }
    done();
  };
}

/** Begins a command's output, with nothing left of an earlier one's. */
export function openTerminal(rewording: typeof reword): void {
  reword = rewording;
  warned.clear();
  held.length = 0;
  finishWrites(process.stdout, 1);
  finishWrites(process.stderr, 2);
  process.stdout.off('error', onStdoutError).on('error', onStdoutError);
  process.stderr.off('error', onStderrError).on('error', onStderrError);
}
