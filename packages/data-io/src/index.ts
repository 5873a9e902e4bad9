export { blobs, circles, sine, type GeneratedData, type GenerateOptions } from './generate.js';
export type { Like, ReadOptions, TableOptions } from './options.js';
export { fromRows } from './from-rows.js';
export { read } from './read.js';
export type { ColumnSummary, Format, Layout, LoadedData, Source } from './source.js';
export { readBatches, type Batches } from './libsvm/batches.js';
export { load, save, type LoadedModel } from './model-file.js';
export { exportModel, type ExportOptions } from './export/export-model.js';
export {
  publicData,
  publicDatasets,
  type PublicData,
  type PublicDataOptions,
  type PublicDataset,
} from './public/index.js';
