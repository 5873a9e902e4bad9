/** The commands and their flags. A command's code is loaded only when it runs. */
import { columnOptions, exportOptions } from '@svmlab/data-io/specs';
import type { Command } from 'commander';
import {
  comparisonOptions,
  importanceOptions,
  notCompared,
  pictureOptions,
  predictionOptions,
  searchOptions,
} from '../options.js';
import {
  addFlags,
  fileFlags,
  fitFlags,
  flag,
  flagsOf,
  jsonFlag,
  labelFlags,
  sharedFlags,
  type FitFlags,
} from './flags.js';
import { addDropIns } from './drop-in/commands.js';
import { startThreadFor } from './early-thread.js';
import * as value from './values.js';

const testTarget = () => flag('--target <column>', 'the column of answers (default: as in training)');

/** The action of a command that fits, and so can do that on a cluster. */
const fitting =
  <Flags extends FitFlags>(
    load: () => Promise<(file: string, flags: Flags) => Promise<void>>,
    cluster?: { keepSeconds: number },
  ) =>
  async (file: string, flags: Flags) => {
    const command = await load();
    if (flags.cluster === undefined) startThreadFor(file);
    if (flags.cluster === undefined) return command(file, flags);
    const { onCluster } = await import('./on-cluster.js');
    return onCluster(flags.cluster, (executor) => command(file, { ...flags, executor }), cluster);
  };

function addTrain(program: Command): void {
  const groups = fitFlags();
  groups.Model.push(flag('--start <model>', 'go on from this model'));
  groups.Solver.push(
    flag('--stream', 'pegasos: read a LIBSVM file piece by piece, however large').conflicts([
      'holdout',
      'folds',
      'sample',
      'group',
      'ordered',
      'weights',
      'weightsFile',
    ]),
    flag('--validation <file>', 'pegasos: rows on which to watch the error'),
    flag(
      '--target-error <x>',
      'stop once that error, a share of the rows or an RMSE, is this low',
      value.number,
    ),
    flag('--check-every <steps>', 'how often to look at it', value.count),
  );
  addFlags(program.command('train'), groups)
    .description('fit a model to a data file, score it and save it')
    .argument(
      '<file>',
      'LIBSVM text, CSV, Parquet, .xlsx, NumPy, IDX, ARFF, JSON or JSON Lines; plain or packed',
    )
    .action(fitting(async () => (await import('./train.js')).trainCommand));
}

function addTune(program: Command): void {
  const Search = [
    flag(
      '--grid <name=values>',
      'values to try, such as C=1,10,100; repeat it for each option',
      value.gridAxis,
    ),
    ...flagsOf(searchOptions),
  ];
  addFlags(program.command('tune'), { Search, ...fitFlags() })
    .description('search for the best C and gamma, or other options, and save the winner')
    .argument('<file>', 'the training data')
    .action(fitting(async () => (await import('./tune.js')).tuneCommand));
}

function addCompare(program: Command): void {
  const Comparison = [
    flag(
      '--solvers <names>',
      'such as block,llsvm:landmarks=500 (default: a few that suit the task)',
      value.entrants,
    ),
    ...flagsOf(comparisonOptions),
  ];
  const others = [...notCompared, 'output', 'folds', 'metric', 'positive', 'timeLimit'];
  const groups = Object.entries(fitFlags()).map(([heading, options]) => [
    heading,
    options.filter((option) => !others.includes(option.attributeName())),
  ]);
  addFlags(program.command('compare'), { Comparison, ...Object.fromEntries(groups) })
    .description('run several solvers on one problem, and compare their time, score and size')
    .argument('<file>', 'the training data; without --test, a quarter of it is held out')
    // A task that was reused would take no time.
    .action(fitting(async () => (await import('./compare.js')).compareCommand, { keepSeconds: 0 }));
}

function addPredict(program: Command): void {
  addFlags(program.command('predict'), {
    Output: [
      flag('--probabilities', "add each class's probability, as CSV"),
      flag('--top <k>', 'add the k best classes, with their probabilities or scores, as CSV', value.count),
      flag('--scores', "add each class's score, as CSV; of two classes, the second's"),
      flag('--pair-scores', 'add the decision value of each pair of classes, as CSV'),
      flag('--keep <columns>', 'put these columns of the file first, as CSV', value.list),
      flag('-o, --output <file>', 'write to this file in place of stdout'),
    ],
    Data: fileFlags(),
    Running: sharedFlags('engine', 'threads'),
  })
    .description('print one prediction for each row')
    .argument('<model>', 'from train -o or tune -o')
    .argument('<file>', 'the rows; it needs no target')
    .action(async (model, file, flags) => (await import('./predict.js')).predictCommand(model, file, flags));
}

function addEvaluate(program: Command): void {
  addFlags(program.command('evaluate'), {
    Output: [...sharedFlags('positive'), jsonFlag()],
    Data: [testTarget(), ...labelFlags(), ...fileFlags()],
    Running: sharedFlags('engine', 'threads'),
  })
    .description('score a saved model on rows with known answers')
    .argument('<model>', 'from train -o or tune -o')
    .argument('<file>', 'the rows, with their answers')
    .action(async (model, file, flags) =>
      (await import('./evaluate.js')).evaluateCommand(model, file, flags),
    );
}

