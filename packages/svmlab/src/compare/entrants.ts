/** From the list of solvers in a comparison to the options that each is fitted with. */
import { checkOptions, rules, SvmlabError, type Kernel, type Learner, type Rule } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { autoSolver } from '../auto-solver.js';
import {
  badOption,
  solverOptions,
  trainOptions,
  type SolverName,
  type SolverOptions,
  type TaskName,
} from '../options.js';
import { kernelName, optionsFor, toKernel } from '../solvers.js';
import type { TaskChoice } from '../task.js';
import { statedBy } from './problem.js';

/** What a function among the solvers is given: the shared options that are set, as a solver package takes them. */
type LearnerOptions = Omit<SolverOptions, 'kernel' | 'gamma' | 'degree' | 'coef0'> & {
  /** With `gamma`, `degree` and `coef0` in it. */
  readonly kernel?: Kernel;
  /** Absent for `svc`. */
  readonly task?: TaskName;
};

type Solver = SolverName | 'auto' | Learner | ((options: LearnerOptions) => Learner);

/**
 * A solver by name, a learner as it is, or a function that makes a learner from the shared options. Any of them may come
 * with a name and options of its own.
 */
export type Entrant = Solver | (SolverOptions & { readonly solver: Solver; readonly name?: string });

export interface Entry {
  readonly name: string;
  readonly solver: Exclude<Solver, (options: never) => Learner> | ((options: SolverOptions) => Learner);
  /** Its share of the shared options, and its own. */
  readonly options: SolverOptions;
  readonly own: SolverOptions;
  /** Whether its problem is the one that the shared options state. */
  readonly follows: boolean;
}

/** An exact kernel solver, the quickest ways round it, and a linear model to measure them by. */
export function defaultEntrants({ task, multilabel }: TaskChoice): Entrant[] {
  const linear = { solver: 'auto', kernel: 'linear', name: 'dual-cd' } as const;
  if (multilabel) return ['block', 'subsample', linear];
  if (task === 'svc') return ['block', 'dcsvm', 'dcsvm-early', 'subsample', 'cascade', 'llsvm', linear];
  return task === 'svr' ? ['block', 'smo', linear] : ['block', 'smo'];
}

const [isSolver, aSolver] = trainOptions.solver.rule;
const solverRule: Rule = [
  (value) => typeof value === 'function' || isSolver(value),
  `${aSolver}, or a function that makes one`,
];
const entrantRules = { ...solverOptions, solver: solverRule, name: rules.text };

function toLearnerOptions(options: SolverOptions, task: TaskName): LearnerOptions {
  const { kernel, gamma, degree, coef0, ...rest } = options;
  const hasKernel = (kernel ?? gamma ?? degree ?? coef0) !== undefined;
  return {
    ...rest,
    ...(hasKernel && { kernel: toKernel('auto', options) }),
    ...(task !== 'svc' && { task }),
  };
}

function spellOut(entrant: Entrant) {
  const given = typeof entrant !== 'object' || !entrant || 'fit' in entrant ? { solver: entrant } : entrant;
  const { name, solver, ...own } = checkOptions(
    'solvers',
    { ...given, solver: given.solver ?? null },
    entrantRules,
  );
  return { name, solver: solver as Solver, own: own as SolverOptions };
}

function defaultName(base: string, own: SolverOptions): string {
  const changes = Object.entries(own).map(
    ([key, value]) =>
      `${key} ${Array.isArray(value) ? value : typeof value === 'object' ? JSON.stringify(value) : value}`,
  );
  return changes.length > 0 ? `${base} (${changes.join(', ')})` : base;
}

/** The name of the learner that it makes, unless it refuses the options. */
function nameFrom(make: () => Learner): string | undefined {
  let learner;
  try {
    learner = make();
  } catch (error) {
    if (error instanceof SvmlabError) return undefined;
    throw error;
  }
  if (typeof learner?.fit === 'function') return learner.name;
  throw badOption(`A function among the solvers gave ${showValue(learner)}. It must return a learner.`);
}

function toEntry(entrant: Entrant, shared: SolverOptions, task: TaskName): Entry {
  const { name, solver, own } = spellOut(entrant);
  const all = { ...shared, ...own };
  const follows = typeof solver !== 'object' && Object.keys(statedBy(own)).length === 0;
  const entry = (base: string) => ({ name: name ?? defaultName(base, own), own, follows });
  if (typeof solver === 'object') return { ...entry(solver.name), solver, options: own };
  if (typeof solver === 'string') {
    const kernel = kernelName(all) ?? 'rbf';
    // The size of the data does not change which options the choice takes.
    const taker =
      solver === 'auto'
        ? autoSolver({ task, kernel, loss: all.loss, penalty: all.penalty, rows: 0, classes: 0 })
        : solver;
    return { ...entry(solver), solver, options: { ...optionsFor(taker, all), ...own } };
  }
  const make = (options: SolverOptions) => solver(toLearnerOptions(options, task));
  return {
    ...entry(nameFrom(() => make(all)) ?? (solver.name || 'your learner')),
    solver: make,
    options: all,
  };
}

/** Each solver gets those of the shared options that mean something to it. One that none takes is a mistake. */
export function toEntries(entrants: readonly Entrant[], shared: SolverOptions, task: TaskName): Entry[] {
  const entries = entrants.map((entrant) => toEntry(entrant, shared, task));
  const stray = Object.keys(shared).find((key) => !entries.some(({ options }) => key in options));
  if (stray)
    throw badOption(
      `None of these solvers has the option ${named(stray)}. Leave it out, or add one that has.`,
    );
  const twice = entries.find(({ name }, k) => entries.findIndex((other) => other.name === name) < k);
  if (twice)
    throw badOption(`Two solvers are called ${showValue(twice.name)}. List it once, or give each a name.`);
  return entries;
}
