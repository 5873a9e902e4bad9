/** Runs a case through svmlab's public functions, as a user would. */
import { addRow, type Model } from '@svmlab/core';
import { readMeter } from '@svmlab/engine/threads';
import type { ExpansionData } from '@svmlab/model';
import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { read, readBatches, train, tune, type LoadedData } from 'svmlab';
import type { DataFile, Job, OurRunner, Problem, Request } from '../case.js';
import { readArrays } from '../npy.js';
import type { Measurement } from '../results.js';
import { accuracy, repeat, send, serve, writeSolution } from './protocol.js';

function solutionOf(model: Model) {
  const { trainingRows, coefficients, intercepts } = model.data as ExpansionData;
  const beta = new Float64Array(trainingRows.length);
  for (let j = 0; j < beta.length; j++) addRow(beta, coefficients, j, 1, j);
  return { rows: [...trainingRows], beta: [...beta], intercept: intercepts[0] };
}

async function readRows({ path, rows }: DataFile) {
  return path.endsWith('.npy') ? readArrays(path, rows) : read(path, { rows });
}

function optionsFor({ runner }: Request, problem: Problem) {
  const { solver, engine, threads } = runner as OurRunner;
  return { task: 'svc', ...problem, solver, engine, threads } as const;
}

/** Gives the function that ends the measurement. TypeScript's share has its compilation, and starting threads. */
function startMeter(): () => Measurement {
  const before = readMeter();
  const cpuBefore = process.cpuUsage();
  const began = performance.now();
  return () => {
    const available = (availableParallelism() * (performance.now() - began)) / 1000;
    const { user, system } = process.cpuUsage(cpuBefore);
    const after = readMeter();
    const engine = after.engineSeconds - before.engineSeconds;
    const spin = after.spinSeconds - before.spinSeconds;
    return {
      kernelValues: after.kernelValues - before.kernelValues,
      engineShare: engine / available,
      scriptShare: Math.max(0, (user + system) / 1e6 - engine - spin) / available,
    };
  };
}

async function sweep(request: Request, problems: readonly Problem[]): Promise<void> {
  const data = await readRows(request.train!);
  await train(data, optionsFor(request, { ...problems[0], C: 0.1 }));
  const cells: Measurement['cells'] = [];
  for (const problem of problems) {
    send({ started: true });
    const began = performance.now();
    const { objective, stop } = (await train(data, optionsFor(request, problem))).report;
    cells.push({ seconds: (performance.now() - began) / 1000, objective, stop });
    send({ cells });
  }
}

async function fit(request: Request, { problem, audit }: Extract<Job, { kind: 'fit' }>): Promise<void> {
  const { engine, threads, approximate } = request.runner as OurRunner;
  const data = await readRows(request.train!);
  const stopMeter = startMeter();
  let first: Measurement | undefined;
  const model = await repeat(request, 'seconds', async () => {
    const fitted = await train(data, optionsFor(request, problem));
    first ??= stopMeter();
    return fitted;
  });
  if (request.timeOnly) return;
  const { objective, stop, steps, solver } = model.report;
  send({ ...first, objective, stop, steps, detail: solver });
  if (audit && !approximate) writeSolution(request, solutionOf(model));
  if (!request.test) return;
  const { x, y } = await read(request.test.path, { rows: request.test.rows, like: data as LoadedData });
  const predicted = await repeat(request, 'predictSeconds', () => model.predictBatch(x, { engine, threads }));
  send({ accuracy: accuracy(predicted, y!) });
}

serve(async (request) => {
  const { job } = request;
  const { path } = request.train!;
  const { engine } = request.runner as OurRunner;
  if (job.kind === 'fit') {
    await fit(request, job);
  } else if (job.kind === 'sweep') {
    await sweep(request, job.problems);
  } else if (job.kind === 'grid') {
    const data = await read(path);
    const { best } = await repeat(request, 'seconds', () =>
      tune(data, { grid: job.grid, folds: job.folds, method: 'grid', scale: 'none', engine }),
    );
    send({ accuracy: 100 * best.score });
  } else if (job.kind === 'read') {
    await repeat(request, 'seconds', () => read(path));
    send({ work: statSync(path).size / 1e6 });
  } else if (job.kind === 'stream') {
    await repeat(request, 'seconds', async () => {
      const batches = await readBatches(path);
      return train(batches, { solver: 'pegasos', lambda: job.lambda, steps: batches.source.rows, engine });
    });
  }
});