function addExplain(program: Command): void {
  addFlags(program.command('explain'), {
    Output: [
      flag('--row <n>', 'explain the prediction for this row, counted from 1', value.count),
      ...flagsOf(predictionOptions),
      flag('--report <file.html>', 'write this with its figures, as one page that works offline'),
      jsonFlag(),
    ],
    Importance: flagsOf(importanceOptions),
    Pictures: [
      ...flagsOf(pictureOptions),
      flag(
        '--usual <file>',
        'for --anomalies: rows that show what is usual (default: those that are ranked)',
      ),
    ],
    Data: [testTarget(), ...labelFlags(), ...fileFlags()],
    Running: sharedFlags('engine', 'threads', 'seed'),
  })
    .description('show what a model has learned, or why it made one prediction')
    .argument('<model>', 'from train -o or tune -o')
    .argument('[file]', "rows to measure the columns' importance on; a linear model needs none")
    .action(async (model, file, flags) => (await import('./explain.js')).explainCommand(model, file, flags));
}

function addInspect(program: Command): void {
  addFlags(program.command('inspect'), {
    Output: [jsonFlag()],
    Data: [...flagsOf(columnOptions), ...labelFlags(), ...fileFlags()],
  })
    .description('show how a data file is read, or what a model file holds')
    .argument('<file>', 'a data file or a model')
    .action(async (file, flags) => (await import('./inspect.js')).inspectCommand(file, flags));
}

function addAdvise(program: Command): void {
  addFlags(program.command('advise'), {
    Pilot: [
      flag(
        '--target-error <share>',
        'the share of new rows that may be wrong',
        value.share,
      ).makeOptionMandatory(),
      flag('--test <file>', 'held-out rows (default: a part of the data)'),
      ...sharedFlags('rows'),
      flag('--no-bias', 'fit no intercept'),
      flag('--most-steps <n>', 'where a pilot run gives up (default: a million)', value.count),
      jsonFlag(),
    ],
    Running: [
      flag('--time-limit <seconds>', 'give up then', value.number),
      ...sharedFlags('threads', 'seed'),
    ],
  })
    .description('find the lambda and steps with which Pegasos reaches a target error')
    .argument('<file>', 'LIBSVM text or IDX, with classes')
    .action(async (file, flags) => (await import('./advise.js')).adviseCommand(file, flags));
}

function addDemo(program: Command): void {
  addFlags(program.command('demo'), { Running: sharedFlags('engine', 'threads', 'seed') })
    .description('run Pegasos and DC-SVM on generated data')
    .action(async (flags) => (await import('./demo.js')).demoCommand(flags));
}

function addExport(program: Command): void {
  addFlags(program.command('export'), {
    Output: [
      flag('-o, --output <file>', 'where to write it').makeOptionMandatory(),
      ...flagsOf(exportOptions),
    ],
  })
    .description('write a model for ONNX runtimes, LIBSVM or LIBLINEAR')
    .argument('<model>', "from train -o or tune -o, or LIBSVM's or LIBLINEAR's")
    .action(async (model, flags) => (await import('./export.js')).exportCommand(model, flags));
}

function addLab(program: Command): void {
  const serving = ['port', 'browser', 'tutorials'];
  addFlags(program.command('lab'), {
    JupyterLab: [
      flag('--port <n>', 'serve on this port (default: 8888, or the next that is free)', value.count),
      flag('--no-browser', 'print the address and open no browser'),
      flag('--no-tutorials', 'do not copy the tutorials to the folder'),
    ],
    'Other editors': [
      flag('--register', 'list the kernel in VS Code and every Jupyter of yours, and stop').conflicts([
        'run',
        ...serving,
      ]),
    ],
    'With no Python': [
      flag('--run <notebook...>', 'run every cell, print the outputs, and fail at an error').conflicts(
        serving,
      ),
      flag('--write', 'save the outputs in the notebook'),
      flag('--cell-time-limit <seconds>', 'fail if a cell takes longer (default: 300)', value.number),
    ],
  })
    .description('open JupyterLab with the TypeScript kernel and the tutorials, or run a notebook')
    .usage('[options] [path] [-- jupyter-options...]')
    .argument('[path...]', 'a folder or a notebook (default: this folder)')
    .action(async (operands, flags) => (await import('./lab.js')).labCommand(operands, flags));
}

function addWorker(program: Command): void {
  addFlags(program.command('worker'), {
    Worker: [
      flag(
        '--cluster <url>',
        'the Redis server, such as redis://HOST:6379; a password can go in SVMLAB_CLUSTER_PASSWORD',
      ).makeOptionMandatory(),
      ...sharedFlags('threads'),
      flag(
        '--plugin <module>',
        'also run the kernels and learners that this module exports; repeat it for each',
        (module, earlier: string[] = []) => [...earlier, module],
      ),
      flag('--lock-seconds <n>', 'after this much silence its tasks go to others (default: 15)', value.count),
    ],
  })
    .description('lend this machine to the fits and searches that are run with --cluster')
    .action(async (flags) => (await import('./worker.js')).workerCommand(flags));
}

export function addCommands(program: Command): void {
  const groups = {
    Fitting: [addTrain, addTune, addCompare, addAdvise],
    'Using a model': [addPredict, addEvaluate, addExplain, addInspect, addExport],
    'In place of LIBSVM and LIBLINEAR': [addDropIns],
    Other: [addDemo, addLab, addWorker],
  };
  for (const [heading, adders] of Object.entries(groups)) {
    program.commandsGroup(`${heading}:`);
    for (const add of adders) add(program);
  }
  program.helpCommand(true);
}
