import { rules, type Run } from '@svmlab/core';
import { range } from '@svmlab/core/internal';
import { classifies, libsvmTypes, writeLibsvmModel, type LibsvmModel } from '@svmlab/data-io/internal/peers';
import { print } from '../terminal.js';
import { readArguments, zeroOrOne, type Arguments, type Syntax } from './arguments.js';
import { cRandom, drawFolds, foldsFor, heldOut, inFileOrder, printCrossValidation } from './folds.js';
import { checkNu, predictFold, trainSvm } from './svm-model.js';
import { serialsOf } from './svm-problem.js';
import { checkClasses, foldCount, modelPath, readTraining, toRun } from './training.js';

const syntax: Syntax = {
  command: 'svm-train',
  flags: { s: 1, t: 1, d: 1, g: 1, r: 1, c: 1, n: 1, p: 1, m: 1, e: 1, h: 1, b: 1, w: 1, v: 1, q: 0 },
  files: ['training_file', '[model_file]'],
};

/** The kernel, given the γ that `-g 0` or no `-g` stands for. */
function readKernel(args: Arguments): (gamma: number) => LibsvmModel['kernel'] {
  const name = (['linear', 'poly', 'rbf', 'sigmoid', 'precomputed'] as const)[
    args.number('t', 2, rules.whole(0, 4))
  ];
  if (name === 'linear' || name === 'precomputed') return () => ({ name });
  const [given, coef0] = [args.number('g', 0, rules.nonNegative), args.number('r', 0)];
  if (name === 'rbf') return (gamma) => ({ name, gamma: given || gamma });
  if (name === 'sigmoid') return (gamma) => ({ name, gamma: given || gamma, coef0 });
  const degree = args.number('d', 3, rules.whole(1, 100));
  return (gamma) => ({ name, gamma: given || gamma, coef0, degree });
}

/** A flag that the type does not use may have any number, as in LIBSVM. */
function readProblem(args: Arguments) {
  const s = args.number('s', 0, rules.whole(0, 4));
  args.number('m', 100, rules.positive);
  args.number('h', 1, zeroOrOne);
  return {
    type: libsvmTypes[s],
    C: args.number('c', 1, [0, 3, 4].includes(s) ? rules.positive : undefined),
    nu: args.number('n', 0.5, [1, 2, 4].includes(s) ? rules.fraction : undefined),
    epsilon: args.number('p', 0.1, s === 3 ? rules.nonNegative : undefined),
    tolerance: args.number('e', 1e-3, rules.positive),
    weights: args.classWeights(),
    quiet: args.has('q'),
  };
}

export async function svmTrain(words: readonly string[], flags: Run = {}): Promise<void> {
  const args = readArguments(words, syntax);
  const [problem, kernelWith, folds] = [readProblem(args), readKernel(args), foldCount(args)];
  const probabilities = args.number('b', 0, zeroOrOne) === 1;
  const output = folds ? undefined : modelPath(args);
  const hasClasses = classifies(problem.type);

  const data = await readTraining(args.files[0], hasClasses);
  const settings = { ...problem, kernel: kernelWith(1 / Math.max(1, data.x.columns - 1 + data.firstIndex)) };
  const file = settings.kernel.name === 'precomputed' ? { ...data, serials: serialsOf(data) } : data;
  if (hasClasses) checkClasses(file, settings.weights);
  checkNu(file, settings);
  const [rows, run, draw] = [range(file.x.rows), toRun(flags, settings.quiet), cRandom(flags.seed)];
  const fit = { file, settings, run, draw, probabilities, logs: !settings.quiet && !folds };

  if (output === undefined) {
    const plan = drawFolds(rows, foldsFor(rows.length, folds), draw, hasClasses ? file.y : undefined);
    const predicted = inFileOrder(await heldOut(plan, (fold) => predictFold(fit, fold)));
    return printCrossValidation(data.given, predicted, settings.type.endsWith('svr'));
  }
  const { model, log } = await trainSvm(fit, rows);
  await writeLibsvmModel(output, model);
  if (!settings.quiet) print(log);
}
