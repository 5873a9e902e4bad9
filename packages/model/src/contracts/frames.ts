/** Other libraries' tables and values, for the readers. */
export { isFrame, toFrame, type FrameColumn } from '../frames/frames.js';
export { clockText, isWrapped, unwrapped } from '../frames/values.js';
