/** Every solver that has a name, gathered from its package's specifications. Its code is loaded when it is first wanted. */
import type { Learner } from '@svmlab/core';
import type { SolverSpec, TaskName, ValueOf } from '@svmlab/core/specs';
import { specs as dcsvm } from '@svmlab/dcsvm/specs';
import { specs as kernel } from '@svmlab/solvers-kernel/specs';
import { specs as linear } from '@svmlab/solvers-linear/specs';

type Values<Table> = Table[keyof Table];
type Spec = Values<typeof kernel> | Values<typeof dcsvm> | Values<typeof linear>;
type Merged<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;
type Taken<Table, Name> = Table extends unknown ? ValueOf<Table[Name & keyof Table]> : never;

export type SolverName = Spec['name'];

/** Every option of every solver, with each value that one of them takes. */
export type DeclaredOptions<Tables = Spec['options'], All = Merged<Tables>> = {
  readonly [Name in keyof All]?: Taken<Tables, Name>;
};

/** A learner's constructor. It checks the values that it is given. */
type Create = (options: never) => Learner;

/** One form of a solver. */
export interface Form extends SolverSpec {
  readonly tasks: readonly TaskName[];
  /** It keeps a weight for each feature, and has no kernel option. */
  readonly linear: boolean;
  readonly load: () => Promise<Create>;
}

function formsOf<Export extends string>(
  specs: Record<Export, SolverSpec>,
  load: () => Promise<Record<NoInfer<Export>, Create>>,
): Form[] {
  // Even for a module that is loaded, Node resolves the name again at each import.
  let loaded: Record<Export, Create> | undefined;
  return (Object.keys(specs) as Export[]).map((key) => ({
    tasks: ['svc'],
    ...specs[key],
    linear: !specs[key].options.kernel,
    load: async () => (loaded ??= await load())[key],
  }));
}

const { block, ...others } = kernel;

export const forms = [
  // The default solver comes without the rest of its package, since most of a small fit's time is loading.
  ...formsOf({ block }, () => import('@svmlab/solvers-kernel/fitting')),
  ...formsOf(dcsvm, () => import('@svmlab/dcsvm')),
  ...formsOf(others, () => import('@svmlab/solvers-kernel')),
  ...formsOf(linear, () => import('@svmlab/solvers-linear')),
];

export const namesOf = (some: readonly Form[]) => [...new Set(some.map(({ name }) => name))] as SolverName[];

export const findForm = (name: string, linear: boolean) =>
  forms.find((form) => form.name === name && form.linear === linear);

export const formsTaking = (option: string) => forms.filter(({ options }) => Object.hasOwn(options, option));
