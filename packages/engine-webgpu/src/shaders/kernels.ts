/** Each kernel's formula in WGSL: the body of a function of x, which is γ u·v, or −‖u − v‖² of the scaled rows. */
import type { BuiltInKernel } from '@svmlab/core';

export type KernelName = BuiltInKernel['name'];

/** `exp2(x)` is within 3 + 2|x| units in the last place, which for x ≤ 0 is never more than 3 units of 1. */
const gaussian = `
fn gaussian(x: vec4f) -> vec4f { return exp2(clamp(x, vec4f(-125.0), vec4f())); }`;

/** `pow` is undefined for a negative base, and `tanh` may be out by 1e-5 or overflow, so neither is used. χ² stays on the CPU. */
const bodies: Partial<Record<KernelName, string>> = {
  linear: 'return x;',
  rbf: 'return gaussian(x);',
  // WGSL's root is 1 / inverseSqrt, which need not be defined at 0.
  laplacian: 'return gaussian(-sqrt(max(-x, vec4f(1e-30))));',
  poly: `
  var base = x + p.coef0;
  var power = vec4f(1.0);
  for (var bits = p.degree; bits > 0u; bits >>= 1u) {
    if ((bits & 1u) == 1u) { power *= base; }
    if (bits > 1u) { base *= base; }
  }
  return power;`,
  sigmoid: `
  let base = x + p.coef0;
  let e = gaussian(${-2 * Math.LOG2E} * abs(base));
  let near = clamp(base, vec4f(-0.125), vec4f(0.125));
  let square = near * near;
  let series = near * (1.0 + square * (-1.0 / 3.0 + square * (2.0 / 15.0 - square * (17.0 / 315.0))));
  return select(sign(base) * (1.0 - e) / (1.0 + e), series, near == base);`,
};

export const kernelFunction = (kernel: KernelName): string => `${gaussian}
fn kernelOf(x: vec4f) -> vec4f { ${bodies[kernel]} }`;
