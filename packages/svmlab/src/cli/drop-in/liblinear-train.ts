import { selectRows, type Run } from '@svmlab/core';
import { scaleWarnings } from '@svmlab/core/checks';
import { range } from '@svmlab/core/numerics';
import { isRegression, liblinearSolvers, writeLiblinearModel } from '@svmlab/data-io/peer-formats';
import { print } from '../terminal.js';
import { liblinearAnswers } from './answers.js';
import { countsFromZero, type Arguments } from './arguments.js';
import { cRandom, drawFolds, foldsFor, heldOut } from './folds.js';
import { readProblem, trainLinear } from './liblinear-fit.js';
import { searchLinear } from './liblinear-search.js';
import { crossValidationLines } from './scores.js';
import { foldCount, modelPath, readTraining, toRun, warnAsPeer } from './training.js';

export async function liblinearTrain(args: Arguments, flags: Run): Promise<void> {
  const problem = readProblem(args);
  const quiet = args.has('q');
  const wanted = foldCount(args, args.has('C') ? 5 : 0);
  const output = wanted ? undefined : modelPath(args);
  const regression = isRegression(liblinearSolvers[problem.s]);

  const file = await readTraining(
    args.files[0],
    regression || problem.s === 21 ? undefined : problem.weights,
  );
  if (file.firstIndex === 0) throw countsFromZero(file.path);
  // The solvers' own advice would be about the rows divided by -B.
  if (!quiet) warnAsPeer(scaleWarnings(file.x));
  const settings = { ...problem, file, run: toRun(flags, quiet) };
  const rows = range(file.x.rows);

  if (output !== undefined) {
    const { model, log } = await trainLinear(settings, rows);
    await writeLiblinearModel(output, model);
    return print(quiet ? [] : log);
  }
  const folds = drawFolds(rows, foldsFor(rows.length, wanted), cRandom(flags.seed));
  if (args.has('C')) return searchLinear(args, settings, folds);
  const predicted = await heldOut(file, folds, async (train, test) => {
    const { model } = await trainLinear(settings, train);
    return (await liblinearAnswers(model, selectRows(file.x, test))).labels;
  });
  print(crossValidationLines(file.given, predicted, regression));
}
