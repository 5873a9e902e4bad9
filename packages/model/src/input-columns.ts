import type { Column } from '@svmlab/core';
import { partsOf } from './parts.js';

/** A key that a model reads from each row object. */
export interface InputColumn {
  readonly name: string;
  readonly type: Column['type'] | 'text';
  /** Of a category: the values that the model knows. */
  readonly levels?: readonly string[];
}

/** What a form must ask for. A model of numbered features has no columns. */
export const inputColumns = (model: { readonly data: unknown }): InputColumn[] =>
  (partsOf(model).pipeline?.columns ?? []).map((column) => ({
    name: column.name,
    type: column.type,
    ...('levels' in column && { levels: column.levels }),
  }));
