/**
 * How well some neighbouring rows predict each other, as a Gaussian process (Rasmussen and Williams 2006, chapter 5):
 *
 *   loss = ½ mean over outputs y of (yᵀK⁻¹y + log det K),   Kᵢⱼ = 1 + exp(−‖zᵢ − zⱼ‖) + noiseᵢ δᵢⱼ
 *
 * z are the weighted features. The loss is the sum of the errors in predicting each row from those before it, each
 * against its expected size. With α = K⁻¹y, it changes by ½ Σᵢⱼ (K⁻¹ − ααᵀ)ᵢⱼ dKᵢⱼ.
 */
import { Cholesky, dotRuns } from '@svmlab/core/numerics';

export interface Neighbourhood {
  readonly size: number;
  /** `size` values for each feature, one feature after another. */
  readonly z: Float64Array;
  readonly features: number;
  readonly outputs: readonly Float64Array[];
  /** Of each row. */
  readonly noise: Float64Array;
}

/** Of the loss, by the logarithm of each feature's weight, and of the noise. */
interface Slopes {
  readonly features: Float64Array;
  readonly noise: number;
}

/** Writes the lower triangle of (LLᵀ)⁻¹. Row j of `work` becomes column j of L⁻¹. */
function invert(L: Float64Array, m: number, work: Float64Array, into: Float64Array): void {
  for (let j = 0; j < m; j++) {
    work[j * m + j] = 1 / L[j * m + j];
    for (let i = j + 1; i < m; i++)
      work[j * m + i] = -dotRuns(L, i * m + j, work, j * m + j, i - j) / L[i * m + i];
  }
  for (let i = 0; i < m; i++)
    for (let j = 0; j <= i; j++) into[i * m + j] = dotRuns(work, i * m + i, work, j * m + i, m - i);
}

function squaredDistances({ size: m, z, features }: Neighbourhood, into: Float64Array): void {
  into.fill(0);
  for (let at = 0; at < features * m; at += m) {
    for (let i = 1; i < m; i++) {
      const own = z[at + i];
      for (let j = 0; j < i; j++) into[i * m + j] += (own - z[at + j]) * (own - z[at + j]);
    }
  }
}

/** Σ pulls × (zᵢ − zⱼ)² for each feature. */
function spreadBy({ size: m, z, features }: Neighbourhood, pulls: Float64Array): Float64Array {
  const result = new Float64Array(features);
  for (let f = 0; f < features; f++) {
    let total = 0;
    for (let at = f * m, i = 1; i < m; i++) {
      const own = z[at + i];
      for (let j = 0; j < i; j++) total += pulls[i * m + j] * (own - z[at + j]) * (own - z[at + j]);
    }
    result[f] = total;
  }
  return result;
}

/** Gives a function for neighbourhoods of m rows, which reuses its memory. */
export function slopeFinder(m: number): (rows: Neighbourhood) => Slopes {
  const [K, steepness, work, W] = Array.from({ length: 4 }, () => new Float64Array(m * m));
  return (rows) => {
    const { outputs, noise } = rows;
    squaredDistances(rows, K);
    for (let i = 0; i < m; i++) {
      for (let k = i * m; k < i * m + i; k++) {
        const r = Math.sqrt(K[k]);
        const value = Math.exp(-r);
        K[k] = 1 + value;
        steepness[k] = r > 0 ? value / r : 0;
      }
      K[i * m + i] = 2 + noise[i];
    }
    const factor = new Cholesky(K, m);
    factor.factor();
    invert(K, m, work, W);
    const share = 1 / outputs.length;
    for (const y of outputs) {
      const alpha = factor.solve(y);
      for (let i = 0; i < m; i++) for (let j = 0; j <= i; j++) W[i * m + j] -= share * alpha[i] * alpha[j];
    }
    let byNoise = 0;
    for (let i = 0; i < m; i++) {
      byNoise += (W[i * m + i] * noise[i]) / 2;
      for (let k = i * m; k < i * m + i; k++) W[k] *= -steepness[k];
    }
    return { features: spreadBy(rows, W), noise: byNoise };
  };
}
