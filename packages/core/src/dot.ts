/** The dot product of two runs of `length` values. It is in four sums, so that each addition need not wait for the last. */
export function dotRuns(a: Float64Array, from: number, b: Float64Array, at: number, length: number): number {
  let s0 = 0;
  let s1 = 0;
  let s2 = 0;
  let s3 = 0;
  let k = 0;
  for (; k + 3 < length; k += 4) {
    s0 += a[from + k] * b[at + k];
    s1 += a[from + k + 1] * b[at + k + 1];
    s2 += a[from + k + 2] * b[at + k + 2];
    s3 += a[from + k + 3] * b[at + k + 3];
  }
  for (; k < length; k++) s0 += a[from + k] * b[at + k];
  return s0 + s1 + s2 + s3;
}

/** a·b, for arrays of one length. */
export const dotProduct = (a: Float64Array, b: Float64Array): number => dotRuns(a, 0, b, 0, a.length);
