import {
  checkOptions,
  SvmlabError,
  toMatrix,
  withJob,
  type DenseMatrix,
  type Job,
  type Kernel,
  type Matrix,
  type MatrixInput,
  type ResolvedKernel,
  type Run,
} from '@svmlab/core';
import { checkSize } from '@svmlab/core/checks';
import { isPrecomputed, isUserCode, ofChiSquared, refuseNegatives } from '@svmlab/core/kernel-traits';
import { defineTask, runTask } from '@svmlab/engine';
import { inlineJob } from '@svmlab/engine/threads';
import { withWorkspace } from '@svmlab/engine/workspaces';
import { kernelRule, resolveKernel } from './kernels.js';

/** @task */
export const matrixTask = defineTask(
  import.meta.url,
  'matrixTask',
  ({ kernel, a, b }: { kernel: ResolvedKernel; a: Matrix; b: Matrix }, job: Job) =>
    withWorkspace({ kernel, sets: [{ x: a }, { x: b }] }, job, (workspace, down, across) =>
      workspace.block(down, across, 'float64'),
    ),
);

/** Tiny work is not worth a thread, and a user's function can go only to workers that have it too. */
export function jobFor(kernel: ResolvedKernel, a: Matrix, b: Matrix, job: Job): Job {
  const tied = isUserCode(kernel) && !job.executor?.workers;
  return tied || (a.values.length + 16 * a.rows) * b.rows < 2e7 ? inlineJob(job) : job;
}

/** K(aᵢ, bⱼ) for every pair of rows, in float64. A default γ is taken from `b`. */
export function kernelMatrix(
  kernel: Kernel,
  a: MatrixInput,
  b: MatrixInput = a,
  run: Run = {},
): Promise<DenseMatrix> {
  return withJob(run, async (job) => {
    checkOptions('kernelMatrix', { kernel: kernel ?? null }, { kernel: kernelRule });
    if (isPrecomputed(kernel))
      throw new SvmlabError(
        'invalid-option',
        'kernelMatrix: a precomputed kernel has no function to compute. Pass another kernel.',
      );
    const input = { a: toMatrix(a), b: toMatrix(b) };
    if (input.a.kind === 'dense' && input.b.kind === 'dense' && input.a.columns !== input.b.columns) {
      throw new SvmlabError(
        'invalid-data',
        `kernelMatrix: a has ${input.a.columns} features and b has ${input.b.columns}. Give both the same columns.`,
      );
    }
    checkSize('values', input.a.rows * input.b.rows);
    if (ofChiSquared(kernel)) refuseNegatives(input.a);
    const resolved = resolveKernel(kernel, input.b);
    const values = await runTask(
      matrixTask,
      { ...input, kernel: resolved },
      jobFor(resolved, input.a, input.b, job),
    );
    return { kind: 'dense', rows: input.a.rows, columns: input.b.rows, values };
  });
}
