import { stat } from 'node:fs/promises';
import { SvmlabError, type Run, type SparseMatrix } from '@svmlab/core';
import { isPrecomputed } from '@svmlab/core/kernel-traits';
import { fromSparseRows, range } from '@svmlab/core/numerics';
import { read, type Layout } from '@svmlab/data-io';
import { writeFile } from '@svmlab/data-io/writing';
import {
  formatG,
  hasProbabilities,
  inPieces,
  isLogistic,
  isRegression,
  readLiblinearModel,
  readLibsvmModel,
} from '@svmlab/data-io/peer-formats';
import { checkWritable } from '../check-writable.js';
import { onProgress, print } from '../terminal.js';
import { liblinearAnswers, libsvmAnswers, type Answers } from './answers.js';
import { countsFromZero, zeroOrOne, type Arguments } from './arguments.js';
import { errorLines, hits, laplaceLines } from './scores.js';

function readCommand(args: Arguments) {
  const [test, model, output] = args.files;
  const probabilities = args.number('b', 0, zeroOrOne) === 1;
  checkWritable(output, [test, model]);
  const quiet = args.has('q');
  return { test, model, output, probabilities, quiet, say: (lines: string[]) => quiet || print(lines) };
}

async function readRows(path: string, like: Layout): Promise<{ x: SparseMatrix; y?: Float64Array }> {
  const stats = await stat(path).catch(() => undefined);
  if (stats?.isFile() && stats.size === 0) return { x: fromSparseRows([], 0), y: new Float64Array(0) };
  const { x, y } = await read(path, { format: 'libsvm', like });
  return { x: x as SparseMatrix, y: y as Float64Array | undefined };
}

function* linesOf({ labels, probabilities }: Answers, header: string | false): Generator<string> {
  if (header) yield header;
  const k = (probabilities?.length ?? 0) / labels.length;
  for (let i = 0; i < labels.length; i++) {
    const row = Array.from(probabilities?.subarray(i * k, (i + 1) * k) ?? [], (p) => formatG(p));
    yield [formatG(labels[i], probabilities ? 6 : 17), ...row].join(' ');
  }
}

/** A file with no labels has nothing to score. */
function summary(y: Float64Array | undefined, predicted: Float64Array, regression: boolean, suffix = '') {
  if (!y) return [];
  if (regression) return errorLines(y, predicted).map((line) => `${line} (regression)`);
  const right = hits(y, predicted);
  return [`Accuracy = ${formatG((right / y.length) * 100)}% (${right}/${y.length})${suffix}`];
}

export async function svmPredict(args: Arguments, run: Run): Promise<void> {
  const { test, model: path, output, probabilities, quiet, say } = readCommand(args);
  const model = await readLibsvmModel(path);
  const regression = model.type.endsWith('svr');
  if (probabilities && !hasProbabilities(model))
    throw new SvmlabError(
      'unavailable',
      `${path} has no probabilities. Train it with -b 1, or leave -b out.`,
    );
  // A precomputed row has its serial number at index 0, and a kernel value for every training row.
  const precomputed = isPrecomputed(model.kernel);
  const features = model.vectors.columns;
  const { x, y } = await readRows(test, { firstIndex: model.firstIndex, features });
  if (precomputed && model.vectors.rows > 0) {
    const short = range(x.rows).find(
      (i) => !x.indices.subarray(x.offsets[i], x.offsets[i + 1]).includes(features - 1),
    );
    if (short !== undefined)
      throw new SvmlabError(
        'invalid-data',
        `${test}: row ${short + 1} has no index ${features}, and ${path} needs the kernel values against its training rows. Give each row as 0:0 1:K 2:K ..., zeros included.`,
      );
  }
  if (!probabilities && hasProbabilities(model))
    say(['Model supports probability estimates, but disabled in prediction.']);
  if (probabilities && regression) say(laplaceLines(formatG(model.probA![0])));

  const predictions = await libsvmAnswers(model, x, quiet ? run : { ...run, onProgress }, probabilities);
  const header = model.type === 'one_class' ? 'label normal outlier' : `labels ${model.labels.join(' ')}`;
  await writeFile(output, inPieces(linesOf(predictions, probabilities && !regression && header)));
  say(summary(y, predictions.labels, regression, ' (classification)'));
}

export async function liblinearPredict(args: Arguments): Promise<void> {
  const { test, model: path, output, probabilities, say } = readCommand(args);
  const model = await readLiblinearModel(path);
  if (probabilities && !isLogistic(model.solver))
    throw new SvmlabError(
      'unavailable',
      `${path} has no probabilities, which only logistic regression gives. Train it with -s 0, or leave -b out.`,
    );
  // Read from index 0, which a file may use only by mistake, and then moved down to the model's columns.
  const { x, y } = await readRows(test, { firstIndex: 0 });
  if (x.indices.includes(0)) throw countsFromZero(test);
  const rows = { ...x, columns: Math.max(0, x.columns - 1), indices: x.indices.map((index) => index - 1) };
  const predictions = await liblinearAnswers(model, rows, probabilities);
  await writeFile(
    output,
    inPieces(linesOf(predictions, probabilities && `labels ${model.labels.join(' ')}`)),
  );
  say(summary(y, predictions.labels, isRegression(model.solver)));
}
