/** A kernel as plain data, and the questions that may be asked of it. The answers are in `kernel-table.ts`. */
import { kernelTable, type KernelEntry, type KernelParameter } from './kernel-table.js';

type Table = typeof kernelTable;
type NameWith<Traits> = { [Name in keyof Table]: Table[Name] extends Traits ? Name : never }[keyof Table];

/** A kernel that its name and some numbers describe in full. */
export type KernelName = Exclude<keyof Table, CustomKernel['name']>;

/** A name with its parameters, such as `{ name: 'rbf', gamma: 0.5 }`. `Gamma` is optional until a fit resolves it. */
export type NamedKernel<Name extends keyof Table, Gamma = number> = Name extends unknown
  ? { readonly name: Name } & {
      readonly [Key in keyof Table[Name]['defaults']]: Key extends 'gamma' ? Gamma : number;
    }
  : never;

/** A kernel that every engine computes. */
export type BuiltInKernel<Gamma = number> = NamedKernel<
  NameWith<{ of: 'dot' | 'distance' | 'chi-squared' }>,
  Gamma
>;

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

/** Anything that may be a kernel. What is not one has no traits. */
type Candidate = { readonly name?: unknown } | undefined;
type With<Given, Traits> = Given & { readonly name: NameWith<Traits> };

export const traitsOf = (kernel: Candidate): Partial<KernelEntry> =>
  kernelTable[kernel?.name as keyof Table] ?? {};

export const isBuiltIn = <K extends Candidate>(kernel: K): kernel is With<K, { routine: number }> =>
  traitsOf(kernel).routine !== undefined;

export const isUserCode = <K extends Candidate>(kernel: K): kernel is With<K, { of: 'code' }> =>
  traitsOf(kernel).of === 'code';

export const isPrecomputed = <K extends Candidate>(kernel: K): kernel is With<K, { of: 'given' }> =>
  traitsOf(kernel).of === 'given';

export const ofDistance = <K extends Candidate>(kernel: K): kernel is With<K, { of: 'distance' }> =>
  traitsOf(kernel).of === 'distance';

export const ofChiSquared = <K extends Candidate>(kernel: K): kernel is With<K, { of: 'chi-squared' }> =>
  traitsOf(kernel).of === 'chi-squared';

export const isLinearKernel = <K extends Candidate>(kernel: K): kernel is With<K, { linear: true }> =>
  !!traitsOf(kernel).linear;

export const decays = <K extends Candidate>(kernel: K): kernel is With<K, { decays: true }> =>
  !!traitsOf(kernel).decays;

export const isGaussian = <K extends Candidate>(kernel: K): kernel is With<K, { gaussian: true }> =>
  !!traitsOf(kernel).gaussian;

export const hasCusp = (kernel: Candidate): boolean => !!traitsOf(kernel).cusp;

/** The ‖u − v‖² at which a kernel of distance has this exponent: past it, one that `decays` is under e^−exponent. */
export function squaredReach(
  kernel: { readonly name: string; readonly gamma: number },
  exponent: number,
): number {
  return (exponent / kernel.gamma) ** (hasCusp(kernel) ? 2 : 1);
}

export const hasGamma = <K extends Candidate>(
  kernel: K,
): kernel is With<K, { defaults: { gamma: undefined } }> => parametersOf(kernel).includes('gamma');

export const parametersOf = (kernel: Candidate) =>
  Object.keys(traitsOf(kernel).defaults ?? {}) as KernelParameter[];

/** Every parameter. One that the kernel lacks has the value that leaves (γ u·v + coef0)^degree at u·v. */
export const allParameters = (kernel: BuiltInKernel): Record<KernelParameter, number> => {
  const { gamma = 1, coef0 = 0, degree = 1 } = kernel as Partial<Record<KernelParameter, number>>;
  return { gamma, coef0, degree };
};

/** K from ‖u − v‖² for a kernel `ofDistance`, from χ² for one `ofChiSquared`, and otherwise from u·v. */
export const formulaOf = (kernel: ResolvedKernel): ((measure: number) => number) =>
  traitsOf(kernel).formula?.(kernel as never) ?? ((measure) => measure);

export const kernelNames = Object.keys(kernelTable).filter(
  (name) => !isUserCode({ name }),
) as readonly KernelName[];

/** The kernel of this name, with its default parameters. */
export const defaultKernel = (name: KernelName) => ({ name, ...kernelTable[name].defaults }) as Kernel;
