/** The order in which the `solvePairs` routine takes pairs of classes: by groups, each of which meets every other. */

/** The kernel between two groups of this size stays in the processor's caches. A larger class is a group by itself. */
const GROUP_ROWS = 640;
const GROUP_CLASSES = 64;

/** Each group's first class, and the end of the last. `starts` says the same of the classes' rows. */
export function groupsOf(starts: Int32Array): Int32Array {
  const groups = [0];
  for (let c = 1; c + 1 < starts.length; c++) {
    const first = groups[groups.length - 1];
    if (starts[c + 1] - starts[first] > GROUP_ROWS || c - first === GROUP_CLASSES) groups.push(c);
  }
  return Int32Array.from([...groups, starts.length - 1]);
}

/** Some meetings, as the routine takes them. */
export interface Pass {
  readonly meetings: Int32Array;
  /** Two classes for each of their pairs. */
  readonly pairs: Int32Array;
  readonly variables: number;
}

/** In variables. The time limit is looked at between passes. */
const LEAST_PASS = 2 ** 16;
const MEETINGS_A_THREAD = 4;

/** A meeting has every row of both groups once for each class of the other. */
export const mostVariables = (seats: number): number =>
  LEAST_PASS + MEETINGS_A_THREAD * seats * 4 * GROUP_ROWS * GROUP_CLASSES;

/** The meetings of every `shares`th group, from group `share` on, with itself and all later ones. */
export function* passesOf(
  starts: Int32Array,
  groups: Int32Array,
  seats: number,
  share: number,
  shares: number,
): Generator<Pass> {
  let meetings: number[] = [];
  let pairs: number[] = [];
  let variables = 0;
  const pass = () => ({ meetings: Int32Array.from(meetings), pairs: Int32Array.from(pairs), variables });
  for (let g = share; g + 1 < groups.length; g += shares) {
    for (let h = g; h + 1 < groups.length; h++) {
      meetings.push(g, h, pairs.length / 2, variables);
      for (let a = groups[g]; a < groups[g + 1]; a++) {
        for (let b = Math.max(a + 1, groups[h]); b < groups[h + 1]; b++) {
          pairs.push(a, b);
          variables += starts[a + 1] - starts[a] + starts[b + 1] - starts[b];
        }
      }
      if (variables < LEAST_PASS || meetings.length < 4 * MEETINGS_A_THREAD * seats) continue;
      yield pass();
      meetings = [];
      pairs = [];
      variables = 0;
    }
  }
  if (pairs.length > 0) yield pass();
}
