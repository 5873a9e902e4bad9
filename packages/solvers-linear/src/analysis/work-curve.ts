import { invalidData } from '@svmlab/core/checks';
import { mean } from './statistics.js';

/** T(n) = floor / (1 − √(leastRows / n))², which is `pegasosRuntime` with its constants set free. */
export interface WorkCurve {
  /** The work with unlimited rows. */
  readonly floor: number;
  /** With no more rows than this, no amount of work reaches the target. */
  readonly leastRows: number;
  /** The typical factor between a measured point and the curve: 1 is a perfect fit. */
  readonly misfit: number;
  /** The curve at each size that was given. */
  readonly points: readonly { readonly rows: number; readonly work: number | null }[];
}

const GRID = 2000;

/** Fits the curve to the points of `workBySize` by least squares on log work. Null if under three reached the target. */
export function fitWorkCurve(points: WorkCurve['points']): WorkCurve | null {
  const isPoint = (point: WorkCurve['points'][number]) =>
    point?.rows > 0 && (point.work === null || point.work > 0);
  if (!Array.isArray(points) || !points.every(isPoint))
    throw invalidData('fitWorkCurve takes a list of { rows, work }. Pass the points of workBySize.');
  const reached = points.flatMap(({ rows, work }) =>
    work === null || work === Infinity ? [] : [{ rows, work }],
  );
  if (new Set(reached.map(({ rows }) => rows)).size < 3) return null;
  const smallest = Math.min(...reached.map(({ rows }) => rows));
  const relief = (leastRows: number, rows: number) => (1 - Math.sqrt(leastRows / rows)) ** 2;
  // Given leastRows, the best log floor is a mean, which leaves one bounded number to scan.
  const fits = Array.from({ length: GRID }, (_, k) => {
    const leastRows = smallest * (k / GRID) ** 2;
    const logs = reached.map(({ rows, work }) => Math.log(work * relief(leastRows, rows)));
    const centre = mean(logs);
    const misfit = Math.exp(Math.sqrt(mean(logs.map((log) => (log - centre) ** 2))));
    return { floor: Math.exp(centre), leastRows, misfit };
  });
  const best = fits.reduce((a, b) => (b.misfit < a.misfit ? b : a));
  const workAt = (rows: number) => (rows > best.leastRows ? best.floor / relief(best.leastRows, rows) : null);
  return { ...best, points: points.map(({ rows }) => ({ rows, work: workAt(rows) })) };
}
