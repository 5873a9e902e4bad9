/**
 * How much is added to the diagonal of a face's matrix, and when the face is factored anew. A step leaves a gradient of
 * the ridge times its length, so a large ridge makes Newton's method creep. A small one needs float64, and makes the
 * bounds hard to resolve. It adapts as in Levenberg and Marquardt's method.
 */
import type { Precision } from '@svmlab/engine/workspaces';
import type { Face } from './face.js';

/** What Newton's method keeps from step to step. */
export interface Newton {
  face?: Face;
  /** The share of the gap that a step across the whole box may leave. */
  damping: number;
  /** Set when a ridge has held the steps back. */
  mostRidge: number;
}

const LEAST_DAMPING = 0.01;
/** As shares of the largest kernel value. Float32's is for each root of the size, as is the norm of its rounding errors. */
const LEAST_RIDGE = { float32: 5e-7, float64: 1e-13 };
/** Float32 is twice as fast, which is worth a ridge this many times larger than was wanted. */
const FLOAT32_EXCESS = 5;

export const createNewton = (): Newton => ({ damping: LEAST_DAMPING, mostRidge: Infinity });

export function dropFace(newton: Newton): void {
  newton.face?.dispose();
  newton.face = undefined;
}

export function chooseRidge(
  { damping, mostRidge }: Newton,
  { size, gap, width, scale }: { size: number; gap: number; width: number; scale: number },
): { ridge: number; precision: Precision } {
  const wanted = Math.min(mostRidge, (damping * gap) / width);
  const narrowest = LEAST_RIDGE.float32 * Math.sqrt(size) * scale;
  return narrowest <= Math.min(mostRidge, FLOAT32_EXCESS * wanted)
    ? { ridge: Math.max(narrowest, wanted), precision: 'float32' }
    : { ridge: Math.max(LEAST_RIDGE.float64 * scale, wanted), precision: 'float64' };
}

interface Outcome {
  /** Whether the face was factored for this step. */
  readonly fresh: boolean;
  /** The work that all the face's bounds have taken, over that of factoring anew. Infinity if they were not resolved. */
  readonly strain: number;
  /** Whether the ridge left much of the gap. */
  readonly heldBack: boolean;
}

export function adapt(newton: Newton, { fresh, strain, heldBack }: Outcome): void {
  if (fresh && strain < 0.3) newton.damping = Math.max(LEAST_DAMPING, newton.damping / 4);
  if (fresh && strain > 1) {
    newton.damping *= strain === Infinity ? 8 : 2;
    newton.mostRidge = Infinity;
  }
  if (strain <= 1 && heldBack) newton.mostRidge = newton.face!.ridge / 30;
  if (strain > 1 || heldBack) dropFace(newton);
}
