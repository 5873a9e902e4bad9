/** A learner that also decides: its probabilities, threshold, abstention and coverage all come from one set of folds. */
import {
  checkOptions,
  rules,
  SvmlabError,
  withJob,
  type Dataset,
  type Features,
  type FitRun,
  type FittedModel,
  type Label,
  type Learner,
  type Model,
  type PredictionOf,
  type Rule,
} from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import {
  createModel,
  type CalibratedData,
  type FittedSvmModel,
  type ModelData,
  type SvmLearner,
} from '@svmlab/model';
import { decides } from '@svmlab/model/forms';
import { DEFAULT_FOLDS, foldRules } from '../choose/folds.js';
import { learnerRule, toRows, type Rows } from '../data.js';
import { embed, isSvmModel } from '../inner-model.js';
import { labelRule } from '../judge/label-scores.js';
import { findPositive, rarerOf } from '../judge/positive.js';
import { decideClass, decideInterval, withDecision, type Decision } from './fit-decision.js';
import type { RuleOptions } from './fit-rule.js';
import { fitAndHoldOut } from './held-out.js';
import { answersOf, innerFolds, type Answers } from './inner-folds.js';
import { checkGoal, goalRule } from './threshold.js';

export interface CalibrationOptions {
  /** `isotonic` assumes less, and needs a thousand rows or so. Default `platt`. */
  readonly method?: 'platt' | 'isotonic';
  /** Default 5, or the rows of the smallest class if they are fewer. */
  readonly folds?: number;
}

export interface DecisionOptions extends RuleOptions, Pick<CalibrationOptions, 'folds'> {
  /** Adds probabilities. */
  readonly calibrate?: CalibrationOptions['method'];
  /** The class that a threshold is for. Default: 1, true or yes, or else the rarer. */
  readonly positive?: Label;
  /** The rows are in time order. `false` ignores the data's dates. */
  readonly ordered?: boolean;
}

const methodRule = rules.oneOf('platt', 'isotonic');
const share: Rule = [(value) => rules.fraction[0](value) && value !== 1, 'a share between 0 and 1'];

const decisionRules = {
  calibrate: methodRule,
  threshold: rules.number,
  chooseThreshold: goalRule,
  positive: labelRule,
  abstain: share,
  coverage: share,
  folds: foldRules.folds,
  ordered: foldRules.ordered,
};

const RULE_OPTIONS = ['threshold', 'chooseThreshold', 'abstain', 'coverage'] as const;

const refuse = (message: string) => new SvmlabError('invalid-option', message);

const hasThreshold = ({ threshold, chooseThreshold }: RuleOptions) =>
  (threshold ?? chooseThreshold) !== undefined;

function checkSense({ task, options: own }: Learner, options: DecisionOptions): void {
  const { calibrate, threshold, chooseThreshold } = options;
  if (calibrate && task !== 'classification')
    throw refuse(`Only a classifier has probabilities, and this task is ${task}. Do without calibration.`);
  const isRuled = (some: object = {}) => RULE_OPTIONS.some((name) => name in some);
  if (isRuled(own) || (own?.calibration && isRuled(options)))
    throw refuse('decided: the learner decides already. Give calibrate and the rest to one decided().');
  const stray = RULE_OPTIONS.find(
    (name) => name in options && task !== 'classification' && !(name === 'coverage' && task === 'regression'),
  );
  if (stray) throw refuse(`${named(stray)} has no meaning when the task is ${task}. Leave it out.`);
  if (threshold === undefined) return;
  if (chooseThreshold) throw refuse(`Give either ${named('threshold')} or ${named('chooseThreshold')}.`);
  if ((calibrate || own?.loss === 'logistic') && !share[0](threshold))
    throw refuse(
      `This model has probabilities, so ${named('threshold')} is one. Give a number between 0 and 1.`,
    );
}

function positiveFor({ y, weights }: Rows, { classes }: Answers, name?: Label): Label | null {
  if (classes.length === 2) return findPositive(classes, name, () => rarerOf(y!, weights));
  throw refuse(
    `A threshold parts two classes, and there are ${classes.length}. To leave doubtful rows unanswered, use ${named('abstain', 0.1)}.`,
  );
}

/** The model that a deciding one was made from, to go on from. */
function undecided(start: Model): Model {
  if (!isSvmModel(start) || !decides(start.data)) return start;
  return undecided(createModel(start.data.model, { plugins: start.plugins }));
}

