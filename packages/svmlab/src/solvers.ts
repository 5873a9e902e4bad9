/** Turns a solver's name and the flat options into a learner. Each solver's package is loaded when it is first wanted. */
import type { Kernel, Learner } from '@svmlab/core';
import { linear, poly, precomputed, rbf, sigmoid } from '@svmlab/kernels';
import {
  badOption,
  either,
  solverNames,
  taskNames,
  type SolverName,
  type SolverOptions,
  type TaskName,
} from './options.js';

/** A learner's constructor. It checks the values that it is given. */
type Create = (options: never) => Learner;

/** One form of a solver. */
interface Form {
  readonly tasks: readonly TaskName[];
  readonly takes: readonly (keyof SolverOptions)[];
  /** It has no use for a model to go on from. */
  readonly startsAfresh?: true;
  readonly load: () => Promise<Create>;
}

/** The `linear` form keeps a weight for each feature, and has no kernel option. */
interface Solver {
  readonly linear?: Form;
  readonly kernel?: Form;
}

const linearSolvers = () => import('@svmlab/solvers-linear');
const kernelSolvers = () => import('@svmlab/solvers-kernel');
const dcsvmSolvers = () => import('@svmlab/dcsvm');

const svc = ['C', 'bias', 'tolerance', 'classWeights'] as const;
const anyTask = [...svc, 'nu', 'epsilon'] as const;
const anyLoss = [...svc, 'lambda', 'loss', 'epsilon'] as const;
const stochastic = [
  'C',
  'lambda',
  'bias',
  'classWeights',
  'epsilon',
  'steps',
  'batchSize',
  'average',
] as const;

const solvers: Record<SolverName, Solver> = {
  block: { kernel: { tasks: taskNames, takes: anyTask, load: async () => (await kernelSolvers()).block } },
  dcsvm: {
    kernel: { tasks: ['svc'], takes: [...svc, 'levels'], load: async () => (await dcsvmSolvers()).dcsvm },
  },
  'dcsvm-early': {
    kernel: {
      tasks: ['svc'],
      takes: [...svc, 'clusters'],
      startsAfresh: true,
      load: async () => (await dcsvmSolvers()).dcsvmEarly,
    },
  },
  smo: {
    kernel: { tasks: taskNames, takes: [...anyTask, 'steps'], load: async () => (await kernelSolvers()).smo },
  },
  'interior-point': {
    kernel: {
      tasks: taskNames,
      takes: [...anyTask, 'steps'],
      startsAfresh: true,
      load: async () => (await kernelSolvers()).interiorPoint,
    },
  },
  pegasos: {
    linear: {
      tasks: ['svc', 'svr'],
      takes: [...stochastic, 'loss', 'project', 'stopAt'],
      load: async () => (await linearSolvers()).pegasos,
    },
    kernel: {
      tasks: ['svc', 'svr'],
      takes: stochastic,
      startsAfresh: true,
      load: async () => (await kernelSolvers()).kernelPegasos,
    },
  },
  'dual-cd': {
    linear: { tasks: ['svc', 'svr'], takes: anyLoss, load: async () => (await linearSolvers()).dualCd },
  },
  newton: {
    linear: { tasks: ['svc', 'svr'], takes: anyLoss, load: async () => (await linearSolvers()).newton },
  },
  'cutting-plane': {
    linear: {
      tasks: ['svc'],
      takes: [...svc, 'lambda'],
      load: async () => (await linearSolvers()).cuttingPlane,
    },
  },
};

const kernels = { linear, rbf, poly, sigmoid, precomputed };

export const isRegressionLoss = (loss: string) => loss.endsWith('epsilon-insensitive');

