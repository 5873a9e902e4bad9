/** A histogram's bins, with round edges. */
import { extent } from '@svmlab/core/tallies';

export interface Bins {
  readonly start: number;
  readonly width: number;
  readonly count: number;
}

/** About `wanted` bins that hold all the finite values. Whole numbers get bins that hold equally many of them. */
export function binsOf(values: ArrayLike<number>, wanted: number): Bins {
  const finite = Float64Array.from(values).filter(Number.isFinite);
  const [low, high] = finite.length > 0 ? extent(finite) : [0, 0];
  const least = Math.max(high / wanted - low / wanted, 1e-12 * Math.abs(low));
  const decade = 10 ** Math.floor(Math.log10(least));
  const round = [1, 2, 5, 10].map((step) => step * decade).find((step) => step >= 0.75 * least) || 1;
  const whole = finite.every(Number.isInteger);
  const width = whole ? Math.max(1, round) : round;
  const start = Math.floor(low / width) * width - (whole && width === 1 ? 0.5 : 0);
  return { start, width, count: Math.floor(high / width - start / width + 1e-9) + 1 };
}

/** A bin holds its lower edge, even where rounding puts a value such as 0.3 just under it. */
export function countIn({ start, width, count }: Bins, values: ArrayLike<number>): number[] {
  const counts = new Array<number>(count).fill(0);
  for (let i = 0; i < values.length; i++) {
    const place = Math.floor(values[i] / width - start / width + 1e-9);
    if (Number.isFinite(place)) counts[Math.max(0, Math.min(count - 1, place))]++;
  }
  return counts;
}
