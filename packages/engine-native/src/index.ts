import { createRequire } from 'node:module';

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
}

/** Throws where no addon was built for this system, or the processor has none of its instruction sets. */
export function loadAddon(): Addon {
  const addon: Addon = createRequire(import.meta.url)(
    `../prebuilds/${process.platform}-${process.arch}/svmlab.node`,
  );
  if (addon.instructionSets.length === 0) throw new Error('this processor has neither AVX2 nor NEON');
  return addon;
}
