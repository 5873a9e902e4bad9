/** The linear solvers and their options. The command line loads this to start, so it imports no solver. */
import { rules, type Dataset, type Features, type Rule } from '@svmlab/core';
import { option, terms, type SolverSpecs } from '@svmlab/core/specs';
import type { LossName } from '../problem.js';

export interface StopAt {
  /** Held-out rows with their answers. */
  readonly data: Dataset<Features>;
  /** The share of rows that may be wrong, from 0 to 1; in regression, the root mean square error. */
  readonly error: number;
  /** Steps between checks. Default: check at step 100, and then whenever the steps have grown by a tenth. */
  readonly every?: number;
}

export const linear = {
  /** The weight of the loss in ½‖w‖² + C Σ loss. Default 1. */
  C: terms.C,
  /** In place of C: the weight of the penalty in (λ/2)‖w‖² + mean loss, so λ = 1/(C × the rows' total weight). */
  lambda: terms.lambda,
  /** Fits an intercept. Default true. */
  bias: terms.bias,
  classWeights: terms.classWeights,
};

/** The first loss is the default. */
export const withLosses = <const Name extends LossName>(...losses: Name[]) => ({
  /** The two ε-insensitive losses make the learner a regressor. Default: `hinge`, or for Newton's method `logistic`. */
  loss: option(rules.oneOf(...losses), 'of a linear solver (default: by the solver and the task)', {
    default: losses[0],
    poses: true,
  }),
  ...linear,
  /** In regression, the error that costs nothing. Default 0.1. */
  epsilon: terms.epsilon,
});

const exact = {
  /** The duality gap at which to stop, as a share of the objective. The default depends on the data's shape. */
  tolerance: option(rules.fraction, 'how near the optimum to stop'),
};

const withIntercept = {
  ...exact,
  /**
   * `penalised`, the default, is LIBLINEAR's: the weight of a constant feature of 1. `free` is LIBSVM's, and makes the
   * model independent of where the origin lies.
   */
  intercept: option(rules.oneOf('penalised', 'free')),
};

/**
 * Both are penalised: `penalised`, the default, as the score at 0, and `centred` as the score at the columns'
 * medians, which makes the model independent of where the origin lies.
 */
const penalisedIntercept = option(rules.oneOf('penalised', 'centred'));

export const specs = {
  dualCd: {
    name: 'dual-cd',
    tasks: ['svc', 'svr'],
    start: 'resumes',
    options: {
      ...withLosses('hinge', 'squared-hinge', 'epsilon-insensitive', 'squared-epsilon-insensitive'),
      ...withIntercept,
    },
  },
  newton: {
    name: 'newton',
    tasks: ['svc', 'svr'],
    start: 'resumes',
    options: {
      ...withLosses('logistic', 'squared-hinge', 'squared-epsilon-insensitive'),
      ...withIntercept,
      /** `l2`, the default, is ½‖w‖². `l1` is ‖w‖₁, which sets most weights to exactly 0, and more as C falls. */
      penalty: option(
        rules.oneOf('l2', 'l1'),
        'on the weights of a linear model; l1 keeps few features (default: l2)',
        {
          poses: true,
        },
      ),
    },
  },
  crammerSinger: {
    name: 'crammer-singer',
    options: { ...linear, ...exact, loss: withLosses('crammer-singer').loss, intercept: penalisedIntercept },
  },
  linearOneClass: {
    name: 'linear-one-class',
    tasks: ['one-class'],
    options: {
      /** The most that the share of outliers among the training rows can be. Default 0.5. */
      nu: option(rules.fraction, 'the share of outliers', { default: 0.5, poses: true }),
      ...exact,
    },
  },
  cuttingPlane: {
    name: 'cutting-plane',
    start: 'warms',
    options: { ...linear, ...exact, loss: withLosses('hinge').loss },
  },
  pegasos: {
    name: 'pegasos',
    tasks: ['svc', 'svr'],
    start: 'warms',
    options: {
      /** For each problem. Default: enough for the objective to come near its optimum, judged from λ and the rows. */
      steps: option(rules.whole(1), 'how many steps (default: by the data)'),
      /** Rows in a step. Default 1. */
      batchSize: option(rules.whole(1, 1_000_000), 'rows in each step', { default: 1 }),
      /** Keeps w inside the ball that must hold the optimum. Default true. */
      project: option(rules.boolean, 'keep the weights in the ball that holds the optimum', {
        default: true,
      }),
      /** Gives an average of the later iterates instead of the last one. Default true. */
      average: option(rules.boolean, 'average the later steps', { default: true, off: 'give the last step' }),
      ...withLosses('hinge', 'logistic', 'epsilon-insensitive'),
      intercept: penalisedIntercept,
      /** Stops as soon as the error on held-out rows is low enough. */
      stopAt: option(rules.object as Rule<StopAt>),
    },
  },
} satisfies SolverSpecs;
