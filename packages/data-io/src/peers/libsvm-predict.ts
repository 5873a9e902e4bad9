/** Prediction by LIBSVM's own rules: its ties, its boundary and its probabilities. */
import { selectRows, toDense, withJob, type Matrix, type Run } from '@svmlab/core';
import { range } from '@svmlab/core/internal';
import { kernelProduct } from '@svmlab/kernels/internal';
import { classPairs } from '@svmlab/model';
import { classifies, type LibsvmModel } from './libsvm-model.js';
import { pairCoefficients } from './libsvm-pairs.js';

export interface PeerPredictions {
  readonly labels: Float64Array;
  /** A row for each row, with the classes in the model's order. A one-class model has inlier, then outlier. */
  readonly probabilities?: Float64Array;
}

const LEAST_PROBABILITY = 1e-7;
const SCORES_AT_ONCE = 2 ** 23;

/** Mostly full vectors are quicker dense. */
export const leanest = (x: Matrix): Matrix => (x.values.length > 0.55 * x.rows * x.columns ? toDense(x) : x);

export function hasProbabilities({ type, probA, probB, marks }: LibsvmModel): boolean {
  return type === 'one_class' ? !!marks : !!probA && (!classifies(type) || !!probB);
}

/** The place of the greatest value; the first, in a tie. */
export function greatest(values: Float64Array): number {
  let best = 0;
  for (let c = 1; c < values.length; c++) if (values[c] > values[best]) best = c;
  return best;
}

/**
 * Algorithm 2 of Wu, Lin and Weng (JMLR 2004): coordinate descent on pᵀQp with Σp = 1, where r[i, j] = P(i | i or j).
 * LIBSVM stops it at about three digits, so its probabilities are had only by stopping at the same sweep.
 */
function couple(r: Float64Array, q: Float64Array, p: Float64Array): void {
  const k = p.length;
  q.fill(0);
  for (let i = 0; i < k; i++) {
    for (let j = 0; j < k; j++) {
      if (j === i) continue;
      q[i * k + i] += r[j * k + i] ** 2;
      q[i * k + j] = -r[j * k + i] * r[i * k + j];
    }
  }
  p.fill(1 / k);
  const pull = (i: number) => p.reduce((total, each, j) => total + q[i * k + j] * each, 0);
  for (let sweep = 0; sweep < Math.max(100, k); sweep++) {
    const pulls = p.map((_, i) => pull(i));
    const level = () => p.reduce((total, each, i) => total + each * pulls[i], 0);
    const now = level();
    if (pulls.every((each) => Math.abs(each - now) < 0.005 / k)) return;
    for (let i = 0; i < k; i++) {
      const step = (level() - pulls[i]) / q[i * k + i];
      p[i] += step;
      for (let j = 0; j < k; j++) {
        p[j] /= 1 + step;
        pulls[j] = (pulls[j] + step * q[i * k + j]) / (1 + step);
      }
    }
  }
}

/** Reads one row's scores, fills `p` if it is given, and gives the label. */
type RowReader = (scores: Float64Array, p?: Float64Array) => number;

function classReader({ labels, probA, probB }: LibsvmModel): RowReader {
  const k = labels.length;
  const pairs = classPairs(k);
  const [votes, r, q] = [new Float64Array(k), new Float64Array(k * k), new Float64Array(k * k)];
  return (scores, p) => {
    // These scores speak for a pair's second class, and the file's for its first.
    if (!p) {
      votes.fill(0);
      pairs.forEach(([a, b], pair) => votes[scores[pair] < 0 ? a : b]++);
      return labels[greatest(votes)];
    }
    pairs.forEach(([a, b], pair) => {
      const first = 1 / (1 + Math.exp(probB![pair] - probA![pair] * scores[pair]));
      r[a * k + b] = Math.min(1 - LEAST_PROBABILITY, Math.max(LEAST_PROBABILITY, first));
      r[b * k + a] = 1 - r[a * k + b];
    });
    if (k === 2) p.set([r[1], r[2]]);
    else couple(r, q, p.fill(1));
    return labels[greatest(p)];
  };
}

function oneClassReader({ marks }: LibsvmModel): RowReader {
  return ([score], p) => {
    if (p) {
      const passed = marks!.filter((mark) => score >= mark).length;
      p[0] = Math.min(0.999, Math.max(0.001, passed / marks!.length));
      p[1] = 1 - p[0];
    }
    return score > 0 ? 1 : -1;
  };
}

/** Float64 scores, on the engines. With classes there is one for each pair, and above 0 it speaks for the second. */
function libsvmScorer(model: LibsvmModel, run: Run = {}): (x: Matrix) => Promise<Float64Array> {
  const expansion = {
    kernel: model.kernel,
    vectors: leanest(model.vectors),
    coefficients: pairCoefficients(model, [...model.labels.keys()]),
    intercepts: Float64Array.from(model.rho, (rho) => (classifies(model.type) ? rho : -rho)),
  };
  return async (x) =>
    model.rho.length === 0
      ? new Float64Array(0)
      : withJob(run, (job) => kernelProduct(expansion, leanest(x), job, 'exact'));
}

/** What `svm-predict` answers. With `probabilities`, which the model must have, a label is the most probable class. */
export async function predictLibsvm(
  model: LibsvmModel,
  x: Matrix,
  { probabilities: wanted = false, ...run }: Run & { probabilities?: boolean } = {},
): Promise<PeerPredictions> {
  const score = libsvmScorer(model, run);
  if (model.type.endsWith('svr')) return { labels: await score(x) };
  const [read, k] = classifies(model.type)
    ? [classReader(model), model.labels.length]
    : [oneClassReader(model), 2];
  const labels = new Float64Array(x.rows);
  const probabilities = wanted ? new Float64Array(x.rows * k) : undefined;
  const outputs = model.rho.length;
  const size = Math.ceil(SCORES_AT_ONCE / Math.max(1, outputs));
  for (let from = 0; from < x.rows; from += size) {
    const rows = range(Math.min(size, x.rows - from)).map((r) => from + r);
    const scores = await score(size < x.rows ? selectRows(x, rows) : x);
    rows.forEach((i, r) => {
      labels[i] = read(
        scores.subarray(r * outputs, (r + 1) * outputs),
        probabilities?.subarray(i * k, (i + 1) * k),
      );
    });
  }
  return { labels, probabilities };
}
