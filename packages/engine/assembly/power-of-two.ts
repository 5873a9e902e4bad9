// 2^t, by the native engine's polynomials. Terms are paired, because without a fused multiply-add Horner's rule is
// one long chain.
import { madd, pinned, single, splat } from './vector';

function powers32(from: usize, to: usize, low: v128, high: v128, one: v128): void {
  const rounder = pinned(from, splat<f32>(12582912));
  const c5 = pinned(from, splat<f32>(0.00132647272));
  const c4 = pinned(from, splat<f32>(0.00967151269));
  const c3 = pinned(from, splat<f32>(0.0555073374));
  const c2 = pinned(from, splat<f32>(0.240222421));
  const c1 = pinned(from, splat<f32>(0.693146978));
  for (let p = from; p < to; p += 16) {
    const t = v128.pmin<f32>(v128.pmax<f32>(v128.load(p), low), high);
    const shifted = v128.add<f32>(t, rounder);
    const f = v128.sub<f32>(t, v128.sub<f32>(shifted, rounder));
    const f2 = v128.mul<f32>(f, f);
    let sum = madd<f32>(c4, c5, f);
    sum = madd<f32>(madd<f32>(c2, c3, f), sum, f2);
    sum = madd<f32>(madd<f32>(one, c1, f), sum, f2);
    v128.store(p, v128.add<i32>(sum, v128.shl<i32>(shifted, 23)));
  }
}

function powers64(from: usize, to: usize, low: v128, high: v128, one: v128): void {
  const rounder = pinned(from, splat<f64>(6755399441055744.0));
  const c12 = pinned(from, splat<f64>(2.5678435993488206e-11));
  const c11 = pinned(from, splat<f64>(4.4455382718708116e-10));
  const c10 = pinned(from, splat<f64>(7.054911620801123e-9));
  const c9 = pinned(from, splat<f64>(1.01780860092397e-7));
  const c8 = pinned(from, splat<f64>(1.321548679014431e-6));
  const c7 = pinned(from, splat<f64>(1.5252733804059841e-5));
  const c6 = pinned(from, splat<f64>(0.0001540353039338161));
  const c5 = pinned(from, splat<f64>(0.0013333558146428443));
  const c4 = pinned(from, splat<f64>(0.009618129107628477));
  const c3 = pinned(from, splat<f64>(0.05550410866482158));
  const c2 = pinned(from, splat<f64>(0.24022650695910072));
  const c1 = pinned(from, splat<f64>(0.6931471805599453));
  for (let p = from; p < to; p += 16) {
    const t = v128.pmin<f64>(v128.pmax<f64>(v128.load(p), low), high);
    const shifted = v128.add<f64>(t, rounder);
    const f = v128.sub<f64>(t, v128.sub<f64>(shifted, rounder));
    const f2 = v128.mul<f64>(f, f);
    let sum = c12;
    sum = madd<f64>(madd<f64>(c10, c11, f), sum, f2);
    sum = madd<f64>(madd<f64>(c8, c9, f), sum, f2);
    sum = madd<f64>(madd<f64>(c6, c7, f), sum, f2);
    sum = madd<f64>(madd<f64>(c4, c5, f), sum, f2);
    sum = madd<f64>(madd<f64>(c2, c3, f), sum, f2);
    sum = madd<f64>(madd<f64>(one, c1, f), sum, f2);
    v128.store(p, v128.add<i64>(sum, v128.shl<i64>(shifted, 52)));
  }
}

/** Replaces each t in [from, to) by 2^t, with t clamped to [least, most]. */
export function powersOfTwo<T>(from: usize, to: usize, least: f64, most: f64): void {
  const one = pinned(from, splat<T>(1));
  const low = pinned(from, splat<T>(least));
  const high = pinned(from, splat<T>(most));
  if (single<T>()) powers32(from, to, low, high, one);
  else powers64(from, to, low, high, one);
}
