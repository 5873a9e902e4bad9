/** All that the command line writes: results on stdout; warnings, errors and progress on stderr. */
import { createRequire } from 'node:module';
import { SvmlabError, type Progress } from '@svmlab/core';
import type { SingleBar } from 'cli-progress';

/** A bar that would be gone by now is only a flicker. */
const BAR_AFTER_SECONDS = 0.3;

const warned = new Set<string>();
const held: string[] = [];
let bar: SingleBar | undefined;

/** A file's text must not reach a terminal as a command to it. */
export const plain = (text: string) =>
  text.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);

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
    process.stderr.write(`warning: ${plain(warning)}\n`);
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
  if (held.length > 0 && progress.seconds > BAR_AFTER_SECONDS) print([]);
  drawBar(progress);
}

export function write(text: string): void {
  clearBar();
  process.stdout.write(text);
}

export function print(lines: readonly string[]): void {
  write([...held.splice(0), ...lines].map((line) => `${plain(line)}\n`).join(''));
}

/** Prints these once the work is well under way, so that a fit which is refused leaves nothing on stdout. */
export function printSoon(lines: readonly string[]): void {
  held.push(...lines);
}

/** For a part of a JSON result, whose warnings are among those at the end. */
export const unwarned = (part: object) => ({ ...part, warnings: undefined });

/** Every such object ends with the warnings that went to stderr. */
export function printJson(result: object): void {
  const json = JSON.stringify({ ...result, warnings: warningsSoFar() }, (_, value) =>
    ArrayBuffer.isView(value) ? [...(value as Float64Array)] : value,
  );
  write(`${json}\n`);
}

function describe(error: unknown): string {
  if (error instanceof SvmlabError) return error.message;
  const message = error instanceof Error ? error.message : String(error);
  if (/allocation failed|out of memory|could not allocate/i.test(message))
    return `There is not enough memory (${message}). Use fewer rows (--rows N), or stream them (--stream).`;
  return `${message.replace(/\.$/, '')}. This looks like a fault in svmlab: SVMLAB_DEBUG=1 shows where it arose.`;
}

/** A reader that stops early, as `head` does, is no failure. */
const readerLeft = (error: unknown) => (error as NodeJS.ErrnoException | undefined)?.code === 'EPIPE';

export function fail(error: unknown): void {
  clearBar();
  // An output file can be a pipe too, as /dev/stdout often is.
  if (error instanceof SvmlabError && error.code === 'invalid-file' && readerLeft(error.cause)) return;
  process.stderr.write(`error: ${plain(describe(error))}\n`);
  if (process.env.SVMLAB_DEBUG) console.error(error);
  process.exitCode = error instanceof SvmlabError && error.code === 'aborted' ? 130 : 1;
}

/** Without a reader the command goes on, and still writes its files. */
function onOutputError(error: Error): void {
  if (!readerLeft(error) && !process.exitCode)
    fail(new SvmlabError('invalid-file', `The output cannot be written (${error.message}).`));
}

const ignore = () => {};

/** Begins a command's output, with nothing left of an earlier one's. */
export function openTerminal(): void {
  warned.clear();
  held.length = 0;
  process.stdout.off('error', onOutputError).on('error', onOutputError);
  process.stderr.off('error', ignore).on('error', ignore);
}
