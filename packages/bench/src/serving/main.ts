import { mkdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createRandom, rules, withJob } from '@svmlab/core';
import { runTask } from '@svmlab/engine';
import { train, tune, type DenseMatrix } from 'svmlab';
import { runCommand } from '../command.js';
import { count, section, table } from '../present.js';
import { tableFile } from '../reading/tables.js';
import { retrain } from './retrain.js';

/** Overlapping classes, so that a model keeps many rows. */
function cloud(rows: number, classes: number, columns = 20) {
  const random = createRandom(1);
  const centres = Float32Array.from({ length: classes * columns }, () => random.normal() / 2);
  const values = Float32Array.from(
    { length: rows * columns },
    (_, k) => centres[k % centres.length] + random.normal(),
  );
  const x: DenseMatrix = { kind: 'dense', rows, columns, values };
  return { x, y: Array.from({ length: rows }, (_, i) => i % classes) };
}

type Work = () => Promise<unknown>;
const on =
  <Data>(data: Data, work: (data: Data) => Promise<unknown>): Work =>
  () =>
    work(data);

/** Each makes its data, and gives the work during which a server should go on answering. */
const loads: Record<string, (folder: string) => Work> = {
  classes: () => on(cloud(70_000, 30), train),
  binary: () => on(cloud(100_000, 2), (data) => train(data, { solver: 'block' })),
  search: () => on(cloud(12_000, 3), (data) => tune(data, { grid: { C: [1, 10], gamma: [0.02, 0.1] } })),
  linear: () => on(cloud(200_000, 10), (data) => train(data, { kernel: 'linear', solver: 'newton' })),
  table: (folder) =>
    on(tableFile(folder, 'mixed', 20), (path) => withJob({}, (job) => retrain.run(path, job))),
  'table-in-task': (folder) =>
    on(tableFile(folder, 'mixed', 20), (path) => withJob({}, (job) => runTask(retrain, path, job))),
};

const usage = `Usage: node packages/bench/dist/serving/main.js SCRATCH_FOLDER [options]

Times a model's answers while the process is idle, and while it fits another model. A request's time runs from when it
is due, so it has any wait for the event loop.

  --only LIST   some of: ${Object.keys(loads).join(',')}
  --rows N      in each request to predictBatch (default: 2000)
  --every MS    the rest between requests (default: 50)`;

await runCommand(usage, async ({ folder, number, names }) => {
  mkdirSync(folder, { recursive: true });
  const rest = number('every', rules.positive) ?? 50;
  const served = await train(cloud(8000, 2));
  const batch = cloud(number('rows', rules.whole(1)) ?? 2000, 2).x;
  const row = cloud(1, 2).x;

  /** The milliseconds of each request until `work` ends, in rising order. */
  async function latencies(request: () => unknown, work: Promise<unknown>): Promise<number[]> {
    let busy = true;
    void work.finally(() => (busy = false));
    const times = [];
    while (busy) {
      const due = performance.now() + rest;
      await sleep(rest);
      const began = Math.min(due, performance.now());
      await request();
      times.push(performance.now() - began);
    }
    return times.sort((a, b) => a - b);
  }

  async function measure(name: string, start: Work) {
    const began = performance.now();
    const work = sleep(0)
      .then(start)
      .then(() => performance.now() - began);
    const both = await Promise.all([
      latencies(() => served.predictBatch(batch), work),
      latencies(() => served.predict(row), work),
    ]);
    const figures = both.flatMap((times) =>
      [0.5, 0.9, 1].map((share) => times[Math.ceil(share * times.length) - 1]),
    );
    return [name, count(await work, 1000), ...figures.map((ms) => count(ms))];
  }

  await measure('warming', () => sleep(500));
  const lines = [await measure('idle', () => sleep(2000))];
  for (const name of names('only', Object.keys(loads)) ?? Object.keys(loads))
    lines.push(await measure(name, loads[name](folder)));
  const columns = ['predictBatch', 'predict'].flatMap((method) => [`${method} median`, '90%', 'worst']);
  section('Milliseconds for an answer', table(['During', 'Seconds', ...columns], lines));
});
