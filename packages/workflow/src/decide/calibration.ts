/** Fits a curve to each held-out score, and then the power that makes the probabilities of many classes true. */
import type { Scores } from '@svmlab/core';
import { evenlySpaced, gather, range } from '@svmlab/core/numerics';
import { classPairs, type CalibrationCurve } from '@svmlab/model';
import { calibratedScores, stacked, type ClassHead, type Curves } from '@svmlab/model/forms';
import { selectScores } from '../judge/outputs.js';
import { fitIsotonic, fitPlatt, isFlat, type Evidence } from './curves.js';
import type { HeldOut } from './held-out.js';
import type { Answers } from './inner-folds.js';
import { fitPower, raise } from './power.js';

export type CalibrationMethod = 'platt' | 'isotonic';

/** For a score that involves a class with no weight. It is never read. */
const UNUSED: CalibrationCurve = { method: 'platt', slope: 0, intercept: 0 };

/** Probabilities of many classes are dear to compute, and one number needs no more rows than this. */
const POWER_ROWS = 4000;

/** With this many rows of a class, a sigmoid's two numbers owe next to nothing to any one of them. */
const AMPLE_ROWS = 100;

/** For each score, a function that gives the rows that it should put below and above 0. */
function sidesOf(head: ClassHead, members: readonly number[][]): (() => [number[], number[]])[] {
  if (head.kind === 'one-vs-rest' && members.length > 2)
    return members.map((own) => () => [members.filter((other) => other !== own).flat(), own]);
  return classPairs(members.length).map(([a, b]) => () => [members[a], members[b]]);
}

function fitCurves({ head, scores }: HeldOut, { members, counts }: Answers, method: CalibrationMethod) {
  let flat = 0;
  const curves = sidesOf(head as ClassHead, members).map((rowsOf, output) => {
    const [below, above] = rowsOf();
    if (below.length === 0 || above.length === 0) return UNUSED;
    const rows = below.concat(above);
    const evidence: Evidence = {
      scores: Float64Array.from(rows, (i) => scores.values[i * scores.columns + output]),
      positive: new Uint8Array(rows.length).fill(1, below.length),
      weights: gather(counts, rows),
    };
    const curve = (method === 'platt' ? fitPlatt : fitIsotonic)(evidence);
    if (isFlat(curve, evidence)) flat++;
    return curve;
  });
  return { curves, flat };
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
  { method, everyRow }: { method: CalibrationMethod; everyRow: boolean },
): Calibration {
  const head = held.head as ClassHead;
  const { members, codes, counts } = answers;
  const { curves, flat } = fitCurves(held, answers, method);
  const present = range(members.length).filter((c) => members[c].length > 0);
  const warnings = flatWarnings(flat, curves.length);
  // The zeros of an isotonic curve would decide the power by themselves.
  const sharpens = present.length > 2 && method === 'platt';
  if (!sharpens && !everyRow) return { curves: { curves, present }, warnings };
  const some = (rows: Int32Array) => gather(rows, evenlySpaced(rows.length, POWER_ROWS / held.folds.length));
  const folds = everyRow ? held.folds : held.folds.map(some);
  // Many curves together fit their own rows too well, so each fold's probabilities come from the other folds' curves.
  const curvesWithout = (fold: Int32Array) => {
    if (members.length === 2 || (sharpens && members.flat().length >= AMPLE_ROWS * present.length))
      return curves;
    const left = new Set(fold);
    const others = members.map((rows) => rows.filter((i) => !left.has(i)));
    return fitCurves(held, { ...answers, members: others }, method).curves;
  };
  const scores = stacked(
    folds.map((rows, f) =>
      calibratedScores(
        { curves: curvesWithout(held.folds[f]), present },
        head,
        selectScores(held.scores, rows),
      ),
    ),
  );
  const rows = folds.flatMap((fold) => Array.from(fold));
  const power = sharpens ? fitPower(scores, gather(codes, rows), gather(counts, rows)) : undefined;
  if (!power) return { curves: { curves, present }, scores, warnings };
  return { curves: { curves, present, power }, scores: raise(scores, power), warnings };
}
