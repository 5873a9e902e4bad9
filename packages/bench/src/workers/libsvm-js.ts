/** Runs a two-class Gaussian case on libsvm-js. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { repeat, serve, writeSolution } from './protocol.js';

interface Svm {
  train(x: number[][], y: number[]): void;
  getSVIndices(): number[];
  serializeModel(): string;
}

/** Arrays of numbers are the only input that it takes. */
function readRows(path: string): { x: number[][]; y: number[] } {
  const lines = readFileSync(path, 'utf8').trim().split('\n');
  const rows = lines.map((line) =>
    line
      .trim()
      .split(/[\s:]+/)
      .map(Number),
  );
  const width = rows.reduce((most, row) => Math.max(most, row.at(-2) ?? 0), 0);
  const x = rows.map((row) => {
    const values = new Array<number>(width).fill(0);
    for (let k = 1; k < row.length; k += 2) values[row[k] - 1] = row[k + 1];
    return values;
  });
  return { x, y: rows.map((row) => row[0]) };
}

serve(async (request) => {
  const { job, train } = request;
  if (job.kind !== 'fit' || job.problem.kernel.name !== 'rbf')
    throw new Error('libsvm-js runs only Gaussian fits here.');
  // Its loader takes any `fetch` for a browser's, and would give it a file path.
  Reflect.deleteProperty(globalThis, 'fetch');
  const Svm = (await createRequire(import.meta.url)('libsvm-js')) as new (options: object) => Svm;
  const { x, y } = readRows(train!.path);
  const svm = new Svm({ cost: job.problem.C, gamma: job.problem.kernel.gamma, cacheSize: 1000, quiet: true });
  await repeat(request, 'seconds', () => svm.train(x, y));
  if (request.timeOnly) return;
  const vectors = svm.serializeModel().split('\nSV\n')[1].trim().split('\n');
  writeSolution(request, { rows: svm.getSVIndices(), beta: vectors.map((line) => parseFloat(line)) });
});
