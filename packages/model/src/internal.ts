/** For svmlab's other packages alone. Any release may change it. */
export { headOf } from './kinds/index.js';
export { encodeRows, featureCount } from './kinds/pipeline-encoding.js';
