/** From scores to classes, by the model's own rules. */
import { classPairs, type Head } from '@svmlab/model';
import { HAIR, pairPlace, type ClassHead } from '@svmlab/model/forms';
import type { Graph } from './onnx-graph.js';
import { elementTypes } from './onnx-proto.js';

/**
 * [rows, k, k] from values for each pair: cell (i, j) is `later`'s where i is the pair's later class, `earlier`'s where
 * it is the earlier, and 0 where i is j.
 */
export function square(
  g: Graph,
  later: string,
  earlier: string,
  members: readonly number[],
  all: number,
): string {
  const pairs = (all * (all - 1)) / 2;
  const places = members.flatMap((i) =>
    members.map((j) => (i === j ? 0 : i > j ? pairPlace(j, i, all) : pairs + pairPlace(i, j, all))),
  );
  const shape = [members.length, members.length];
  const cells = g.op('Gather', [g.op('Concat', [later, earlier], { axis: 1 }), g.integers(places, shape)], {
    axis: 1,
  });
  return g.op('Mul', [
    cells,
    g.reals(
      shape,
      members.flatMap((i) => members.map((j) => Number(i !== j))),
    ),
  ]);
}

export const diagonal = (g: Graph, k: number, value: number) =>
  g.reals([k, k], (values) => {
    for (let i = 0; i < k; i++) values[i * k + i] = value;
  });

/** 1 where a pair's later class has the vote. */
function laterWins(g: Graph, { classes, precedence }: ClassHead, scores: string): string {
  const above = g.op('Greater', [scores, 0]);
  if (!precedence) return g.toReal(above);
  const takesZero = classPairs(classes.length).map(([a, b]) =>
    Number(precedence.indexOf(a) < precedence.indexOf(b)),
  );
  const atZero = g.op('And', [
    g.op('Equal', [scores, 0]),
    g.constant('bool', [takesZero.length], Uint8Array.from(takesZero)),
  ]);
  return g.toReal(g.op('Or', [above, atZero]));
}

export function highest(g: Graph, merits: string, precedence?: readonly number[]): string {
  if (!precedence) return g.op('ArgMax', [merits], { axis: 1, keepdims: 0 });
  const order = g.integers(precedence);
  return g.op('Gather', [order, highest(g, g.op('Gather', [merits, order], { axis: 1 }))]);
}

/** Each row's place among the classes, [rows]. One-class has outlier, then inlier. */
export function classPlace(g: Graph, head: Head, scores: string): string {
  const toPlace = (value: string) => g.op('Cast', [g.sum(value, 1)], { to: elementTypes.int64 });
  if (!('classes' in head)) return toPlace(g.toReal(g.op('Not', [g.op('Less', [scores, 0])])));
  const k = head.classes.length;
  if (k === 2) return toPlace(laterWins(g, head, scores));
  if (head.kind === 'one-vs-rest') return highest(g, scores, head.precedence);
  const total = (later: string, earlier: string) =>
    g.sum(square(g, later, earlier, [...head.classes.keys()], k), 2);
  const wins = laterWins(g, head, scores);
  const votes = total(wins, g.op('Sub', [1, wins]));
  if (head.precedence) return highest(g, votes, head.precedence);
  const sums = total(scores, g.op('Neg', [scores]));
  const beaten = g.op('Less', [votes, g.op('ReduceMax', [votes], { axes: [1] })]);
  return highest(g, g.op('Where', [beaten, -1e38, sums]));
}

/** Each row's highest value, [rows, 1]. */
export const most = (g: Graph, values: string) => g.op('ReduceMax', [values], { axes: [1] });

/** True at each row's place, [rows, k]. */
export const marked = (g: Graph, place: string, k: number) =>
  g.op('Equal', [g.unsqueeze(place, 1), g.integers([...Array(k).keys()])]);

/** The model's `classScores`, [rows, k], and the place of the highest. */
export function classScores(g: Graph, head: ClassHead, scores: string): { values: string; best: string } {
  const k = head.classes.length;
  if (k === 2 || head.kind === 'one-vs-rest') {
    const values = k === 2 ? g.op('Mul', [scores, g.reals([2], [-1, 1])]) : scores;
    return { values, best: highest(g, values) };
  }
  const contests = square(g, scores, g.op('Neg', [scores]), [...head.classes.keys()], k);
  const worst = g.op('ReduceMin', [g.op('Add', [contests, diagonal(g, k, 1e38)])], {
    axes: [2],
    keepdims: 0,
  });
  const best = classPlace(g, head, scores);
  const top = most(g, worst);
  const ahead = g.op('Where', [g.op('Greater', [top, 0]), top, g.op('Add', [top, HAIR])]);
  return { values: g.op('Where', [marked(g, best, k), ahead, worst]), best };
}
