/** From the list of solvers in a comparison to the options that each is fitted with. */
import { checkOptions, rules, type Learner } from '@svmlab/core';
import { showValue } from '@svmlab/core/internal';
import {
  badOption,
  pick,
  solverRules,
  trainRules,
  type SolverName,
  type SolverOptions,
  type TaskName,
  type TrainOptions,
} from '../options.js';
import { optionsFor } from '../solvers.js';

/** A solver by name; or with a name of your own and options of its own; or a learner. */
export type Entrant =
  | SolverName
  | 'auto'
  | (SolverOptions & { readonly solver: SolverName | 'auto' | Learner; readonly name?: string })
  | Learner;

export interface Entry {
  readonly name: string;
  readonly options: SolverOptions & Pick<TrainOptions, 'solver'>;
}

/** An exact kernel solver, the quickest ways round it, and a linear model to measure them by. */
export function defaultEntrants(task: TaskName): Entrant[] {
  if (task === 'svc') return ['block', 'dcsvm', 'dcsvm-early', 'subsample', 'cascade', 'llsvm', 'dual-cd'];
  return task === 'svr' ? ['block', 'smo', 'dual-cd'] : ['block', 'smo'];
}

const entrantRules = { ...solverRules, solver: trainRules.solver, name: rules.text };

function spellOut(entrant: Entrant) {
  const given = typeof entrant !== 'object' || !entrant || 'fit' in entrant ? { solver: entrant } : entrant;
  const { name, solver, ...own } = checkOptions(
    'solvers',
    { ...given, solver: given.solver ?? null },
    entrantRules,
  );
  const changes = Object.entries(own).map(
    ([key, value]) =>
      `${key} ${Array.isArray(value) ? value : typeof value === 'object' ? JSON.stringify(value) : value}`,
  );
  const base = typeof solver === 'string' ? solver : solver.name;
  return { name: name ?? (changes.length > 0 ? `${base} (${changes.join(', ')})` : base), solver, own };
}

/** Each solver gets those of the shared options that mean something to it. One that none takes is a mistake. */
export function toEntries(entrants: readonly Entrant[], options: SolverOptions): Entry[] {
  const shared = pick(options, solverRules);
  const unused = new Set(Object.keys(shared));
  const entries = entrants.map(spellOut).map(({ name, solver, own }) => {
    const taken = typeof solver === 'string' ? optionsFor(solver, { ...shared, ...own }) : {};
    for (const key of Object.keys(taken)) unused.delete(key);
    return { name, options: { ...taken, ...own, solver } };
  });
  const [stray] = unused;
  if (stray)
    throw badOption(`None of these solvers has the option ${stray}. Leave it out, or add one that has.`);
  const twice = entries.find(({ name }, k) => entries.findIndex((other) => other.name === name) < k);
  if (twice)
    throw badOption(`Two solvers are called ${showValue(twice.name)}. List it once, or give each a name.`);
  return entries;
}
