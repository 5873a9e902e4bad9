export { blobs, circles, sine, type GeneratedData } from './generate.js';
export type { Like, ReadOptions, TableOptions } from './options.js';
export { read } from './read.js';
export type { ColumnSummary, Format, Layout, LoadedData, Source } from './source.js';
