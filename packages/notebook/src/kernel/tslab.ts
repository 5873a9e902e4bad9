/** tslab's private modules, as far as the kernel uses them. They are why its version is pinned. */
import type * as TypeScript from '@tslab/typescript-for-tslab';
import { createRequire } from 'node:module';

export interface Diagnostic {
  readonly start: object;
  readonly messageText: string;
}

interface Converted {
  readonly diagnostics: readonly Diagnostic[];
  readonly output?: string;
  readonly hasToplevelAwait?: boolean;
  readonly lastExpressionVar?: string;
}

/** Checks a cell against the declarations of earlier ones, and turns it into JavaScript. */
export interface Converter {
  convert(declarations: string, source: string): Converted;
}

export interface Executor {
  complete(source: string, offset: number): { start: number; end: number; candidates: string[] };
  inspect(source: string, offset: number): object | undefined;
  execute(source: string): Promise<boolean>;
  /** Stops waiting for the running cell. It does not stop what the cell has started. */
  interrupt(): void;
  /** Forgets what the cells so far have declared. */
  reset(): void;
}

/** Who hears of an error, or of the format and values of a type error. */
interface Listener {
  error(...values: unknown[]): void;
}

/** The checker's view of the disk. */
interface CheckerFiles {
  readFile(path: string): string | undefined;
  fileExists(path: string): boolean;
  directoryExists(path: string): boolean;
  getDirectories(path: string): string[];
  realpath(path: string): string;
  watchFile(path: string, ...rest: unknown[]): { close(): void };
}

export const fromTslab = createRequire(createRequire(import.meta.url).resolve('tslab/package.json'));

const CHECKER = '@tslab/typescript-for-tslab';

export const typescript = fromTslab(CHECKER) as typeof TypeScript & {
  getPreEmitDiagnosticsOfFiles(program: TypeScript.Program, files: unknown): TypeScript.Diagnostic[];
  isInstantiatedModule(node: TypeScript.ModuleDeclaration, preserveConstEnums: boolean): boolean;
};

type ErrorFilter = (program: TypeScript.Program, diagnostic: TypeScript.Diagnostic) => boolean;
let isKept: ErrorFilter = () => true;

/** Chooses the errors for which a cell is refused. */
export const keepErrors = (filter: ErrorFilter) => void (isKept = filter);

// The checker's exports cannot be assigned to, so tslab is given a copy of them.
fromTslab.cache[fromTslab.resolve(CHECKER)]!.exports = {
  ...typescript,
  getPreEmitDiagnosticsOfFiles: (program: TypeScript.Program, files: unknown) =>
    typescript.getPreEmitDiagnosticsOfFiles(program, files).filter((found) => isKept(program, found)),
};

export const checkerFiles = typescript.sys as unknown as CheckerFiles;

export const { printQuickInfo } = fromTslab('./dist/inspect.js') as { printQuickInfo(info: object): string };

export const { createConverter, isCompleteCode } = fromTslab('./dist/converter.js') as {
  isCompleteCode(source: string): { completed: boolean; indent?: string };
  createConverter(options: { isBrowser: boolean }): Converter;
};

export const { createExecutor } = fromTslab('./dist/executor.js') as {
  createExecutor(
    folder: string,
    converters: { node: Converter; browser: Converter },
    listener: Listener,
  ): Executor;
};

export const jupyter = fromTslab('./dist/jupyter.js') as {
  /** What tslab's own `display` sends through. */
  lastWriteDisplayData(content: object, update: boolean): void;
};

// tslab gives its copy of the checker's `sys` a timer with room for one callback, the rebuild. When a file appears near
// an import, the checker asks for a second, and tslab throws. That one can go, as each rebuild begins with its work.
const { setTimeout: ownTimer } = typescript.sys;
Object.defineProperty(typescript.sys, 'setTimeout', {
  get: () => ownTimer,
  set(rebuildTimer: (callback: () => void) => unknown) {
    const value = (callback: () => void) =>
      callback.name === 'invalidateResolutionsOfFailedLookup' ? undefined : rebuildTimer(callback);
    Object.defineProperty(this, 'setTimeout', { value });
  },
});
