/** Traces the edge of a region of the plane, knowing only which points are inside it. */
import { contours } from 'd3-contour';

/** Points as x₀, y₀, x₁, y₁, … */
export type Points = Float64Array;

export interface View {
  readonly x: readonly [number, number];
  readonly y: readonly [number, number];
}

/** Closed rings, with a null between one and the next. A hole winds the other way from the ring round it. */
export interface Path {
  readonly x: (number | null)[];
  readonly y: (number | null)[];
}

/** Grid nodes along each side. An island narrower than the gap between two can be missed. */
const NODES = 100;
/** Six halvings of a gap are a tenth of a pixel. */
const HALVINGS = 6;

/** From d3's grid, where node i is at i + ½. The outermost nodes lie off the view, and so do the rings' closing sides. */
const place = ([low, high]: readonly [number, number], at: number) =>
  low + ((at - 1.5) / (NODES - 3)) * (high - low);

function toPoints(view: View, positions: readonly number[][]): Points {
  return Float64Array.from(positions.flatMap(([i, j]) => [place(view.x, i), place(view.y, j)]));
}

export function gridPoints(view: View): Points {
  return toPoints(
    view,
    Array.from({ length: NODES ** 2 }, (_, k) => [(k % NODES) + 0.5, Math.floor(k / NODES) + 0.5]),
  );
}

/** Drops the digits that no screen could show, which halves the size of a saved figure. */
export function rounderFor([low, high]: readonly [number, number]): (value: number) => number {
  const digits = 4 - Math.floor(Math.log10(high - low));
  return (value) => (digits > 100 ? value : Number(value.toFixed(Math.max(digits, 0))));
}

/**
 * Marching squares finds the grid edges that the outline crosses, and bisection finds where. Interpolating scores
 * would be cheaper, but votes, routed models and calibrated ones have no score that is zero on their boundary.
 */
export function outline(view: View, onGrid: readonly boolean[], inside: (points: Points) => boolean[]): Path {
  const rings = contours()
    .size([NODES, NODES])
    .smooth(false)
    .contour(onGrid.map(Number), 0.5)
    .coordinates.flat();
  const crossings = rings.flat().flatMap((vertex) => {
    const along = Number.isInteger(vertex[0]) ? 0 : 1;
    if (vertex[along] === 0 || vertex[along] === NODES) return [];
    const laterIsInside = onGrid[Math.floor(vertex[1]) * NODES + Math.floor(vertex[0])];
    return [{ vertex, along, outward: laterIsInside ? -1 : 1 }];
  });
  for (let halving = 0; halving < HALVINGS && crossings.length > 0; halving++) {
    const found = inside(
      toPoints(
        view,
        crossings.map(({ vertex }) => vertex),
      ),
    );
    crossings.forEach(
      ({ vertex, along, outward }, k) =>
        (vertex[along] += (found[k] ? outward : -outward) / 2 ** (halving + 2)),
    );
  }
  const coordinates = (range: readonly [number, number], along: number) => {
    const round = rounderFor(range);
    return rings.flatMap((ring) => [...ring.map((vertex) => round(place(range, vertex[along]))), null]);
  };
  return { x: coordinates(view.x, 0), y: coordinates(view.y, 1) };
}
