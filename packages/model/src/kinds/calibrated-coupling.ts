/**
 * Class probabilities from pairwise ones: the second method of Wu, Lin and Weng (JMLR 2004).
 *
 *   minimise Σᵢ<ⱼ (rⱼᵢ pᵢ − rᵢⱼ pⱼ)² = pᵀQp   subject to Σp = 1,   rᵢⱼ = P(i | i or j)
 *
 * On Σp = 1, Q + eeᵀ has the same minimiser, and it is positive definite even where Q is singular, as it is when the
 * pairs agree. So p is (Q + eeᵀ)⁻¹e, normalised, and conjugate gradients find it in k² a step.
 */

import { dotProduct, dotRuns, sum } from '@svmlab/core/numerics';

const TOLERANCE = 1e-13;

/** Writes Q, with `shift` added to every entry. */
function writeMatrix(r: Float64Array, k: number, shift: number, matrix: Float64Array): void {
  for (let i = 0; i < k; i++) {
    let diagonal = shift;
    for (let j = 0; j < k; j++) {
      if (j === i) continue;
      diagonal += r[j * k + i] ** 2;
      matrix[i * k + j] = shift - r[j * k + i] * r[i * k + j];
    }
    matrix[i * k + i] = diagonal;
  }
}

/** The paper's own coordinate descent, stopped as LIBSVM stops it. It has three digits right, and all six of LIBSVM's. */
export function roughCoupler(k: number): (r: Float64Array) => Float64Array {
  const q = new Float64Array(k * k);
  return (r) => {
    writeMatrix(r, k, 0, q);
    const p = new Float64Array(k).fill(1 / k);
    for (let sweep = 0; sweep < Math.max(100, k); sweep++) {
      const pulls = p.map((_, i) => dotRuns(q, i * k, p, 0, k));
      const level = dotProduct(p, pulls);
      if (pulls.every((pull) => Math.abs(pull - level) < 0.005 / k)) break;
      for (let i = 0; i < k; i++) {
        const step = (dotProduct(p, pulls) - pulls[i]) / q[i * k + i];
        p[i] += step;
        for (let j = 0; j < k; j++) {
          p[j] /= 1 + step;
          pulls[j] = (pulls[j] + step * q[i * k + j]) / (1 + step);
        }
      }
    }
    return p;
  };
}

/** A function from the k × k matrix r to p, which it gives in an array that it reuses. */
export function pairCoupler(k: number): (r: Float64Array) => Float64Array {
  const matrix = new Float64Array(k * k);
  const [p, residual, direction, image] = Array.from({ length: 4 }, () => new Float64Array(k));
  return (r) => {
    writeMatrix(r, k, 1, matrix);
    p.fill(0);
    residual.fill(1);
    direction.fill(1);
    for (let step = 0, size = k; step < 4 * k && size > k * TOLERANCE ** 2; step++) {
      for (let i = 0; i < k; i++) image[i] = dotRuns(matrix, i * k, direction, 0, k);
      const length = size / dotProduct(direction, image);
      for (let i = 0; i < k; i++) {
        p[i] += length * direction[i];
        residual[i] -= length * image[i];
      }
      const next = dotProduct(residual, residual);
      for (let i = 0; i < k; i++) direction[i] = residual[i] + (next / size) * direction[i];
      size = next;
    }
    const total = sum(p);
    for (let i = 0; i < k; i++) p[i] /= total;
    return p;
  };
}
