import { checkOptions, rules, type Dataset, type Features, type Run } from '@svmlab/core';
import { checkContender, unitOf, type Contender } from './contender.js';
import { insistOn, listOf, seedCount, toPair, toSizes, withStudy, type StudyStop } from './study.js';
import { chooseLambda, defaultLambdas, measurePoint, toRace, type WorkPoint } from './work.js';

export interface SizeOptions {
  /** The rows that every error is measured on. */
  readonly test: Dataset<Features>;
  /** The error to reach: a share of the rows, or in regression a root mean square error. */
  readonly targetError: number;
  /** Default: up to eight, doubling to all the rows. */
  readonly sizes?: readonly number[];
  /** What to choose from at each size. Default: nine half-decades, placed by the rows' length. */
  readonly lambdas?: readonly number[];
  /** How many trials are reported at each size. Default 20. */
  readonly seeds?: number;
  /** How many other trials choose λ. Default 5. */
  readonly pilotSeeds?: number;
}

export interface WorkBySize {
  readonly contender: string;
  readonly targetError: number;
  readonly unit: 'operations' | 'seconds';
  /** By ascending size. After a time limit, those that were finished. */
  readonly points: readonly WorkPoint[];
  readonly stop: StudyStop;
}

const optionRules = {
  test: rules.object,
  targetError: rules.nonNegative,
  sizes: listOf(rules.whole(2)),
  lambdas: listOf(rules.positive),
  seeds: seedCount,
  pilotSeeds: seedCount,
};

/** The work to reach a target error against the number of training rows. Each seed has its own nested samples. */
export async function workBySize(
  contender: Contender,
  data: Dataset<Features>,
  options: SizeOptions,
  run: Run = {},
): Promise<WorkBySize> {
  checkContender('workBySize', contender);
  const {
    targetError,
    seeds = 20,
    pilotSeeds = 5,
    ...given
  } = checkOptions('workBySize', options, optionRules);
  insistOn('workBySize', options, ['test', 'targetError']);
  const { pool, test } = toPair('workBySize', data, given.test);
  const sizes = toSizes('workBySize', pool.x.rows, given.sizes);
  return withStudy(run, async (study) => {
    const race = toRace(study, contender, pool, test, targetError);
    const lambdas = given.lambdas ?? defaultLambdas(race.pool.x);
    const { results, stop } = await study.each<number, WorkPoint>(
      'measuring sizes',
      sizes,
      async (rows, earlier) => {
        const { lambda } =
          lambdas.length === 1
            ? { lambda: lambdas[0] }
            : await chooseLambda(race, rows, lambdas, pilotSeeds, { guess: earlier.at(-1)?.lambda });
        return measurePoint(race, rows, lambda, seeds);
      },
    );
    return { contender: contender.name, targetError, unit: unitOf(contender), points: results, stop };
  });
}
