/** What a deployed server does with svmlab, from a CSV file to a saved model's answers. */
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { load, read, save, train, tune } from 'svmlab';

const CLASSES = 6;

/** Each class is a disc of its own. */
function toCsv(rows) {
  const lines = Array.from({ length: rows }, (_, i) => {
    const radius = ((i * 0.618034) % 1) * 0.9;
    const across = 2 * (i % 3) + radius * Math.cos(i);
    const up = 2 * (i % 2) + radius * Math.sin(i);
    return `${across},${up},${i % 7 ? 'north' : 'south'},disc ${i % CLASSES}\n`;
  });
  return `across,up,side,disc\n${lines.join('')}`;
}

const summary = ({ report: { engine, threads, stop, warnings } }) => ({ engine, threads, stop, warnings });

export async function work() {
  const folder = await mkdtemp(join(tmpdir(), 'svmlab-served-'));
  const readRows = async (rows) => {
    await writeFile(join(folder, 'rows.csv'), toCsv(rows));
    return read(join(folder, 'rows.csv'), { target: 'disc' });
  };
  try {
    const run = { threads: 2 };
    const data = await readRows(15_000);
    const model = await train(data, { ...run, C: 0.05 });
    const linear = await train(data, { ...run, kernel: 'linear', solver: 'newton' });
    const checkpoint = join(folder, 'checkpoints');
    const tuning = await tune(await readRows(1500), { ...run, grid: { C: [1, 10] }, folds: 3, checkpoint });
    await save(model, join(folder, 'model.svm'));
    const loaded = await load(join(folder, 'model.svm'));
    const labels = await loaded.predictBatch(data.x, run);
    return {
      fits: [model, linear, tuning.model].map(summary),
      objective: model.report.objective,
      wrong: labels.filter((label, i) => label !== data.y[i]).length,
      one: loaded.predict([{ across: 4, up: 0, side: 'north' }]),
    };
  } finally {
    await rm(folder, { recursive: true });
  }
}
