/**
 * A lasso whose Hessian is at hand. Sweeps of coordinate descent find which weights are not 0, and Newton's method on
 * those then settles what correlated columns would take thousands of sweeps over.
 */
import { addScaled } from '@svmlab/core/numerics';
import { raisedFactor } from '../raised-factor.js';

const MOST_ROUNDS = 30;
const SWEEPS = 5;
/** The share of the first violations that may be left. */
const ACCURACY = 1e-2;
/** As a share of the diagonal. Dependent columns, as those of a category and the intercept are, would leave a pivot of 0. */
const RIDGE = 1e-11;
/** For a column with no cell in the rows that have curvature. */
const LEAST_CURVATURE = 1e-200;

/** Minimises −u·d + ½ dᵀHd + ‖v + d‖₁, and adds d to v. Only H's lower triangle need be filled. */
export function solveSmallLasso(H: Float64Array, u: Float64Array, free: boolean, v: Float64Array): void {
  const side = v.length;
  for (let j = 0; j < side; j++) {
    for (let k = 0; k < j; k++) H[k * side + j] = H[j * side + k];
    H[j * side + j] = H[j * side + j] * (1 + RIDGE) + LEAST_CURVATURE;
  }
  const priceOf = (j: number) => Number(!free || j < side - 1);
  const pull = u.slice();

  function move(j: number, to: number): void {
    if (to !== v[j]) addScaled(pull, H.subarray(j * side, (j + 1) * side), v[j] - to);
    v[j] = to;
  }

  /** Gives the sum of the violations that it met. */
  function sweep(): number {
    let violations = 0;
    for (let j = 0; j < side; j++) {
      const price = priceOf(j);
      const curvature = H[j * side + j];
      const whole = curvature * v[j] + pull[j];
      violations += v[j]
        ? Math.abs(pull[j] - price * Math.sign(v[j]))
        : Math.max(0, Math.abs(pull[j]) - price);
      move(j, Math.abs(whole) > price ? v[j] + (pull[j] - price * Math.sign(whole)) / curvature : 0);
    }
    return violations;
  }

  /** Goes to the least point with these signs. A weight that reaches 0 on the way stays there. */
  function settleFace(): void {
    const face = [...v.keys()].filter((j) => v[j] !== 0 || priceOf(j) === 0);
    const size = face.length;
    const block = new Float64Array(size * size);
    for (let a = 0; a < size; a++)
      for (let b = 0; b <= a; b++) block[a * size + b] = H[face[a] * side + face[b]];
    const factor = raisedFactor(block, size, () => 0);
    while (factor && face.length > 0) {
      const d = factor.solve(Float64Array.from(face, (j) => pull[j] - priceOf(j) * Math.sign(v[j])));
      let t = 1;
      let blocked = -1;
      for (const [a, j] of face.entries()) {
        if (!Number.isFinite(d[a])) return;
        if (priceOf(j) * d[a] * v[j] < 0 && -v[j] / d[a] < t) [t, blocked] = [-v[j] / d[a], a];
      }
      face.forEach((j, a) => move(j, a === blocked ? 0 : v[j] + t * d[a]));
      if (blocked < 0) return;
      factor.remove(blocked);
      face.splice(blocked, 1);
    }
  }

  const enough = ACCURACY * sweep();
  for (let round = 0; round < MOST_ROUNDS; round++) {
    for (let k = 0; k < SWEEPS; k++) if (!(sweep() > enough)) return;
    settleFace();
  }
}