const lateWarning = (calibrates: boolean) =>
  `The calibration folds met the time limit, so the ${calibrates ? 'probabilities' : 'rule'} may be off. Raise the limit.`;

/** It is a `Learner` too, so that it can go wherever one does. */
type AbstainingLearner = {
  fit<Y extends Label>(
    data: Dataset<Features, Y>,
    run?: FitRun,
  ): Promise<FittedSvmModel<ModelData, PredictionOf<Y> | null>>;
} & Learner<FittedSvmModel>;

/**
 * A learner whose model has probabilities, a threshold, abstention or a coverage. It is fitted to all the rows, and each
 * of those to the scores that inner folds give to rows that they did not train on.
 */
export function decided(
  learner: Learner,
  options: DecisionOptions & { readonly abstain: number },
): AbstainingLearner;
export function decided(learner: Learner, options: DecisionOptions): SvmLearner;
export function decided(learner: Learner, options: DecisionOptions): Learner<FittedSvmModel> {
  checkOptions('decided', { learner: learner ?? null }, { learner: learnerRule });
  checkGoal(options?.chooseThreshold);
  const asked = checkOptions('decided', options, decisionRules);
  const { calibrate: method, folds = DEFAULT_FOLDS, positive: chosenClass, ordered, ...rule } = asked;
  const { task } = learner;
  if (!method && Object.keys(rule).length === 0)
    throw refuse('decided: there is nothing to decide. Give calibrate, a threshold, abstain or coverage.');
  checkSense(learner, asked);
  const validates = !!(method ?? asked.chooseThreshold ?? asked.abstain ?? asked.coverage);
  const stated = (count: number) => ({ ...(method && { calibration: { method, folds: count } }), ...rule });
  return {
    name: learner.name,
    task,
    options: { ...learner.options, ...stated(folds) },
    fit: (given, { start: earlier, ...run } = {}) =>
      withJob(run, async (job) => {
        const began = performance.now();
        const start = earlier && undecided(earlier);
        const data = toRows(given);
        const answers = answersOf(data, task, !!method);
        const positive = hasThreshold(rule) ? positiveFor(data, answers, chosenClass) : null;
        const finish = (whole: FittedModel, decision: Decision, stop = whole.report.stop, count = 0) => {
          const late = stop === 'time-limit' && whole.report.stop !== stop;
          const report = {
            ...whole.report,
            options: { ...whole.report.options, ...stated(count) },
            stop,
            seconds: (performance.now() - began) / 1000,
            warnings: [
              ...whole.report.warnings,
              ...decision.warnings,
              ...(late ? [lateWarning(!!method)] : []),
            ],
          };
          const { data: model, plugins } = embed(whole, data.x);
          return createModel(withDecision(model, decision), { report, plugins });
        };
        if (!validates) {
          const whole = await learner.fit(given, { ...run, ...(start && { start }) });
          return finish(whole, {
            rule: { threshold: { positive: positive!, at: rule.threshold! } },
            warnings: [],
          });
        }
        const dependence = { ordered: ordered ?? (learner.options?.calendar === false ? false : undefined) };
        const plan = innerFolds(data, answers, { folds, seed: job.seed, ...dependence });
        const work = { learner, given, data, plan, pairs: !!method };
        const { whole, held, stop } = await fitAndHoldOut(work, { start, signal: run.signal }, job);
        // The most probable class would undo what class weights were given for.
        const keepsLabels = learner.options?.classWeights !== undefined;
        const decision =
          task === 'regression'
            ? decideInterval(held, data, answers, rule.coverage!)
            : decideClass(embed(whole, data.x), held, answers, {
                method,
                keepsLabels,
                positive,
                rule,
                seed: job.seed,
              });
        const mixed = plan.warning && Object.keys(rule).length > 0 ? [plan.warning] : [];
        return finish(whole, { ...decision, warnings: [...decision.warnings, ...mixed] }, stop, plan.count);
      }),
  };
}

/** `decided`, for probabilities alone. */
export function calibrated(learner: Learner, options: CalibrationOptions = {}): SvmLearner<CalibratedData> {
  checkOptions('calibrated', { learner: learner ?? null }, { learner: learnerRule });
  const { method = 'platt', folds } = checkOptions('calibrated', options, {
    method: methodRule,
    folds: foldRules.folds,
  });
  return decided(learner, { calibrate: method, folds }) as SvmLearner<CalibratedData>;
}
