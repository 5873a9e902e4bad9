/** The option `map`: the kernel's options go to a feature map, and the rest to a linear solver behind it. */
import type { Learner } from '@svmlab/core';
import { fastfoodMap, nystrom } from '@svmlab/kernels';
import { mapped } from '@svmlab/workflow';
import {
  badOption,
  type SolverName,
  type SolverOptions,
  type TaskName,
  type TrainOptions,
} from './options.js';
import { loadSolver, toKernel } from './solvers.js';

export async function loadMappedSolver(
  map: NonNullable<TrainOptions['map']>,
  solver: SolverName,
  wrap: (learner: Learner) => Learner,
): Promise<(task: TaskName, options: SolverOptions) => Learner> {
  const make = await loadSolver(solver, { name: 'linear' });
  return (task, { kernel: named, gamma, degree, coef0, landmarks, features, ...rest }) => {
    const kernel = toKernel('auto', { kernel: named, gamma, degree, coef0 });
    const [size, other] = map === 'nystrom' ? ['landmarks', features] : ['features', landmarks];
    if (other !== undefined) throw badOption(`The size of the map ${map} is its ${size}. Give that instead.`);
    const featureMap = map === 'nystrom' ? nystrom({ kernel, landmarks }) : fastfoodMap({ kernel, features });
    return mapped(featureMap, wrap(make(task, { ...rest, kernel: 'linear' })));
  };
}
