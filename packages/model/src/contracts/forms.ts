/** A model seen another way: as a head, as weights, as one expansion, or as a summary. */
export { foldMap } from '../folded-map.js';
export { roughCoupler } from '../kinds/calibrated-coupling.js';
export { outputCount, pairPlace, type Head } from '../head.js';
export { headOf } from '../kinds/index.js';
export { inTargetUnits, trendAt, untransformed } from '../kinds/pipeline.js';
export { summed, unscaledWeights } from '../linear-form.js';
export { describeModel, type ModelSummary } from '../summary.js';
