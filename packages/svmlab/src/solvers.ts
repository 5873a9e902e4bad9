/** Turns a solver's name and the flat options into a learner. */
import type { Kernel, Learner } from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import {
  defaultKernel,
  hasGamma,
  isLinearKernel,
  kernelNames,
  kernelParameters,
  parametersOf,
  type KernelParameter,
} from '@svmlab/core/kernel-traits';
import { badOption, type SolverName, type SolverOptions, type TaskName } from './options.js';
import { findForm, forms, formsTaking, namesOf, type Form } from './solver-table.js';

const parameterNames = Object.keys(kernelParameters) as KernelParameter[];

export const isRegressionLoss = (loss: string) => loss.endsWith('epsilon-insensitive');

/** The kernel that the options describe. `solver` decides only its default. */
export function toKernel(solver: SolverName | 'auto', options: SolverOptions): Kernel {
  const linear =
    solver === 'auto' ? options.penalty || options.loss === 'crammer-singer' : findForm(solver, true);
  const { kernel = linear ? 'linear' : 'rbf' } = options;
  const base = typeof kernel === 'string' ? defaultKernel(kernel) : kernel;
  const given = parameterNames.filter((name) => options[name] !== undefined);
  for (const name of given) {
    if (parametersOf(base).includes(name)) continue;
    const takers = kernelNames.filter((other) => parametersOf({ name: other }).includes(name));
    throw badOption(
      `The ${base.name} kernel has no ${named(name)}. Leave it out, or use ${named('kernel', ...takers)}.`,
    );
  }
  return { ...base, ...Object.fromEntries(given.map((name) => [name, options[name]])) };
}

/** Whether γ is left for the data to decide. */
export const hasOpenGamma = (kernel?: Kernel) => hasGamma(kernel) && kernel.gamma === undefined;

export function formOf(name: SolverName, kernel: Kernel): Form {
  const form = (isLinearKernel(kernel) && findForm(name, true)) || findForm(name, false);
  if (form) return form;
  throw badOption(
    `The solver ${name} fits only the linear kernel. Leave the ${kernel.name} kernel out, or use ${named('solver', 'auto')}.`,
  );
}

/** Those of the options that mean something to this solver. */
export function optionsFor(name: SolverName | 'auto', options: SolverOptions): SolverOptions {
  const solver = name === 'auto' ? 'block' : name;
  const asked = kernelName(options);
  const namesLinear = isLinearKernel({ name: asked });
  const linear = findForm(solver, true);
  const form = (!asked || namesLinear ? linear : undefined) ?? findForm(solver, false) ?? linear!;
  const takes = [
    ...Object.keys(form.options),
    ...(!form.linear ? parameterNames : namesLinear ? ['kernel'] : []),
  ];
  return Object.fromEntries(Object.entries(options).filter(([key]) => takes.includes(key)));
}

export const kernelName = ({ kernel }: SolverOptions) => (typeof kernel === 'object' ? kernel.name : kernel);

export function checkWarmStart(name: SolverName, kernel: Kernel): void {
  if (formOf(name, kernel).start) return;
  throw badOption(
    `With the ${kernel.name} kernel, the solver ${name} cannot go on from a model. Leave ${named('start')} out, or use ${named('solver', 'auto')}.`,
  );
}

function checkApplies(name: SolverName, kernel: Kernel, task: TaskName, given: readonly string[]): void {
  const form = formOf(name, kernel);
  const who = `The solver ${name}${findForm(name, !form.linear) ? `, with the ${kernel.name} kernel,` : ''}`;
  if (!form.tasks.includes(task)) {
    const able = namesOf(forms.filter(({ tasks }) => tasks.includes(task)));
    throw badOption(
      `${who} does not solve the task ${task}. Use ${named('solver', ...able)}, or another ${named('task')}.`,
    );
  }
  const stray = given.find((option) => !Object.hasOwn(form.options, option));
  if (!stray) return;
  const remedy = findForm(name, true)?.options[stray]
    ? named('kernel', 'linear')
    : named('solver', ...namesOf(formsTaking(stray)));
  throw badOption(`${who} has no option ${named(stray)}. Leave it out, or use ${remedy}.`);
}

/** A linear solver learns its task from its loss. */
function lossFor(name: SolverName, task: TaskName, loss: SolverOptions['loss']): SolverOptions['loss'] {
  if (!loss && task === 'svr')
    return name === 'newton' ? 'squared-epsilon-insensitive' : 'epsilon-insensitive';
  if (!loss || isRegressionLoss(loss) === (task === 'svr')) return loss;
  throw badOption(
    `The ${loss} loss is not for the task ${task}. Leave it out, or choose another ${named('task')}.`,
  );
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
    const names = Object.keys(options).filter((key) => !['kernel', ...parameterNames].includes(key));
    checkApplies(name, own, task, names);
    const given = Object.fromEntries(names.map((key) => [key, options[key as keyof SolverOptions]]));
    const problem = form.linear
      ? form.options.loss && { loss: lossFor(name, task, options.loss) }
      : { kernel: own, task: task === 'svc' ? undefined : task };
    return create({ ...given, ...problem } as never);
  };
}
