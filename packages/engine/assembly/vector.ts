// Vectors of T, which is f32 or f64. The optimiser inlines these and drops the branch on T.

export function single<T>(): bool {
  return sizeof<T>() == 4;
}

/** The address of element `index`. */
export function at<T>(base: usize, index: usize): usize {
  return base + (index << alignof<T>());
}

export function int(base: usize, index: usize): usize {
  return load<u32>(base + (index << 2));
}

export function double(base: usize, index: usize): f64 {
  return load<f64>(base + (index << 3));
}

export function splat<T>(value: f64): v128 {
  return v128.splat<T>(<T>value);
}

/** sum + a × b. */
export function madd<T>(sum: v128, a: v128, b: v128): v128 {
  return v128.add<T>(sum, v128.mul<T>(a, b));
}

function swapHalves(v: v128): v128 {
  return v128.shuffle<f64>(v, v, 1, 0);
}

function swapNeighbours(v: v128): v128 {
  return v128.shuffle<f32>(v, v, 1, 0, 3, 2);
}

/** Every lane becomes the largest. */
export function largest<T>(v: v128): v128 {
  v = v128.pmax<T>(v, swapHalves(v));
  return single<T>() ? v128.pmax<T>(v, swapNeighbours(v)) : v;
}

export function smallest<T>(v: v128): v128 {
  v = v128.pmin<T>(v, swapHalves(v));
  return single<T>() ? v128.pmin<T>(v, swapNeighbours(v)) : v;
}

export function total<T>(v: v128): f64 {
  v = v128.add<T>(v, swapHalves(v));
  return <f64>v128.extract_lane<T>(single<T>() ? v128.add<T>(v, swapNeighbours(v)) : v, 0);
}

export function storeFour(to: usize, a: v128, b: v128, c: v128, d: v128): void {
  v128.store(to, a);
  v128.store(to, b, 16);
  v128.store(to, c, 32);
  v128.store(to, d, 48);
}

/**
 * `v`, by way of the memory at `spare`, which is left as it was. V8 moves the making of a constant vector into the loop
 * that uses it, but leaves a load where it is. That halves the time of the exponential.
 */
export function pinned(spare: usize, v: v128): v128 {
  const kept = v128.load(spare);
  v128.store(spare, v);
  v = v128.load(spare);
  v128.store(spare, kept);
  return v;
}

/** Adds factor × v to the float64 sums of its lanes. */
export function addWide<T>(to: usize, v: v128, factor: v128): void {
  if (!single<T>()) return v128.store(to, madd<f64>(v128.load(to), v, factor));
  v128.store(to, madd<f64>(v128.load(to), f64x2.promote_low_f32x4(v), factor));
  v128.store(
    to,
    madd<f64>(v128.load(to, 16), f64x2.promote_low_f32x4(v128.shuffle<f64>(v, v, 1, 0)), factor),
    16,
  );
}

export function clear(from: usize, to: usize): void {
  for (let p = from; p < to; p += 16) v128.store(p, i32x4.splat(0));
}
