/** Errors in Jupyter's form, with the lines of cells as they were written. */
import { SourceMap } from 'node:module';
import { inspect, types } from 'node:util';

export interface Failure {
  readonly ename: string;
  readonly evalue: string;
  readonly traceback: readonly string[];
}

interface Script {
  /** As the notebook shows it, such as `In[3]`. */
  readonly label: string;
  readonly lines: readonly string[];
  readonly map: SourceMap;
}

const scripts: Script[] = [];

/** Gives the comment that names a cell's JavaScript in stacks. */
export function nameScript(label: string, source: string, map: string): string {
  scripts.push({ label, lines: source.split(/\r?\n/), map: new SourceMap(JSON.parse(map)) });
  return `//# sourceURL=svmlab-cell-${scripts.length - 1}`;
}

/** Makes every stack name cells and their own lines, even one that a cell catches and prints. */
export function mapStacks(): void {
  const usual = Error.prepareStackTrace!;
  Error.prepareStackTrace = (error, sites) =>
    String(usual(error, sites)).replace(/svmlab-cell-(\d+):(\d+):(\d+)/g, (place, id, line, column) => {
      const { label, map } = scripts[id] ?? {};
      if (!map) return place;
      const { originalLine = 0 } = map.findEntry(line - 1, column - 1) as { originalLine?: number };
      return `${label}:${originalLine + 1}`;
    });
}

/** By name, because the cell may have another copy of the class. */
export const isSvmlabError = (error: unknown): error is Error & { code: string } =>
  error instanceof Error && error.name === 'SvmlabError';

const KERNEL_FRAME =
  /\n +at .*(\(node:| node:|[\\/]tslab[\\/]dist|[\\/]dist[\\/]kernel[\\/]).*?(?=( \{)?$)/gm;
const CELL_FRAME = /^ +at .*\b(In\[\d*\]):(\d+)/;

/** The line of a cell that a stack's frame names. A cell of one line needs no pointing to. */
function quoted(frame: string): string[] {
  const [, label, line] = CELL_FRAME.exec(frame) ?? [];
  const { lines = [] } = scripts.findLast((script) => script.label === label) ?? {};
  return lines.length > 1 ? [`      ${line} | ${lines[Number(line) - 1]?.trim().slice(0, 200)}`] : [];
}

/** A cell's code is called by one more line, at its end. */
function withoutCaller(lines: string[]): string[] {
  const last = lines.findLastIndex((line) => CELL_FRAME.test(line));
  const isCaller = last > 0 && /^ +at In\[/.test(lines[last]) && /^ +at In\[/.test(lines[last - 1]);
  if (!isCaller) return lines;
  return lines.toSpliced(last - 1, 2, lines[last - 1] + (lines[last].endsWith(' {') ? ' {' : ''));
}

/** svmlab's own errors say all that is needed but the cell's line. */
export function toFailure(error: unknown): Failure {
  const { name, message } =
    types.isNativeError(error) || error instanceof Error ? error : new Error(inspect(error));
  const linesOf = (text: string) => withoutCaller(text.replace(KERNEL_FRAME, '').split('\n'));
  const lines = isSvmlabError(error)
    ? [`${name}: ${message}`, ...linesOf(error.stack ?? '').filter((line) => quoted(line).length > 0)]
    : linesOf(inspect(error));
  return {
    ename: String(name),
    evalue: String(message),
    traceback: lines.flatMap((line) => [line, ...quoted(line)]),
  };
}
