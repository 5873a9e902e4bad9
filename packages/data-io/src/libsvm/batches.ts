import { checkOptions, rules, type Dataset, type SparseMatrix } from '@svmlab/core';
import { badFile, noRows } from '../errors.js';
import { detectFormat } from '../format.js';
import { openInput, withInput } from '../input.js';
import { layoutOf } from '../layout.js';
import { toPath, type ReadOptions } from '../options.js';
import type { Source } from '../source.js';
import { planColumns, toColumns } from './columns.js';
import { parseLibsvm, type Parsed } from './parser.js';
import { describeLibsvm } from './read.js';

/** A file as batches of rows, all of one width. Each loop over it reads the file again. */
export interface Batches extends AsyncIterable<Dataset<SparseMatrix>> {
  readonly source: Source;
}

/**
 * Opens LIBSVM text of any size, in constant memory. It reads the file through once, so that a bad
 * line is found before any training, and so that the width and the first index are known.
 */
export async function readBatches(
  file: string | URL,
  options: Pick<ReadOptions, 'rows' | 'like' | 'signal'> = {},
): Promise<Batches> {
  const path = toPath(file);
  const schema = { rows: rules.whole(1), like: rules.object, signal: rules.object };
  const { rows = Infinity, signal, ...given } = checkOptions('readBatches', options, schema);
  const like = await layoutOf(given.like);
  const survey = await withInput(path, signal, async (input) => {
    const format = detectFormat(input);
    if (format !== 'libsvm' || like?.columns)
      throw badFile(
        path,
        `only LIBSVM text can be streamed, and ${like?.columns ? 'the training data was a table' : `this is ${format}`}. Read it whole.`,
      );
    let parsed: Parsed | undefined;
    for await (const piece of parseLibsvm(input, rows, !like)) parsed = piece;
    if (!parsed) throw noRows(path);
    if (input.size === 0) throw badFile(path, 'a pipe cannot be read a second time. Save it to a file.');
    return parsed;
  });
  const plan = planColumns(path, survey, like);
  const changed = () => badFile(path, 'it changed while it was being read. Train on a copy.');

  async function* pass(): AsyncGenerator<Dataset<SparseMatrix>> {
    const input = await openInput(path, signal);
    try {
      let total = 0;
      for await (const piece of parseLibsvm(input, rows, !like)) {
        if (piece.highestIndex > survey.highestIndex || (piece.usesZero && !survey.usesZero)) throw changed();
        total = piece.totalRows;
        // Plain buffers, because the collector does not count shared ones and lets them pile up.
        const offsets = new Int32Array(piece.rows + 1);
        offsets.set(piece.ends.subarray(0, piece.rows), 1);
        const { count } = piece;
        const x = toColumns(
          { offsets, values: piece.values.slice(0, count), indices: piece.indices.slice(0, count) },
          plan,
        );
        yield piece.labelled ? { x, y: piece.labels.slice(0, piece.rows) } : { x };
      }
      if (total !== survey.totalRows) throw changed();
    } finally {
      input.close();
    }
  }
  return { source: describeLibsvm(path, survey, plan), [Symbol.asyncIterator]: pass };
}
