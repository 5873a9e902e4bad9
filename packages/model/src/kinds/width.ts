import type { Tagged } from '../kind.js';
import { insist } from '../schemas.js';
import type { ModelData } from './index.js';

/** How many features a model takes, unless it is of a user's kind. */
function widthOf(model: Tagged): number | undefined {
  const data = model as ModelData;
  if (data.kind === 'calibrated') return widthOf(data.model);
  if (data.kind === 'routed') return widthOf(data.router);
  if (data.kind === 'mapped')
    return data.map.name === 'nystrom' ? data.map.vectors.columns : data.map.columns;
  if (data.kind === 'expansion') return data.vectors.columns;
  if (data.kind === 'pipeline') return data.columns?.length ?? data.features;
  return data.kind === 'linear' ? data.features : undefined;
}

/** For a kind that hands its inner model rows of its own making. */
export function insistOnWidth(model: Tagged, features: number): void {
  insist((widthOf(model) ?? features) === features, `its inner model is not for ${features} features`);
}
