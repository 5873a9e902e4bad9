/**
 * A pipeline always learns its encoding afresh, so a warm start ends where a cold one would. The earlier inner model
 * is then in the wrong units, and is moved into the new ones.
 */
import { dotRow, selectRows, SvmlabError, type Matrix, type Model, type SparseMatrix } from '@svmlab/core';
import { isPrecomputed } from '@svmlab/core/kernel-traits';
import { gather, range } from '@svmlab/core/numerics';
import {
  createModel,
  partsOf,
  pipelineOf,
  type ExpansionData,
  type LinearData,
  type PipelineData,
} from '@svmlab/model';
import { featureNames } from '@svmlab/model/encoding';
import { builtInSteps } from '@svmlab/model/steps';
import { isSvmModel } from '../inner-model.js';

export type Preparation = Omit<PipelineData, 'model'>;

/** The very model that a pipeline's learner gave, which may be hand-made. */
export const innerModels = new WeakMap<object, Model>();

/** Earlier feature j is now feature `places[j]`, or −1, with the value `factors[j]` × before + `shifts[j]`. */
interface Move {
  readonly places: Int32Array;
  readonly factors: Float64Array;
  readonly shifts: Float64Array;
}

function findMove(from: Preparation, to: Preparation): Move {
  let places = range(from.features).map((j) => (j < to.features ? j : -1));
  if (from.columns) {
    const named = new Map(featureNames(to).map((name, j) => [name, j]));
    places = Int32Array.from(featureNames(from), (name) => named.get(name) ?? -1);
  }
  const centre = ({ scaling }: Preparation, j: number) => scaling?.centres[j] ?? 0;
  const scale = ({ scaling }: Preparation, j: number) => scaling?.scales[j] ?? 1;
  return {
    places,
    factors: Float64Array.from(places, (now, j) => scale(from, j) / scale(to, now)),
    shifts: Float64Array.from(places, (now, j) => (centre(from, j) - centre(to, now)) / scale(to, now)),
  };
}

/** The same function of the user's rows. The solver's own state does not carry over. */
function moveLinear(
  data: LinearData,
  { places, factors, shifts }: Move,
  from: Preparation,
  to: Preparation,
): LinearData {
  const [before, after] = [from, to].map(({ targetScaling }) => targetScaling ?? { centre: 0, scale: 1 });
  const gain = before.scale / after.scale;
  const weights = new Float64Array(data.intercepts.length * to.features);
  const intercepts = data.intercepts.map((intercept, c) => {
    let moved = gain * intercept + (before.centre - after.centre) / after.scale;
    places.forEach((now, j) => {
      if (now < 0) return;
      const weight = (gain * data.weights[c * data.features + j]) / factors[j];
      weights[c * to.features + now] = weight;
      moved -= weight * shifts[j];
    });
    return moved;
  });
  return { kind: 'linear', head: data.head, features: to.features, weights, intercepts };
}

/**
 * Puts each coefficient on the row of x that its vector has become. Rows are recognised by a projection, rounded to
 * forgive the arithmetic. One that is not, as when a cell of it was imputed, is taken to have kept its number.
 */
function moveExpansion(data: ExpansionData, { places, factors, shifts }: Move, x: Matrix): ExpansionData {
  const direction = new Float64Array(x.columns).map((_, j) => Math.sin(1 + j * j));
  const earlier = factors.map((factor, j) => factor * (direction[places[j]] ?? 0));
  const offset = shifts.reduce((sum, shift, j) => sum + shift * (direction[places[j]] ?? 0), 0);
  const prints = Float32Array.from(range(x.rows), (i) => dotRow(x, i, direction));
  const rowsOf = new Map<number, number[]>();
  prints.forEach((print, i) => rowsOf.get(print)?.push(i) ?? rowsOf.set(print, [i]));
  const rows = data.trainingRows.map((row, v) => {
    const print = Math.fround(dotRow(data.vectors, v, earlier) + offset);
    return prints[row] === print ? row : (rowsOf.get(print)?.pop() ?? row);
  });
  const kept = range(rows.length).filter((v) => rows[v] >= 0 && rows[v] < x.rows);
  const trainingRows = gather(rows, kept);
  const coefficients = selectRows(data.coefficients, kept) as SparseMatrix;
  return { ...data, vectors: selectRows(x, trainingRows), coefficients, trainingRows };
}

/** What the inner learner should go on from, given the new rows x. Undefined if it has to start cold. */
export function carryStart(start: Model, to: Preparation, x: Matrix): Model | undefined {
  const from = pipelineOf(start);
  if (!from || !isSvmModel(start) || !from.columns !== !to.columns) {
    throw new SvmlabError(
      'invalid-option',
      `start must be a model that a pipeline fitted to a ${to.columns ? 'table' : 'matrix'}. Fit without it.`,
    );
  }
  // What a step has learned afresh need not resemble what it had.
  const learned = ({ steps, targetTail }: Preparation) => JSON.stringify([steps, targetTail]);
  const isOwn = [from, to]
    .flatMap(({ steps = [] }) => steps)
    .some(({ step }) => !builtInSteps.some((each) => each.step === step));
  if (isOwn || learned(from) !== learned(to)) return undefined;
  const { plugins } = start;
  const inner = innerModels.get(from) ?? createModel(from.model, { plugins });
  if (from.columns === to.columns && from.scaling === to.scaling && from.targetScaling === to.targetScaling)
    return inner;
  const move = findMove(from, to);
  const unmoved =
    from.features === to.features &&
    JSON.stringify(from.targetScaling) === JSON.stringify(to.targetScaling) &&
    move.places.every((now, j) => now === j && move.factors[j] === 1 && move.shifts[j] === 0);
  if (unmoved) return inner;
  const { scorer: data, map } = partsOf({ data: from.model });
  if (map || to.steps) return undefined;
  if (data.kind === 'linear') return createModel(moveLinear(data, move, from, to));
  if (data.kind !== 'expansion') return undefined;
  return isPrecomputed(data.kernel) ? inner : createModel(moveExpansion(data, move, x), { plugins });
}
