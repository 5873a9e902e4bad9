/** Fits a curve to each held-out score, and then the power that makes the probabilities of many classes true. */
import { createRandom, type Scores } from '@svmlab/core';
import { evenlySpaced, gather, range } from '@svmlab/core/numerics';
import { classPairs, type CalibrationCurve } from '@svmlab/model';
import { calibratedScores, stacked, type ClassHead, type Curves } from '@svmlab/model/forms';
import { selectScores } from '../judge/outputs.js';
import { fitIsotonic, fitPlatt, isFlat, type Evidence } from './curves.js';
import type { HeldOut } from './held-out.js';
import type { Answers } from './inner-folds.js';
import { fitPower, LEAST_GAIN, raise } from './power.js';

export type CalibrationMethod = 'platt' | 'isotonic';

/** For a score that involves a class with no weight. It is never read. */
const UNUSED: CalibrationCurve = { method: 'platt', slope: 0, intercept: 0 };

/** Probabilities of many classes are dear to compute, and one number needs no more rows than this. */
const POWER_ROWS = 4000;

/** With this many rows of a class, a sigmoid's two numbers owe next to nothing to any one of them. */
const AMPLE_ROWS = 100;

/** The most scores that a shared sigmoid is fitted to. */
const SHARED_SCORES = 50_000;

/** For each score, a function that gives the rows that it should put below and above 0. */
function sidesOf(head: ClassHead, members: readonly number[][]): (() => [number[], number[]])[] {
  if (head.kind === 'one-vs-rest' && members.length > 2)
    return members.map((own) => () => [
      ([] as number[]).concat(...members.filter((other) => other !== own)),
      own,
    ]);
  return classPairs(members.length).map(([a, b]) => () => [members[a], members[b]]);
}

/** What each score says of the rows of its two sides, or undefined if one side has none. */
function* evidenceOf(
  { head, scores }: HeldOut,
  { members, counts }: Answers,
): Generator<Evidence | undefined> {
  for (const [output, rowsOf] of sidesOf(head as ClassHead, members).entries()) {
    const [below, above] = rowsOf();
    const rows = below.concat(above);
    yield below.length === 0 || above.length === 0
      ? undefined
      : {
          scores: new Float64Array(rows.length).map(
            (_, r) => scores.values[rows[r] * scores.columns + output],
          ),
          positive: new Uint8Array(rows.length).fill(1, below.length),
          weights: gather(counts, rows),
        };
  }
}

function fitCurves(held: HeldOut, answers: Answers, method: CalibrationMethod) {
  let flat = 0;
  const curves = Array.from(evidenceOf(held, answers), (evidence) => {
    if (!evidence) return UNUSED;
    const curve = (method === 'platt' ? fitPlatt : fitIsotonic)(evidence);
    if (isFlat(curve, evidence)) flat++;
    return curve;
  });
  return { curves, flat };
}

/** One sigmoid for every score. With few rows of each class, the differences between their own are mostly noise. */
function sharedCurves(held: HeldOut, answers: Answers, seed: number): CalibrationCurve[] {
  const random = createRandom(seed);
  const share = SHARED_SCORES / (held.scores.rows * answers.members.length);
  const kept: [score: number, positive: number, weight: number][] = [];
  for (const each of evidenceOf(held, answers))
    each?.scores.forEach(
      (score, r) => random.next() < share && kept.push([score, each.positive[r], each.weights[r]]),
    );
  const [scores, positive, weights] = [0, 1, 2].map((k) => Float64Array.from(kept, (point) => point[k]));
  const curve = fitPlatt({ scores, positive: Uint8Array.from(positive), weights });
  return new Array<CalibrationCurve>(held.scores.columns).fill(curve);
}

function flatWarnings(flat: number, curves: number): string[] {
  if (flat === 0) return [];
  const which = curves > 1 ? `${flat} of the model's ${curves} scores are` : "the model's score is";
  return [
    `On held-out rows, ${which} no guide to the class, so the probabilities there only repeat the classes' shares. Add rows, or tune the model.`,
  ];
}

export interface Calibration {
  readonly curves: Curves;
  /** The calibrated scores of the held-out rows, fold after fold. Only `everyRow` makes sure of them all. */
  readonly scores?: Scores;
  readonly warnings: readonly string[];
}

export function fitCalibration(
  held: HeldOut,
  answers: Answers,
  { method, everyRow, seed }: { method: CalibrationMethod; everyRow: boolean; seed: number },
): Calibration {
  const { members, codes, counts } = answers;
  const { curves, flat } = fitCurves(held, answers, method);
  const present = range(members.length).filter((c) => members[c].length > 0);
  const plain = { curves: { curves, present }, warnings: flatWarnings(flat, curves.length) };
  // The zeros of an isotonic curve would decide a power by themselves.
  const sharpens = present.length > 2 && method === 'platt';
  if (!sharpens && !everyRow) return plain;

  const some = (rows: Int32Array) =>
    gather(rows, evenlySpaced(rows.length, Math.ceil(POWER_ROWS / held.folds.length)));
  const folds = everyRow ? held.folds : held.folds.map(some);
  const scoresBy = (curvesFor: (fold: Int32Array) => CalibrationCurve[]) =>
    stacked(
      folds.map((rows, f) =>
        calibratedScores(
          { curves: curvesFor(held.folds[f]), present },
          held.head as ClassHead,
          selectScores(held.scores, rows),
        ),
      ),
    );
  const curvesWithout = (fold: Int32Array) => {
    const left = new Set(fold);
    const others = members.map((rows) => rows.filter((i) => !left.has(i)));
    return fitCurves(held, { ...answers, members: others }, method).curves;
  };
  // Many curves together fit their own rows too well, so each fold's probabilities come from the other folds' curves.
  const ample = present.length === 2 || (sharpens && members.flat().length >= AMPLE_ROWS * present.length);
  const scores = scoresBy(ample ? () => curves : curvesWithout);
  if (!sharpens) return { ...plain, scores };

  const rows = folds.flatMap((fold) => Array.from(fold));
  const sharpened = (own: CalibrationCurve[], logs: Scores, warnings: readonly string[]) => {
    const { power, loss } = fitPower(logs, gather(codes, rows), gather(counts, rows));
    return {
      curves: { curves: own, present, ...(power && { power }) },
      scores: raise(logs, power),
      warnings,
      loss,
    };
  };
  const separate = sharpened(curves, scores, plain.warnings);
  if (ample) return separate;
  const one = sharedCurves(held, answers, seed);
  const shared = sharpened(
    one,
    scoresBy(() => one),
    [],
  );
  return flat < curves.length / 2 && separate.loss - shared.loss > LEAST_GAIN ? shared : separate;
}
