/** Every type of column. */
import { categoryEncoder, categoryTools, type CategoryColumn } from './category.js';
import { dateEncoder, dateTools, type DateColumn } from './date.js';
import type { Encoder, EncoderTools } from './encoder.js';
import { numericEncoder, numericTools, type NumericColumn } from './numeric.js';
import { textEncoder, type TextColumn } from './text.js';
import { textTools } from './vocabulary.js';

/** A column that a pipeline was trained on. */
export type PipelineColumn = NumericColumn | DateColumn | CategoryColumn | TextColumn;

export const encoders: Record<PipelineColumn['type'], Encoder<PipelineColumn>> = {
  numeric: numericEncoder,
  date: dateEncoder,
  categorical: categoryEncoder,
  text: textEncoder,
};

export const encoderTools: Record<PipelineColumn['type'], EncoderTools<PipelineColumn>> = {
  numeric: numericTools,
  date: dateTools,
  categorical: categoryTools,
  text: textTools,
};
