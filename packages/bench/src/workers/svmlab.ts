/** Runs a case through svmlab's public functions, as a user would. */
import { addRow, type Model } from '@svmlab/core';
import type { ExpansionData } from '@svmlab/model';
import { statSync } from 'node:fs';
import { read, readBatches, train, tune } from 'svmlab';
import type { Job, OurRunner, Request } from '../case.js';
import { accuracy, repeat, send, serve, writeSolution } from './protocol.js';

function solutionOf(model: Model) {
  const { trainingRows, coefficients, intercepts } = model.data as ExpansionData;
  const beta = new Float64Array(trainingRows.length);
  for (let j = 0; j < beta.length; j++) addRow(beta, coefficients, j, 1, j);
  return { rows: [...trainingRows], beta: [...beta], intercept: intercepts[0] };
}

async function fit(request: Request, { problem, audit }: Extract<Job, { kind: 'fit' }>): Promise<void> {
  const { solver, engine, threads } = request.runner as OurRunner;
  const data = await read(request.train!.path, { rows: request.train!.rows });
  const model = await repeat(request, 'seconds', () =>
    train(data, { task: 'svc', ...problem, solver, engine, threads }),
  );
  const { objective, stop } = model.report;
  send({ objective, stop, detail: model.report.solver });
  if (audit && !(request.runner as OurRunner).approximate) writeSolution(request, solutionOf(model));
  if (!request.test) return;
  const { x, y } = await read(request.test.path, { rows: request.test.rows, like: data });
  const predicted = await repeat(request, 'predictSeconds', () => model.predictBatch(x, { engine, threads }));
  send({ accuracy: accuracy(predicted, y!) });
}

serve(async (request) => {
  const { job } = request;
  const { path } = request.train!;
  const { engine } = request.runner as OurRunner;
  if (job.kind === 'fit') {
    await fit(request, job);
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
