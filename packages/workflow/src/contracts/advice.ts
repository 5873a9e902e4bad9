/** What `svmlab` asks around every fit. It is an entry of its own, so that a plain fit loads no more. */
export { isEmbedding } from '../prepare/embeddings.js';
export { leakWarnings } from '../prepare/leaks.js';
export { looksLikeText } from '../prepare/text.js';
export { weightUnit } from '../prepare/weight-unit.js';
export { columnWeights, type ColumnWeight } from '../explain/column-weights.js';
export { keptFeatures } from '../explain/linear-weights.js';
