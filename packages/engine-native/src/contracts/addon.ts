import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

/** The C routines. They trust their arguments: use them through `@svmlab/engine`. */
export interface Addon {
  /** Those that this processor runs, the fastest first. */
  readonly instructionSets: readonly string[];
  /** Runs one chunk of a routine. `args` and `scratch` are byte offsets into `arena`. */
  call(
    arena: Float64Array,
    instructionSet: number,
    routine: number,
    args: number,
    chunk: number,
    scratch: number,
  ): void;
  /** Tells the system that an arena is about to be used (huge pages), or never will be again (free its pages). */
  advise(arena: Float64Array, inUse: boolean): void;
  /** The offset of the arena's first cache line. */
  misalignment(arena: Float64Array): number;
  /** Only in a build with AddressSanitizer: says whether the routines may touch these bytes of the arena. */
  mark?(arena: Float64Array, address: number, bytes: number, usable: boolean): void;
}

const system = `${process.platform}-${process.arch}`;

/** The addon for this system, unless a bundler has moved this module. Next.js copies a file that is named in this way. */
export function addonFile(): string | undefined {
  if (!/^file:.*\/dist\/contracts\/addon\.js$/.test(import.meta.url)) return undefined;
  const file = fileURLToPath(new URL(`../../prebuilds/${system}/svmlab.node`, import.meta.url).href);
  return existsSync(file) ? file : undefined;
}

/** Throws where no addon was built for this system, it does not load, or the processor has none of its instruction sets. */
export function loadAddon(file = addonFile()): Addon {
  if (!file) throw new Error(`no addon was built for ${system}, or a bundler left it behind`);
  const addon: Addon = createRequire(file)(file);
  if (addon.instructionSets.length === 0) throw new Error('this processor has neither AVX2 nor NEON');
  return addon;
}