/** The kernel that the options describe. `solver` decides only its default. */
export function toKernel(solver: SolverName | 'auto', options: SolverOptions): Kernel {
  const { kernel = solver !== 'auto' && solvers[solver].linear ? 'linear' : 'rbf' } = options;
  const base = typeof kernel === 'string' ? kernels[kernel]() : kernel;
  const given = (['gamma', 'degree', 'coef0'] as const).filter((name) => options[name] !== undefined);
  for (const name of given) {
    const takers = Object.values(kernels)
      .map((make) => make())
      .flatMap((other) => (name in other ? other.name : []));
    if (takers.includes(base.name)) continue;
    throw badOption(
      `The ${base.name} kernel has no ${name}. Leave it out, or use --kernel ${either(takers)}.`,
    );
  }
  return { ...base, ...Object.fromEntries(given.map((name) => [name, options[name]])) };
}

/** Whether the solver fits this kernel as a weight for each feature. */
export const isLinear = (name: SolverName, kernel: Kernel) =>
  kernel.name === 'linear' && !!solvers[name].linear;

function formOf(name: SolverName, kernel: Kernel): Form {
  const form = isLinear(name, kernel) ? solvers[name].linear : solvers[name].kernel;
  if (form) return form;
  throw badOption(
    `The solver ${name} fits only the linear kernel. Leave the ${kernel.name} kernel out, or use --solver auto.`,
  );
}

export function checkWarmStart(name: SolverName, kernel: Kernel): void {
  if (!formOf(name, kernel).startsAfresh) return;
  throw badOption(
    `With the ${kernel.name} kernel, the solver ${name} cannot go on from a model. Leave start out, or use --solver auto.`,
  );
}

function solversThat(test: (form: Form) => boolean): string {
  return either(solverNames.filter((name) => Object.values(solvers[name]).some(test)));
}

function checkApplies(name: SolverName, kernel: Kernel, task: TaskName, given: readonly string[]): void {
  const form = formOf(name, kernel);
  const who = `The solver ${name}${name === 'pegasos' ? `, with the ${kernel.name} kernel,` : ''}`;
  if (!form.tasks.includes(task)) {
    const able = solversThat((other) => other !== form && other.tasks.includes(task));
    throw badOption(`${who} does not solve the task ${task}. Use --solver ${able}, or another --task.`);
  }
  const stray = (given as Form['takes']).find((option) => !form.takes.includes(option));
  if (!stray) return;
  const remedy = solvers[name].linear?.takes.includes(stray)
    ? '--kernel linear'
    : `--solver ${solversThat((other) => other.takes.includes(stray))}`;
  throw badOption(`${who} has no option ${stray}. Leave it out, or use ${remedy}.`);
}

/** A linear solver learns its task from its loss. */
function lossFor(name: SolverName, task: TaskName, loss: SolverOptions['loss']): SolverOptions['loss'] {
  if (!loss && task === 'svr')
    return name === 'newton' ? 'squared-epsilon-insensitive' : 'epsilon-insensitive';
  if (!loss || isRegressionLoss(loss) === (task === 'svr')) return loss;
  throw badOption(`The ${loss} loss is not for the task ${task}. Leave it out, or choose another --task.`);
}

/** Loads the form of a solver that suits the kernel, and gives a function that makes its learners. */
export async function loadSolver(
  name: SolverName,
  kernel: Kernel,
): Promise<(task: TaskName, options: SolverOptions) => Learner> {
  const form = formOf(name, kernel);
  const create = await form.load();
  return (task, options) => {
    const own = toKernel(name, options);
    if (formOf(name, own) !== form)
      throw badOption(
        `One search cannot give ${name} both the linear kernel and another. Search them in turn.`,
      );
    const names = Object.keys(options).filter((key) => !['kernel', 'gamma', 'degree', 'coef0'].includes(key));
    checkApplies(name, own, task, names);
    const { stopAt, ...given } = Object.fromEntries(
      names.map((key) => [key, options[key as keyof SolverOptions]]),
    );
    const problem = isLinear(name, own)
      ? { loss: lossFor(name, task, options.loss) }
      : { kernel: own, task: task === 'svc' ? undefined : task };
    return create({ ...given, ...problem, target: stopAt } as never);
  };
}
