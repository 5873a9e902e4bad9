/**
 * What is drawn behind a model's rows. A flat cut shows the model exactly, but rows of more than two features lie off
 * it, and it may contradict their predictions. Then the rows are placed by their scores, or the cut is coloured by them.
 */
import { subset, type Features, type Label, type Matrix, type Scores, type Table } from '@svmlab/core';
import { sum } from '@svmlab/core/numerics';
import { percent, quoted } from '../text.js';
import type { Points } from './outline.js';
import { scatter, type Plane, type Scatter } from './plane.js';
import { principalAxes } from './principal.js';

/** A model that is bound to a run. */
export interface Judge {
  readonly owner: string;
  /** The last is what a lone score speaks for. */
  readonly classes: readonly Label[];
  predict(x: Features): Promise<Label[]>;
  decide(x: Features): Promise<Scores>;
}

export interface Sheet {
  readonly names: readonly [string, string];
  readonly points: Scatter;
  readonly notes: readonly (string | false | undefined)[];
  labelsAt(points: Points): Promise<Label[]>;
  /** Absent if a place has no score. */
  scoresAt?(points: Points): Promise<number[]>;
}

const VALUES_AT_ONCE = 4_000_000;
/** A picture is true to the model if it has this share of all rows in the colour of their prediction, and of each class's. */
const ENOUGH = { ofAll: 0.9, ofEach: 0.75 };
/** A class of fewer rows is too small to be worth a ragged picture. */
const LEAST_OF_A_CLASS = 10;
/** More neighbours give smoother regions, and fewer give truer ones. */
const NEIGHBOURS = [15, 5, 1];
/** Of a wide model's scores, this many place the rows. */
const MOST_SCORES = 500;

/** Runs a model on points of the plane, few enough at a time that wide rows fit in memory. */
function over<T>(plane: Plane, compute: (x: Features) => Promise<ArrayLike<T>>) {
  const step = 2 * Math.ceil(VALUES_AT_ONCE / plane.dimensions);
  return async (points: Points) => {
    const parts = [];
    for (let from = 0; from < points.length; from += step)
      parts.push(Array.from(await compute(plane.rowsAt(points.subarray(from, from + step)))));
    return parts.flat() as T[];
  };
}

function placesOf({ rows, at }: Scatter): Points {
  const { x, y } = at(rows);
  return Float64Array.from(x.flatMap((u, k) => [u, y[k]]));
}

function agreement(own: readonly Label[], behind: readonly Label[]): { share: number; enough: boolean } {
  const shareOf = (places: number[]) => places.filter((k) => own[k] === behind[k]).length / places.length;
  const all = [...own.keys()];
  const share = shareOf(all);
  const each = [...new Set(own)]
    .map((label) => all.filter((k) => own[k] === label))
    .filter(({ length }) => length >= LEAST_OF_A_CLASS)
    .map(shareOf);
  return { share, enough: share >= ENOUGH.ofAll && Math.min(...each) >= ENOUGH.ofEach };
}

/** The commonest label of the rows that look nearest to each point. A tie goes to the nearer. */
function byNeighbours(points: Scatter, labels: readonly Label[], count: number): (at: Points) => Label[] {
  const places = placesOf(points);
  const [across, up] = [points.view.x, points.view.y].map(([low, high]) => high - low);
  function labelAt(u: number, v: number): Label {
    const nearest: { distance: number; label: Label }[] = [];
    let limit = Infinity;
    for (let k = 0; k < labels.length; k++) {
      const du = (places[2 * k] - u) / across;
      const dv = (places[2 * k + 1] - v) / up;
      const distance = du * du + dv * dv;
      if (distance >= limit) continue;
      const rank = nearest.findLastIndex((other) => other.distance <= distance) + 1;
      nearest.splice(rank, 0, { distance, label: labels[k] });
      if (nearest.length > count) nearest.pop();
      if (nearest.length === count) limit = nearest[count - 1].distance;
    }
    const votes = new Map<Label, number>();
    for (const { label } of nearest) votes.set(label, (votes.get(label) ?? 0) + 1);
    return [...votes].reduce((best, entry) => (entry[1] > best[1] ? entry : best))[0];
  }
  return (at) => Array.from({ length: at.length / 2 }, (_, p) => labelAt(at[2 * p], at[2 * p + 1]));
}

