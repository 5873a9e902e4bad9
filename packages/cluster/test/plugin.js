/** What an operator loads in these tests. */
import { appendFileSync, existsSync } from 'node:fs';
import { defineLearner } from '@svmlab/cluster';
import { outOfTime } from '@svmlab/core';
import { defineTask } from '@svmlab/engine';
import { customKernel } from '@svmlab/kernels';
import { block } from '@svmlab/solvers-kernel';
import { tunableKernel } from '@svmlab/workflow';

const nap = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);

export const laplace = customKernel('laplace', (u, v) => {
  let distance = 0;
  for (let j = 0; j < u.length; j++) distance += Math.abs(u[j] - v[j]);
  return Math.exp(-distance / 2);
});

export const tunable = tunableKernel('bell', { width: [1e-6, 2] }, (u, v, { width }) =>
  Math.exp(-((u[0] - v[0]) ** 2 + (u[1] - v[1]) ** 2) / width),
);

/** The block solver, after it has written down its process and kept its thread busy until the gate is opened. */
export const gated = defineLearner(import.meta.url, 'gated', ({ gate, ...options }) => {
  const learner = block(options);
  const fit = (data, run) => {
    appendFileSync(`${gate}.log`, `${process.pid}\n`);
    while (!existsSync(gate)) nap();
    return learner.fit(data, run);
  };
  return { ...learner, fit };
});

/** Ends only at its time limit or an abort. */
export const endless = defineTask(import.meta.url, 'endless', ({ log }, job) => {
  const allowed = job.deadline - Date.now();
  appendFileSync(log, 'began\n');
  job.progress?.({ phase: 'waiting', fraction: 0.25, gap: 3 });
  try {
    while (!outOfTime(job)) nap();
  } finally {
    appendFileSync(log, 'ended\n');
  }
  return allowed;
});

export const echo = defineTask(import.meta.url, 'echo', (input) => input);

export const crash = defineTask(import.meta.url, 'crash', () => process.kill(process.pid, 'SIGKILL'));
