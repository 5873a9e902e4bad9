/** Every kernel, once. The types, the option checks and the model file's schema are all derived from this. */
import type { Rule } from './options.js';

/** A parameter means the same in every kernel that has it. */
export const kernelParameters = {
  gamma: [(value) => Number.isFinite(value) && (value as number) > 0, 'a positive number'],
  degree: [
    (value) => Number.isInteger(value) && (value as number) >= 1 && (value as number) <= 100,
    'a whole number from 1 to 100',
  ],
  coef0: [Number.isFinite, 'a finite number'],
} as const satisfies Record<string, Rule>;

export type KernelParameter = keyof typeof kernelParameters;
type Values = Readonly<Record<KernelParameter, number>>;

export interface KernelEntry {
  /** What K(u, v) comes from: u·v; ‖u − v‖²; χ² = Σ (u − v)²/(u + v), of rows with no negative value; values that are given in place of the rows; or a user's code. */
  readonly of: 'dot' | 'distance' | 'chi-squared' | 'given' | 'code';
  /** Its parameters in the order that they are saved, with their defaults. A fit takes an undefined γ from the data. */
  readonly defaults: Partial<Values>;
  /** K from what it is `of`. Default: that number itself. */
  readonly formula?: (parameters: Values) => (measure: number) => number;
  /** The number by which the CPU engines know the formula: see their `kernel.h` and `kernel.ts`. */
  readonly routine?: number;
  /** K is u·v, so a model is a weight for each feature. */
  readonly linear?: true;
  /** |K| ≤ 1, however large the rows. */
  readonly bounded?: true;
  /** K falls at least as fast as exp(−γ‖u − v‖²), or with a `cusp` as exp(−γ‖u − v‖), so far-off rows can be skipped. */
  readonly decays?: true;
  /** K is a function of γ‖u − v‖, with no square. It is steep at 0, so short distances must not come from norms. */
  readonly cusp?: true;
  /** K is exactly exp(−γ‖u − v‖²), for methods that rest on that form. */
  readonly gaussian?: true;
}

export const kernelTable = {
  linear: { of: 'dot', defaults: {}, routine: 0, linear: true },
  rbf: {
    of: 'distance',
    defaults: { gamma: undefined },
    formula: (k: Values) => (distance: number) => Math.exp(-k.gamma * distance),
    routine: 1,
    bounded: true,
    decays: true,
    gaussian: true,
  },
  poly: {
    of: 'dot',
    defaults: { gamma: undefined, degree: 3, coef0: 0 },
    formula: (k: Values) => (dot: number) => (k.gamma * dot + k.coef0) ** k.degree,
    routine: 0,
  },
  sigmoid: {
    of: 'dot',
    defaults: { gamma: undefined, coef0: 0 },
    formula: (k: Values) => (dot: number) => Math.tanh(k.gamma * dot + k.coef0),
    routine: 2,
    bounded: true,
  },
  laplacian: {
    of: 'distance',
    defaults: { gamma: undefined },
    formula: (k: Values) => (distance: number) => Math.exp(-k.gamma * Math.sqrt(distance)),
    routine: 3,
    bounded: true,
    decays: true,
    cusp: true,
  },
  chi2: {
    of: 'chi-squared',
    defaults: { gamma: undefined },
    formula: (k: Values) => (chiSquared: number) => Math.exp(-k.gamma * chiSquared),
    routine: 1,
    bounded: true,
  },
  precomputed: { of: 'given', defaults: {} },
  custom: { of: 'code', defaults: {} },
} as const satisfies Record<string, KernelEntry>;