function colouredByRows(names: Sheet['names'], points: Scatter, own: readonly Label[], note?: string): Sheet {
  for (let k = 0; ; k++) {
    const labelsAt = byNeighbours(points, own, NEIGHBOURS[k]);
    const { share, enough } = agreement(own, labelsAt(placesOf(points)));
    if (!enough && k < NEIGHBOURS.length - 1) continue;
    const notes = [
      note,
      `A place has the colour of what the model predicts for the rows near it, which is a row's own prediction for ${percent(share)}.`,
    ];
    return { names, points, notes, labelsAt: async (at) => labelsAt(at) };
  }
}

/** One score runs across, so the boundary is a straight line, and every row is on the side of its prediction. */
function alongTheScore(
  { owner, classes }: Judge,
  plane: Plane,
  rows: readonly number[],
  { values }: Scores,
): Sheet {
  const scoreOf = new Map(rows.map((i, k) => [i, values[k]]));
  const scoresAt = async (at: Points) => Array.from(at.filter((_, k) => k % 2 === 0));
  return {
    names: [`the model's score, which above 0 means ${quoted(classes[1])}`, plane.names[0]],
    points: scatter(owner, { place: (i) => [scoreOf.get(i)!, plane.place(i)[0] || 0] }, rows),
    notes: ['No plane through the features shows this model truly, so each row is placed by its own score.'],
    scoresAt,
    labelsAt: async (at) => (await scoresAt(at)).map((score) => classes[Number(score > 0)]),
  };
}

function amongTheScores(
  { owner }: Judge,
  rows: readonly number[],
  { columns, values }: Scores,
  own: Label[],
): Sheet {
  const width = Math.min(columns, MOST_SCORES);
  const scores = rows.map((_, k) =>
    new Float64Array(width).map((_, j) => values[k * columns + Math.floor((j * columns) / width)]),
  );
  const means = scores[0].map((_, j) => sum(scores.map((row) => row[j])) / rows.length);
  const centred = new Map(rows.map((i, k) => [i, scores[k].map((score, j) => score - means[j])]));
  const [first, second] = principalAxes([...centred.values()]).map(({ direction }) => direction);
  const along = (i: number, direction: Float64Array) =>
    sum(centred.get(i)!.map((score, j) => score * direction[j]));
  return colouredByRows(
    ['principal component 1 of the scores', 'principal component 2 of the scores'],
    scatter(owner, { place: (i) => [along(i, first), along(i, second)] }, rows),
    own,
    'No plane through the features shows this model truly, so each row is placed by its own scores.',
  );
}

/** With `pinned`, the user has chosen the axes. */
export async function chooseSheet(
  judge: Judge,
  x: Matrix | Table,
  plane: Plane,
  sampled: ArrayLike<number>,
  pinned: boolean,
): Promise<Sheet> {
  const points = scatter(judge.owner, plane, sampled);
  const cut: Sheet = {
    names: plane.names,
    points,
    notes: [plane.projected, plane.held],
    labelsAt: over(plane, judge.predict),
    scoresAt: over(plane, async (rows) => (await judge.decide(rows)).values),
  };
  if (!plane.projected && !plane.held) return cut;
  const rows = subset({ x }, points.rows).x;
  const own = await judge.predict(rows);
  const { share, enough } = agreement(own, await cut.labelsAt(placesOf(points)));
  const note = `Rows lie off this plane: the colour behind them is their prediction for ${percent(share)}.`;
  if (enough) return { ...cut, notes: [...cut.notes, note] };
  if (pinned) return colouredByRows(plane.names, points, own, plane.projected);
  const scores = await judge.decide(rows);
  return scores.columns === 1
    ? alongTheScore(judge, plane, points.rows, scores)
    : amongTheScores(judge, points.rows, scores, own);
}
