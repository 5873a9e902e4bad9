/** The commands that stand in for LIBSVM's and LIBLINEAR's programs. */
import type { Command } from 'commander';
import { addFlags, sharedFlags, type RunFlags } from '../flags.js';
import type { Arguments, Syntax } from './arguments.js';

interface Peer extends Syntax {
  readonly description: string;
  readonly help: string;
  /** The flags that svmlab adds to the peer's. */
  readonly added: readonly (keyof RunFlags)[];
  load(): Promise<(args: Arguments, run: RunFlags) => Promise<void>>;
}

const svmTrainHelp = `
LIBSVM's options:
  -s type    0 C-SVC (default), 1 nu-SVC, 2 one-class, 3 epsilon-SVR, 4 nu-SVR
  -t kernel  0 linear, 1 polynomial, 2 Gaussian (default), 3 sigmoid, 4 precomputed
  -d degree  of the polynomial (default: 3)
  -g gamma   (default: 1 / the highest index)
  -r coef0   of the polynomial and the sigmoid (default: 0)
  -c C       for -s 0, 3 and 4 (default: 1)
  -n nu      for -s 1, 2 and 4 (default: 0.5)
  -p width   half of the tube, for -s 3 (default: 0.1)
  -e gap     the tolerance (default: 0.001)
  -b 0|1     fit probabilities (default: 0)
  -wLABEL x  multiply that class's C by x, for -s 0
  -v n       cross-validate in n folds, and write no model
  -m, -h     the cache and shrinking: taken, and left to the solver
  -q         print no log`;

const liblinearTrainHelp = `
LIBLINEAR's options:
  -s solver  classes: 0 or 7 logistic, 1 (default) or 2 squared hinge, 3 hinge,
             4 Crammer and Singer; with the L1 penalty, 5 squared hinge, 6 logistic
             regression: 11 or 12 squared loss, 13 epsilon-insensitive
             outliers: 21 one-class
  -c C       (default: 1)
  -p width   half of the tube, in regression (default: 0.1)
  -n nu      the share of outliers, for -s 21 (default: 0.5)
  -e x       below LIBLINEAR's default, stop at a relative duality gap of x squared
  -B b       add a constant feature b, if b is 0 or more (default: -1)
  -R         with -B 1, do not penalise the intercept
  -wLABEL x  multiply that class's C by x
  -v n       cross-validate in n folds, and write no model
  -C         search for C, and for p with -s 11, and write no model
  -q         print no log`;

const predictHelp = `
The predictor's options:
  -b 0|1     write probabilities (default: 0)
  -q         print no summary`;

const svmScaleHelp = `
LIBSVM's options:
  -l lower        where each feature's least value goes (default: -1)
  -u upper        where its greatest goes (default: 1)
  -y lower upper  scale the labels too
  -s file         save the ranges
  -r file         use saved ranges`;

const training = ['training_file', '[model_file]'];
const predicting = {
  flags: { b: 1, q: 0 },
  files: ['test_file', 'model_file', 'output_file'],
  help: predictHelp,
} as const;

const peers: readonly Peer[] = [
  {
    command: 'svm-train',
    description: "LIBSVM's trainer",
    flags: { s: 1, t: 1, d: 1, g: 1, r: 1, c: 1, n: 1, p: 1, m: 1, e: 1, h: 1, b: 1, w: 1, v: 1, q: 0 },
    files: training,
    help: svmTrainHelp,
    added: ['engine', 'threads', 'seed'],
    load: async () => (await import('./svm-train.js')).svmTrain,
  },
  {
    command: 'svm-predict',
    description: "LIBSVM's predictor",
    ...predicting,
    added: ['engine', 'threads'],
    load: async () => (await import('./predict.js')).svmPredict,
  },
  {
    command: 'svm-scale',
    description: "LIBSVM's scaler",
    flags: { l: 1, u: 1, y: 2, s: 1, r: 1 },
    files: ['data_file'],
    help: svmScaleHelp,
    added: [],
    load: async () => (await import('./svm-scale.js')).svmScale,
  },
  {
    command: 'liblinear-train',
    description: "LIBLINEAR's train",
    flags: { s: 1, c: 1, p: 1, n: 1, e: 1, B: 1, w: 1, v: 1, q: 0, C: 0, R: 0 },
    files: training,
    help: liblinearTrainHelp,
    added: ['engine', 'threads', 'seed'],
    load: async () => (await import('./liblinear-train.js')).liblinearTrain,
  },
  {
    command: 'liblinear-predict',
    description: "LIBLINEAR's predict",
    ...predicting,
    added: [],
    load: async () => (await import('./predict.js')).liblinearPredict,
  },
];

/** Their flags are the peers', in which -h is not help and -w-1 is one flag, so commander leaves them alone. */
export function addDropIns(program: Command): void {
  for (const peer of peers)
    addFlags(program.command(peer.command), { Running: sharedFlags(...peer.added) })
      .description(peer.description)
      .usage(`[options] ${peer.files.join(' ')}`)
      .allowUnknownOption()
      .allowExcessArguments()
      .helpOption('--help')
      .addHelpText('after', peer.help)
      .action(async (run: RunFlags, command: Command) => {
        // The peers have no --help: their users run them bare to see the flags.
        if (command.args.length === 0) command.help({ error: true });
        const [{ readArguments }, action] = await Promise.all([import('./arguments.js'), peer.load()]);
        await action(readArguments(command.args, peer), run);
      });
}
