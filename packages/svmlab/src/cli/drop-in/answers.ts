/** A peer's model predicts as one of svmlab's, whose classes are in the file's order. */
import { selectRows, withJob, type Matrix, type Run } from '@svmlab/core';
import { leanest, range, sum } from '@svmlab/core/numerics';
import { toExpansion, toLinear, type LiblinearModel, type LibsvmModel } from '@svmlab/data-io/peer-formats';
import { kernelProduct } from '@svmlab/kernels/products';
import { classPairs, createModel, labelsFrom, type ExpansionData, type LinearData } from '@svmlab/model';
import { roughCoupler } from '@svmlab/model/forms';

export interface Answers {
  readonly labels: Float64Array;
  /** A row for each row, with the classes in the file's order. A one-class model has inlier, then outlier. */
  readonly probabilities?: Float64Array;
}

/** From a row's scores, in which above 0 speaks for the later of two classes, to a probability for each class. */
type Chances = (scores: Float64Array) => Float64Array;

const SCORES_AT_ONCE = 2 ** 23;

const logistic = (z: number) => 1 / (1 + Math.exp(-z));
const within = (least: number, p: number) => Math.min(1 - least, Math.max(least, p));
const withRest = (p: number) => Float64Array.of(p, 1 - p);

function libsvmChances({ type, labels, probA, probB, marks = [] }: LibsvmModel): Chances {
  if (type === 'one_class')
    return ([score]) => withRest(within(0.001, marks.filter((mark) => score >= mark).length / marks.length));
  const k = labels.length;
  const pairs = classPairs(k);
  const r = new Float64Array(k * k);
  const couple = roughCoupler(k);
  return (scores) => {
    pairs.forEach(([a, b], pair) => {
      r[a * k + b] = within(1e-7, logistic(probA![pair] * scores[pair] - probB![pair]));
      r[b * k + a] = 1 - r[a * k + b];
    });
    return k === 2 ? withRest(r[1]) : couple(r);
  };
}

function liblinearChances(scores: Float64Array): Float64Array {
  const p = scores.map(logistic);
  const total = sum(p);
  return p.map((each) => each / total);
}

/** Takes the rows a part at a time, because with many classes each has thousands of scores. */
async function answer(
  { head, intercepts: { length: columns } }: ExpansionData | LinearData,
  x: Matrix,
  score: (part: Matrix) => Float64Array | Promise<Float64Array>,
  chances?: Chances,
): Promise<Answers> {
  const labels = new Float64Array(x.rows);
  let probabilities: Float64Array | undefined;
  const size = Math.min(x.rows, Math.ceil(SCORES_AT_ONCE / columns));
  for (let from = 0; from < x.rows; from += size) {
    const rows = range(Math.min(size, x.rows - from)).map((r) => from + r);
    const values = columns > 0 ? await score(size < x.rows ? selectRows(x, rows) : x) : new Float64Array(0);
    // To the peers, a row on a one-class boundary is an outlier.
    if (head.kind === 'one-class') rows.forEach((i, r) => (labels[i] = values[r] > 0 ? 1 : -1));
    else labels.set(labelsFrom(head, { rows: rows.length, columns, values }) as number[], from);
    for (let r = 0; chances && r < rows.length; r++) {
      const p = chances(values.subarray(r * columns, (r + 1) * columns));
      (probabilities ??= new Float64Array(x.rows * p.length)).set(p, rows[r] * p.length);
      // With probabilities, LIBSVM takes the likeliest class in place of the vote.
      if (head.kind === 'one-vs-one') labels[rows[r]] = Number(head.classes[p.indexOf(Math.max(...p))]);
    }
  }
  return { labels, probabilities };
}

export function libsvmAnswers(model: LibsvmModel, x: Matrix, run: Run, probabilities = false) {
  const data = toExpansion(model);
  // A model's own batches may be in float32, and the peers print 17 digits.
  const score = (part: Matrix) => withJob(run, (job) => kernelProduct(data, leanest(part), job, 'exact'));
  const chances = probabilities && data.head.kind !== 'regression' ? libsvmChances(model) : undefined;
  return answer(data, x, score, chances);
}

export function liblinearAnswers(model: LiblinearModel, x: Matrix, probabilities = false) {
  const { data, decision } = createModel(toLinear(model));
  const chances: Chances = model.labels.length === 2 ? ([z]) => withRest(logistic(-z)) : liblinearChances;
  return answer(data, x, (part) => decision(part).values, probabilities ? chances : undefined);
}
