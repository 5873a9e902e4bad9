/** The data-laden regime: rows are free, so each solver takes the number of them, and the λ, that cost it least. */
import { checkOptions, rules, type Run } from '@svmlab/core';
import { DATA_LADEN_EXPONENTS, dataLadenBounds } from './bounds.js';
import { checkContender, ladder, unitOf, type Contender } from './contender.js';
import { marginData, underHalf } from './margin-data.js';
import { exponentOf } from './statistics.js';
import { insistOn, listOf, seedCount, withStudy, type Study, type StudyStop } from './study.js';
import { chooseLambda, measurePoint, toRace, type Race, type WorkPoint } from './work.js';

export interface Difficulty {
  /** How far above the noise the error may be. Default 0.06. */
  readonly excess: number;
  /** As in `marginData`. Default 0.1. */
  readonly margin: number;
  /** As in `marginData`. Default 0.05. */
  readonly noise: number;
}

export interface DifficultyOptions extends Partial<Difficulty> {
  readonly vary: keyof Difficulty;
  /** What it takes in turn. The other two stay as they are given. */
  readonly values: readonly number[];
  /** Default 10. */
  readonly features?: number;
  /** The most rows that a solver may choose. Default 32,768. */
  readonly mostRows?: number;
  /** How many trials are reported for each value. Default 20. */
  readonly seeds?: number;
  /** How many other trials choose the rows and λ. Default 5. */
  readonly pilotSeeds?: number;
}

export interface WorkByDifficulty {
  readonly contender: string;
  readonly vary: keyof Difficulty;
  readonly unit: 'operations' | 'seconds';
  readonly points: readonly (WorkPoint & Difficulty)[];
  /** The p of work ∝ valueᵖ, fitted to the points that reached the target. */
  readonly exponent: number | null;
  /** The same in the worst-case bound. Null for noise, which the bounds leave out, and for other solvers. */
  readonly boundExponent: number | null;
  readonly stop: StudyStop;
}

const LEAST_ROWS = 32;
const TEST_ROWS = 4000;
/** Multiples of the λ that the bound asks for. */
const LAMBDA_FACTORS = [1 / 3, 1, 3, 9];
/** The search ends when this many doublings of the rows have not lowered the work. */
const PATIENCE = 2;

const difficultyRules = {
  excess: underHalf(rules.positive),
  margin: underHalf(rules.positive),
  noise: underHalf(rules.nonNegative),
};

async function cheapestSetting(race: Race, lambdas: number[], mostRows: number, seeds: number) {
  let best = { rows: mostRows, lambda: lambdas[1], work: Infinity };
  for (const rows of ladder(Math.min(LEAST_ROWS, mostRows), mostRows, 2)) {
    if (rows > best.rows * 2 ** PATIENCE) break;
    // The fewest rows that succeed half the time in the pilot would mostly have been lucky.
    const search = { guess: best.lambda, toBeat: best.work, always: true };
    const { lambda, work } = await chooseLambda(race, rows, lambdas, seeds, search);
    if (work < best.work) best = { rows, lambda, work };
  }
  return best;
}

/** The work to come within `excess` of the least error on `marginData`, as one kind of difficulty varies. */
export async function workByDifficulty(
  contender: Contender,
  options: DifficultyOptions,
  run: Run = {},
): Promise<WorkByDifficulty> {
  checkContender('workByDifficulty', contender);
  const checked = checkOptions('workByDifficulty', options, {
    ...difficultyRules,
    vary: rules.oneOf(...Object.keys(difficultyRules)),
    values: listOf(difficultyRules[options?.vary] ?? rules.number),
    features: rules.whole(2),
    mostRows: rules.whole(2),
    seeds: seedCount,
    pilotSeeds: seedCount,
  });
  insistOn('workByDifficulty', checked, ['vary', 'values']);
  const { vary, values, features = 10, mostRows = 32_768, seeds = 20, pilotSeeds = 5, ...fixed } = checked;

  async function measure(study: Study, value: number) {
    const difficulty: Difficulty = { excess: 0.06, margin: 0.1, noise: 0.05, ...fixed, [vary]: value };
    const { excess, margin, noise } = difficulty;
    const pool = marginData({ rows: 2 * mostRows, features, margin, noise, seed: study.seed('data', 0) });
    // With flips the error is noise + (1 − 2 noise) × the error on true labels, and that is measured far more closely.
    const test = marginData({ rows: TEST_ROWS, features, margin, seed: study.seed('data', 1) });
    const race = toRace(study, contender, pool, test, Math.min(1, excess / (1 - 2 * noise)));
    const lambdas = LAMBDA_FACTORS.map(
      (factor) => factor * dataLadenBounds({ excess, margin, features }).lambda,
    );
    const { rows, lambda } = await cheapestSetting(race, lambdas, mostRows, pilotSeeds);
    return { ...difficulty, ...(await measurePoint(race, rows, lambda, seeds)) };
  }

  return withStudy(run, async (study) => {
    const { results, stop } = await study.each(`varying the ${vary}`, values, (value) =>
      measure(study, value),
    );
    return {
      contender: contender.name,
      vary,
      unit: unitOf(contender),
      points: results,
      exponent: exponentOf(results.map((point) => [point[vary], point.work])),
      boundExponent: vary === 'noise' ? null : (DATA_LADEN_EXPONENTS.get(contender.name) ?? null),
      stop,
    };
  });
}
