/** A kernel that every engine computes. `Gamma` is optional until a fit resolves it. */
export type BuiltInKernel<Gamma = number> =
  /** u·v */
  | { readonly name: 'linear' }
  /** exp(−γ‖u − v‖²) */
  | { readonly name: 'rbf'; readonly gamma: Gamma }
  /** (γ u·v + coef0)^degree */
  | { readonly name: 'poly'; readonly gamma: Gamma; readonly degree: number; readonly coef0: number }
  /** tanh(γ u·v + coef0) */
  | { readonly name: 'sigmoid'; readonly gamma: Gamma; readonly coef0: number };

/** A user's function. A model file holds its `id` alone, and `load` is given the function again. */
export interface CustomKernel {
  readonly name: 'custom';
  readonly id: string;
  readonly compute: (u: Float64Array, v: Float64Array) => number;
}

/** Each row of x holds that row's kernel values against all the training rows. */
export interface PrecomputedKernel {
  readonly name: 'precomputed';
}

/** A kernel with every parameter fixed. */
export type ResolvedKernel = BuiltInKernel | CustomKernel | PrecomputedKernel;

/** A kernel as a user gives it. Without γ, a fit takes 1/(features × variance). */
export type Kernel = BuiltInKernel<number | undefined> | CustomKernel | PrecomputedKernel;
