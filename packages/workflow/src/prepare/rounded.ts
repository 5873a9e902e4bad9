/** A linear model of text has millions of weights. Rounded, each takes a byte of its file, and the file loses nothing more. */
import type { LinearData, Tagged } from '@svmlab/model';
import { textFeatures } from '@svmlab/model/encoding';
import type { Preparation } from './warm-start.js';

/** Steps in the weights' root mean square, at least. Rounding then adds under 1 part in 3,000 to ‖w‖². */
const FINENESS = 16;

/** The model with the weights of its text rounded. Other columns keep theirs, as their values have no bound. */
export function withRoundedText<Data extends Tagged>(
  model: Data,
  { columns = [], steps }: Preparation,
): Data {
  const count = textFeatures(columns);
  if (count === 0 || steps || model.kind !== 'linear') return model;
  const { state, ...rest } = model as Tagged as LinearData;
  const { features, weights: exact } = rest;
  // Most of a one-class model's training texts lie on its boundary, and rounding would put half of them outside.
  if (rest.head.kind === 'one-class') return model;
  const eachTerm = (visit: (k: number) => void) => {
    for (let end = features; end <= exact.length; end += features)
      for (let k = end - count; k < end; k++) visit(k);
  };
  let squares = 0;
  eachTerm((k) => (squares += exact[k] ** 2));
  const typical = Math.sqrt(squares / ((count * exact.length) / features));
  if (!(typical > 1e-100)) return model;
  const step = 2 ** Math.floor(Math.log2(typical / FINENESS));
  const weights = exact.slice();
  eachTerm((k) => (weights[k] = Math.round(exact[k] / step) * step || 0));
  return { ...rest, weights, step, ...(state && { state }) } as Tagged as Data;
}
