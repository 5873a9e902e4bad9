import { rules, selectRows, SvmlabError, type Run } from '@svmlab/core';
import { isPrecomputed } from '@svmlab/core/kernel-traits';
import { range } from '@svmlab/core/numerics';
import { classifies, libsvmKernel, writeLibsvmModel, type LibsvmModel } from '@svmlab/data-io/peer-formats';
import { print } from '../terminal.js';
import { libsvmAnswers } from './answers.js';
import type { Arguments } from './arguments.js';
import { cRandom, drawFolds, foldsFor, heldOut } from './folds.js';
import { crossValidationLines } from './scores.js';
import { trainSvm } from './svm-fit.js';
import { mostNu, readProblem, type SvmSettings } from './svm-problem.js';
import {
  foldCount,
  groupClasses,
  modelPath,
  readTraining,
  toRun,
  warnAsPeer,
  type TrainingFile,
} from './training.js';

/** Its γ is 0, which `-g 0` also gives, if the file is to decide. */
function readKernel(args: Arguments): LibsvmModel['kernel'] {
  const coef0 = args.number('r', 0);
  const readers = {
    gamma: () => args.number('g', 0, rules.nonNegative),
    degree: () => args.number('d', 3, rules.whole(0, 100)),
    coef0: () => coef0,
  };
  return libsvmKernel(args.number('t', 2, rules.whole(0, 4)), (parameter) => readers[parameter]());
}

function serialsOf({ path, x, firstIndex }: TrainingFile): Int32Array {
  return new Int32Array(x.rows).map((_, i) => {
    const at = x.offsets[i];
    const serial = firstIndex === 0 && at < x.offsets[i + 1] && x.indices[at] === 0 ? x.values[at] : NaN;
    if (Number.isInteger(serial) && serial >= 1 && serial < x.columns) return serial;
    throw new SvmlabError(
      'invalid-file',
      `${path}: with -t 4, row ${i + 1} must begin with 0:N, where N, from 1, is the index of its own kernel value. Add that, or choose another -t.`,
    );
  });
}

function checkNu(args: Arguments, { y }: TrainingFile, nu: number): void {
  const groups = [...groupClasses(y, range(y.length))].sort((a, b) => a[1].length - b[1].length);
  const [small, few] = groups[0];
  const [large, many] = groups.at(-1)!;
  const most = mostNu(few.length, many.length);
  if (nu <= most) return;
  throw args.refuse(
    `the specified nu is infeasible: the classes ${small} and ${large}, with ${few.length} and ${many.length} rows, allow at most ${Math.floor(most * 1e4) / 1e4}. Lower -n.`,
  );
}

/** As in LIBSVM, `-b 1` changes only a classifier's answers. */
async function crossValidate(fit: SvmSettings, count: number): Promise<void> {
  const { file, type, run, draw } = fit;
  const probabilities = fit.probabilities && classifies(type);
  const strata = classifies(type) ? file.y : undefined;
  const folds = drawFolds(range(file.x.rows), foldsFor(file.x.rows, count), draw, strata);
  const predicted = await heldOut(file, folds, async (train, test) => {
    const { model } = await trainSvm({ ...fit, probabilities }, train);
    return (await libsvmAnswers(model, selectRows(file.x, test), run, probabilities)).labels;
  });
  print(crossValidationLines(file.given, predicted, type.endsWith('svr')));
}

export async function svmTrain(args: Arguments, flags: Run): Promise<void> {
  const problem = readProblem(args);
  const given = readKernel(args);
  const folds = foldCount(args);
  const output = folds ? undefined : modelPath(args);

  const file = await readTraining(args.files[0], classifies(problem.type) ? problem.weights : undefined);
  const gamma = 1 / Math.max(1, file.x.columns - 1 + file.firstIndex);
  const kernel = 'gamma' in given && given.gamma === 0 ? { ...given, gamma } : given;
  const serials = isPrecomputed(kernel) ? serialsOf(file) : undefined;
  if (problem.type === 'nu_svc') checkNu(args, file, problem.nu);
  const run = toRun(flags, problem.quiet, warnAsPeer);
  const fit = { ...problem, file, kernel, serials, run, draw: cRandom(flags.seed) };

  if (output === undefined) return crossValidate(fit, folds);
  const { model, log } = await trainSvm(fit, range(file.x.rows));
  await writeLibsvmModel(output, model);
  if (!problem.quiet) print(log);
}
