/** A function for each kernel, which checks its parameters and fills in their defaults. */
import { checkOptions, rules, type CustomKernel, type Kernel, type Rule } from '@svmlab/core';
import {
  defaultKernel,
  kernelParameters,
  parametersOf,
  type KernelName,
  type NamedKernel,
} from '@svmlab/core/kernel-traits';

type Options<Name extends KernelName> = Partial<Omit<NamedKernel<Name>, 'name'>>;

function create(name: KernelName, options: object = {}): Kernel {
  const schema = parametersOf({ name }).map((key): [string, Rule] => [key, kernelParameters[key]]);
  return { ...defaultKernel(name), ...checkOptions(name, options, Object.fromEntries(schema)) };
}

/** u·v */
export const linear = (): Kernel => create('linear');

/** The Gaussian kernel, exp(−γ‖u − v‖²). */
export const rbf = (options?: Options<'rbf'>): Kernel => create('rbf', options);

/** exp(−γ‖u − v‖), with the Euclidean norm. */
export const laplacian = (options?: Options<'laplacian'>): Kernel => create('laplacian', options);

/** exp(−γ Σ (u − v)²/(u + v)), for counts and histograms. No value may be negative. */
export const chi2 = (options?: Options<'chi2'>): Kernel => create('chi2', options);

/** (γ u·v + coef0)^degree. By default the degree is 3 and coef0 is 0. */
export const poly = (options?: Options<'poly'>): Kernel => create('poly', options);

/** tanh(γ u·v + coef0). It is not positive definite, so a fit finds a local optimum. */
export const sigmoid = (options?: Options<'sigmoid'>): Kernel => create('sigmoid', options);

/** Says that x holds kernel values: n × n to fit, and a row of n values for each row to predict. */
export const precomputed = (): Kernel => create('precomputed');

/** A symmetric, positive definite function of two rows, which it must not change. `id` names it in model files. */
export function customKernel(id: string, compute: CustomKernel['compute']): CustomKernel {
  checkOptions(
    'customKernel',
    { id: id ?? null, compute: compute ?? null },
    { id: rules.text, compute: rules.function },
  );
  return { name: 'custom', id, compute };
}
