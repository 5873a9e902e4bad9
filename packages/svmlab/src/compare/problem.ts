/** Which problem each fit in a comparison solved. Objectives can be set side by side only if it was the same one. */
import type { FittedModel, Kernel } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import { solverOptions, type SolverOptions } from '../options.js';
import type { Plan } from '../plan.js';

/** Each setting that moves the optimum, as text. */
export type Problem = Readonly<Record<string, string | undefined>>;

/** Other options say only how to look for the optimum. */
const POSING = [
  'task',
  ...Object.entries(solverOptions).flatMap(([name, { poses }]) => (poses ? name : [])),
  'intercept',
  'scale',
  'scaleTarget',
];

/** A C that was worked out from λ is not exact, and the order of class weights means nothing. */
function asText(value: unknown): string {
  if (typeof value === 'number') return String(Number(value.toPrecision(10)));
  if (typeof value !== 'object' || !value) return String(value);
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return entries
    .map(([key, each]) => `${key}=${asText(each)}`)
    .sort()
    .join(' ');
}

/** As much of a problem as these options state. */
export function statedBy(options: SolverOptions | FittedModel['report']['options']): Problem {
  const kernel = options.kernel as Kernel | string | undefined;
  const parameters = typeof kernel === 'object' ? kernel : { name: kernel };
  const flat: Record<string, unknown> = {
    ...parameters,
    ...options,
    kernel: 'id' in parameters ? parameters.id : parameters.name,
  };
  const stated = POSING.filter((name) => flat[name] !== undefined);
  return Object.fromEntries(stated.map((name) => [name, asText(flat[name])]));
}

interface Nested {
  readonly kind?: string;
  readonly model?: Nested;
}

/** How many times the rows were changed on their way to the solver. A user's learner may hold a pipeline of its own. */
const preparations = ({ kind, model }: Nested = {}): number =>
  model ? Number(kind !== 'calibrated' && kind !== 'svmlab.rule') + preparations(model) : 0;

/** By the fit's own report, which has every default filled in. */
export function solvedBy({ report, data }: FittedModel, plan: Plan): Problem {
  const stated = statedBy(report.options ?? {});
  return {
    kernel: 'linear',
    ...(!stated.kernel && stated.bias === 'true' && { intercept: 'penalised' }),
    ...stated,
    // Nothing shows that two learners which state no penalty minimise the same thing.
    ...(!(stated.C ?? stated.lambda ?? stated.nu) && { 'the objective of': report.solver }),
    ...(plan.data.weights && { 'total weight': asText(sum(plan.data.weights)) }),
    preparations: asText(preparations((data ?? {}) as Nested)),
  };
}

/** Such as "C 1, not 10", for each of the named settings in which `problem` is not `wanted`. */
export function differences(
  problem: Problem,
  wanted: Problem,
  names = Object.keys({ ...wanted, ...problem }),
): string[] {
  const differing = names.filter((name) => problem[name] !== wanted[name]);
  // C and λ are one setting.
  const both = names.includes('C') && problem.C && wanted.C;
  return differing
    .filter((name) => !(both && name === 'lambda'))
    .map((name) => `${name} ${problem[name] ?? 'unset'}, not ${wanted[name] ?? 'unset'}`);
}
