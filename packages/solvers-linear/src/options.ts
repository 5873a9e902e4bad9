import { SvmlabError, type FitRun } from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { settle, type OptionsOf, type OptionTable, type SettingsOf, type Taker } from '@svmlab/core/specs';
import type { linear, withLosses } from './contracts/specs.js';
import { toLoss, type Loss, type LossName } from './problem.js';

/** What every linear learner takes. @interface */
export type LinearOptions = OptionsOf<typeof linear>;
export type LossOptions<Name extends LossName> = OptionsOf<ReturnType<typeof withLosses<Name>>>;

/** Checked options, with the defaults that do not depend on the data. */
export type Settings<Options = LossOptions<LossName>> = Options & {
  readonly loss: LossName;
  readonly bias: boolean;
  readonly penalty?: 'l1' | 'l2';
  readonly intercept?: 'penalised' | 'free' | 'centred';
  readonly epsilon?: number;
};

/** Checks the options, and fills in the defaults that apply to their loss and their form of the penalty. */
export function toSettings<Table extends OptionTable>(
  taker: Taker<Table>,
  options: OptionsOf<Table>,
): Settings<SettingsOf<Table>> {
  const { loss = 'hinge', C, epsilon, ...rest } = settle(taker, options) as LossOptions<LossName>;
  const refuse = (message: string) => new SvmlabError('invalid-option', `${taker.name}: ${message}`);
  const { regression } = toLoss(loss);
  if (options.C !== undefined && options.lambda !== undefined)
    throw refuse('C and lambda both set the penalty, as lambda = 1/(C × rows). Give only one.');
  if (regression && options.classWeights !== undefined)
    throw refuse(
      `the ${loss} loss is for regression, which has no classes. Leave ${named('classWeights')} out.`,
    );
  if (!regression && options.epsilon !== undefined)
    throw refuse(
      `epsilon is for regression, and the ${loss} loss classifies. Leave ${named('epsilon')} out.`,
    );
  const settings = { loss, ...(rest.lambda === undefined && { C }), ...(regression && { epsilon }), ...rest };
  return settings as Settings<SettingsOf<Table>>;
}

/** A search gives every fit a start, and a learner that cannot use one ignores it. */
export const withoutStart = (run?: FitRun): FitRun => ({ ...run, start: undefined });

export const lossOf = ({ loss, epsilon }: Settings): Loss => toLoss(loss, epsilon);

/** Without a bias there is no intercept, which the solvers treat as a penalised one on a feature of 0. */
export const interceptOf = ({ bias, intercept }: Settings) => (bias && intercept) || 'penalised';

export const taskOf = (settings: Settings) => (lossOf(settings).regression ? 'regression' : 'classification');

/** Both forms of the penalty, for rows whose weights sum to `weight`. */
export function penaltyOf({ C = 1, lambda }: Settings, weight: number): { C: number; lambda: number } {
  const penalty =
    lambda === undefined ? { C, lambda: 1 / (C * weight) } : { C: 1 / (lambda * weight), lambda };
  if (penalty.lambda > 1e-100 && penalty.lambda < 1e100) return penalty;
  throw new SvmlabError(
    'invalid-option',
    `C times the rows' total weight is ${1 / penalty.lambda}, outside 1e-100 to 1e100. Bring C, lambda or the weights nearer to 1.`,
  );
}
