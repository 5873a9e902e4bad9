// The kernel functions.
import { Sweep } from './generated/call';
import { powersOfTwo } from './power-of-two';
import { madd, pinned, single, splat } from './vector';

// Each kernel's `routine` in core's table. The polynomial's is 0.
const GAUSSIAN: f64 = 1;
const SIGMOID: f64 = 2;
export const LAPLACIAN: f64 = 3;

export function applyKernel<T>(s: Sweep, from: usize, to: usize): void {
  if (s.kernel == LAPLACIAN)
    for (let p = from; p < to; p += 16) v128.store(p, v128.neg<T>(v128.sqrt<T>(v128.abs<T>(v128.load(p)))));
  if (s.kernel == GAUSSIAN || s.kernel == LAPLACIAN)
    return powersOfTwo<T>(from, to, single<T>() ? -60 : -700, 0);
  const factor: f64 = s.kernel == SIGMOID ? 2.8853900817779268 : 1;
  const gamma = pinned(from, splat<T>(s.gamma * factor));
  const coef0 = pinned(from, splat<T>(s.coef0 * factor));
  const degree = s.kernel == SIGMOID ? 1 : <i32>s.degree;
  for (let p = from; p < to; p += 16) {
    const base = madd<T>(coef0, v128.load(p), gamma);
    let power = base;
    for (let k = 1; k < degree; k++) power = v128.mul<T>(power, base);
    v128.store(p, power);
  }
  if (s.kernel != SIGMOID) return;
  // tanh x = (e − 1)/(e + 1), where e = 2^(2x log₂e).
  powersOfTwo<T>(from, to, -60, 60);
  const one = pinned(from, splat<T>(1));
  for (let p = from; p < to; p += 16)
    v128.store(p, v128.div<T>(v128.sub<T>(v128.load(p), one), v128.add<T>(v128.load(p), one)));
}
