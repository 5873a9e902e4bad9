/** Whether rounding in a row's scores could change what they decide. */

/** What is made of scores: nothing; the sign of each; the highest of several; or a vote among pairs of classes. */
export type ScoreUse = 'values' | 'signs' | 'ranks' | 'votes';

/** Whether the scores from `at` on decide the same, however each is moved by up to `error`. */
export type EdgeTest = (scores: Float64Array, at: number, error: number) => boolean;

/** How far the highest of some values is above the next. */
export function lead(values: Float64Array, from: number, count: number): number {
  let first = -Infinity;
  let second = -Infinity;
  for (let k = from; k < from + count; k++) {
    second = Math.max(second, Math.min(first, values[k]));
    first = Math.max(first, values[k]);
  }
  return first - second;
}

/** Whether one class beats every other by more than `error`, as is usual. It reads only two scores for each class. */
function hasClearWinner(scores: Float64Array, at: number, classes: number, error: number): boolean {
  const pair = (a: number, b: number) => scores[at + a * classes - (a * (a + 3)) / 2 + b - 1];
  let best = 0;
  for (let c = 1; c < classes; c++) if (pair(best, c) > 0) best = c;
  for (let c = 0; c < classes; c++)
    if (c !== best && !((c < best ? pair(c, best) : -pair(best, c)) > error)) return false;
  return true;
}

/** Most votes win, and among those the highest sum of scores. A close pair matters only if it could change the winner. */
function voteTest(pairs: number): EdgeTest {
  const classes = Math.round((1 + Math.sqrt(1 + 8 * pairs)) / 2);
  const sure = new Int32Array(classes);
  const close = new Int32Array(classes);
  const sums = new Float64Array(classes);
  return (scores, at, error) => {
    if (hasClearWinner(scores, at, classes, error)) return true;
    sure.fill(0);
    close.fill(0);
    sums.fill(0);
    for (let a = 0; a < classes; a++) {
      for (let b = a + 1; b < classes; b++) {
        const score = scores[at++];
        sums[a] -= score;
        sums[b] += score;
        sure[a] += +(score < -error);
        sure[b] += +(score > error);
        if (Math.abs(score) > error) continue;
        close[a]++;
        close[b]++;
      }
    }
    let best = 0;
    for (let c = 1; c < classes; c++)
      if (sure[c] > sure[best] || (sure[c] === sure[best] && sums[c] > sums[best])) best = c;
    for (let c = 0; c < classes; c++) {
      if (c === best || sure[c] + close[c] < sure[best]) continue;
      // An imported model breaks a tie by the order of its classes, so a close pair among rivals is never safe.
      if (close[c] + close[best] > 0 || sums[best] - sums[c] <= 2 * classes * error) return false;
    }
    return true;
  };
}

export function edgeTest(use: ScoreUse, outputs: number): EdgeTest {
  if (use === 'values') return () => true;
  if (outputs === 1) return (scores, at, error) => Math.abs(scores[at]) > error;
  if (use === 'signs')
    return (scores, at, error) => scores.subarray(at, at + outputs).every((score) => Math.abs(score) > error);
  if (use === 'votes') return voteTest(outputs);
  return (scores, at, error) => lead(scores, at, outputs) > 2 * error;
}
