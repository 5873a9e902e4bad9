/**
 * Which λ and how many steps? More rows do not make Pegasos need more steps, so what works on a sample works on all the
 * data. The step at which a run first meets the target is a lucky one, so the advice is confirmed on runs that do not look.
 */
import {
  checkOptions,
  rules,
  subset,
  type CheckedDataset,
  type Dataset,
  type Features,
  type Run,
} from '@svmlab/core';
import { invalidData, named } from '@svmlab/core/checks';
import { pegasos } from '../pegasos/learner.js';
import { ladder } from './contender.js';
import { contenders } from './contenders.js';
import { heldOutError } from './held-out-error.js';
import { median, orNever } from './statistics.js';
import { insistOn, nestedRows, nestedSample, toAnswered, toPair, withStudy } from './study.js';
import { chooseLambda, defaultLambdas, toRace, type Race } from './work.js';

export interface AdviceOptions {
  /** The share of new rows that may be wrong. */
  readonly targetError: number;
  /** Held-out rows. Default: a quarter of the data, and 20,000 rows at most. */
  readonly test?: Dataset<Features>;
  /** As for `pegasos`. Default true. */
  readonly bias?: boolean;
  /** Where a pilot run gives up. Default a million. */
  readonly mostSteps?: number;
}

export interface Advice {
  /** To pass to `pegasos`. Null if no pilot run reached the target. */
  readonly options: { readonly lambda: number; readonly steps: number; readonly bias: boolean } | null;
  /** The worst held-out error of the runs that confirmed the options, or without options, the best that was seen. */
  readonly error: number | null;
  /** How many rows the pilot trained on. */
  readonly rows: number;
  readonly warnings: readonly string[];
}

const FIRST_PILOT_ROWS = 32_000;
const MOST_TEST_ROWS = 20_000;
const PILOT_SEEDS = 3;
const CONFIRMING_SEEDS = 5;

function holdOut(data: CheckedDataset, seed: number) {
  const { rows } = data.x;
  if (rows < 8)
    throw invalidData(`advise: ${rows} rows are too few to hold some out. Give more, or give test.`);
  const order = nestedRows(rows, rows, seed);
  const held = Math.min(MOST_TEST_ROWS, Math.ceil(rows / 4));
  return { test: subset(data, order.slice(0, held).sort()), pool: subset(data, order.slice(held).sort()) };
}

/** The worst error of several runs. It gives up at the first one above `bar`. */
async function worstError(
  { study, pool, test }: Race,
  rows: number,
  options: Advice['options'],
  bar: number,
) {
  let worst = 0;
  for (let k = 0; k < CONFIRMING_SEEDS && worst <= bar; k++) {
    const seed = study.seed('report', k);
    const model = await study.fit(pegasos(options!), nestedSample(pool, rows, seed), seed);
    worst = Math.max(worst, await heldOutError(model, test, study.run));
  }
  return worst;
}

const percent = (share: number) => `${Number((100 * share).toPrecision(3))}%`;

/** Options with which `pegasos` classifies new rows with no more than the target error, from short runs on a sample. */
export async function advise(
  data: Dataset<Features>,
  options: AdviceOptions,
  run: Run = {},
): Promise<Advice> {
  const {
    targetError: target,
    bias = true,
    mostSteps = 1_000_000,
    ...given
  } = checkOptions('advise', options, {
    targetError: [(value) => rules.fraction[0](value), 'a share of the rows, such as 0.05 for 5%'],
    test: rules.object,
    bias: rules.boolean,
    mostSteps: rules.whole(1),
  });
  insistOn('advise', options, ['targetError']);

  return withStudy(run, async (study) => {
    const { pool, test } = given.test
      ? toPair('advise', data, given.test)
      : holdOut(toAnswered('advise', 'the data', data), study.seed('data', 0));
    // The held-out error is itself uncertain, so the pilot aims two standard errors lower, or as near to that as it can.
    const doubt = 2 * Math.sqrt((target * (1 - target)) / test.x.rows);
    const contender = contenders.pegasos({ bias, steps: mostSteps });
    const lambdas = defaultLambdas(pool.x);
    let least = Infinity;
    let rows = 0;
    let advice: Advice | undefined;

    async function pilot(aim: number): Promise<Advice | undefined> {
      const race = toRace(study, contender, pool, test, aim);
      const { lambda, work, trials } = await chooseLambda(race, rows, lambdas, PILOT_SEEDS);
      least = Math.min(least, ...trials.map(({ error }) => error));
      if (work === Infinity) return undefined;
      const problems = new Set(Array.from(pool.y!)).size;
      const first = median(trials.map(({ steps }) => steps)) / (problems > 2 ? problems : 1);
      for (const steps of ladder(1.5 * first, Math.max(Math.ceil(1.5 * first), 2 * mostSteps), 1.5)) {
        const error = await worstError(race, rows, { lambda, steps, bias }, aim);
        if (error > aim) continue;
        const close = `The pilot reached ${percent(error)}, and ${test.x.rows} held-out rows leave a doubt of ${percent(doubt)}, so new rows may miss the target. Give more rows, or raise the target.`;
        return {
          options: { lambda, steps, bias },
          error,
          rows,
          warnings: error + doubt > target ? [close] : [],
        };
      }
      return undefined;
    }

    // Only a target that a sample cannot reach is worth a larger one.
    const sizes = ladder(Math.min(FIRST_PILOT_ROWS, pool.x.rows), pool.x.rows, 8);
    const { stop } = await study.each('pilot runs', sizes, async (size) => {
      if (advice) return;
      rows = size;
      advice = await pilot(Math.max(0, target - doubt));
      if (!advice && least <= target) advice = await pilot(target);
    });
    const why =
      stop === 'time-limit'
        ? 'The time limit ended the pilot before it found options that reach the target. Allow more time.'
        : `No setting reached ${percent(target)} reliably; the best error seen was ${percent(least)}. Raise the target or ${named('mostSteps')}, scale the columns, or use a kernel.`;
    return advice ?? { options: null, error: orNever(least), rows, warnings: [why] };
  });
}
