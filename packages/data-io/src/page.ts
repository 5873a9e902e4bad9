/** The entry that bundlers take for a page. It has every name that the main package takes from `index.ts`. */
import { checkOptions, SvmlabError } from '@svmlab/core';
import { deserialize } from '@svmlab/model';
import type * as node from './index.js';
import { withLayout } from './layout.js';
import { loadRules } from './options.js';

export { fromRows } from './from-rows.js';
export { blobs, circles, sine } from './generate.js';
export { publicDatasets } from './public/catalogue.js';

const needsFiles = (name: string, remedy: string) =>
  new SvmlabError('unavailable', `${name}() works on files, and a page has none. ${remedy}`);

const refuse = (name: string, remedy: string) => () => Promise.reject(needsFiles(name, remedy));

const PASS_ROWS = 'Pass row objects, or { x, y }, to train().';

export const read: typeof node.read = refuse('read', PASS_ROWS);
export const publicData = refuse('publicData', PASS_ROWS);
export const save: typeof node.save = refuse('save', 'Use serialize(model), which gives the bytes.');
export const exportModel = refuse(
  'exportModel',
  'Save the bytes of serialize(model), and export them in Node.',
);

export const readBatches: typeof node.readBatches = () => {
  throw needsFiles('readBatches', PASS_ROWS);
};

/** Opens svmlab's own format, from bytes. */
export const load = (async (from, options = {}) => {
  if (typeof from === 'string' || from instanceof URL)
    throw needsFiles('load', 'Fetch the model, and pass its bytes.');
  return withLayout(deserialize(from, checkOptions('load', options, loadRules)));
}) as typeof node.load;
