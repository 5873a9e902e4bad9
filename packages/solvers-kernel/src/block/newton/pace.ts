/**
 * How SMO is getting on. At first the gap stays wide, while variables travel from one bound to the other. Then comes the
 * tail, in which each digit of the gap takes about the same work.
 */
export interface Pace {
  /** That of SMO's rounds alone. */
  work: number;
  /** That of the rounds in which it ran out of steps. */
  zigzagWork: number;
  widestGap: number;
  /** Where the tail began. */
  tail?: { readonly gap: number; readonly work: number };
}

export const createPace = (): Pace => ({ work: 0, zigzagWork: 0, widestGap: 0 });

/** Takes note of a round that began at this gap. */
export function notePace(pace: Pace, gap: number, work: number, zigzagged: boolean): void {
  pace.widestGap = Math.max(pace.widestGap, gap);
  if (gap > pace.widestGap / 2) pace.tail = undefined;
  else if (gap < pace.widestGap / 4) pace.tail ??= { gap, work: pace.work };
  pace.work += work;
  if (zigzagged) pace.zigzagWork += work;
}

/** The work that SMO would take from here, or Infinity if its tail has not yet got anywhere. */
export function workLeft({ work, tail }: Pace, gap: number, tolerance: number): number {
  if (!tail || gap >= tail.gap) return Infinity;
  // Digits often grow dearer, so a tail is taken to last at least as long again.
  return (work - tail.work) * Math.max(1, Math.log(gap / tolerance) / Math.log(tail.gap / gap));
}
