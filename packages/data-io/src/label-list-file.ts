/** Several labels a row, in a file of their own: a line of tags for each row, or a NumPy matrix of 0 and 1. */
import type { Label } from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { badFile } from './errors.js';
import type { Input } from './input.js';
import { isText, readHeader, readNumbers } from './numpy/array.js';
import type { Settings } from './options.js';

/** Undefined unless it is a matrix of marks. One-hot rows are classes, unless the training data had several labels. */
export async function readMarks(
  input: Input,
  { rows: most = Infinity, like }: Settings,
): Promise<Label[][] | undefined> {
  const header = readHeader(input);
  const { shape } = header;
  if (isText(header) || shape.length !== 2 || shape.includes(1)) return undefined;
  const values = await readNumbers(input, header, most);
  const places = [...Array(shape[1]).keys()];
  const y = Array.from({ length: Math.min(most, shape[0]) }, (_, i) =>
    places.filter((c) => values[i * shape[1] + c]),
  );
  const several = like?.target?.type === 'labels' || y.some(({ length }) => length !== 1);
  if (several && values.every((value) => value === 0 || value === 1)) return y;
  throw badFile(
    input.path,
    `the labels have the shape ${shape.join(' × ')}. Give one for each row, or 0 and 1 for several; for one-hot rows, save argmax(axis=1).`,
  );
}

/** An empty line is a row with no label. */
export async function readTagLines(
  input: Input,
  separator: string,
  rows: number,
  settings: Settings,
): Promise<Label[][]> {
  const [{ linePieces }, { splitTags }] = await Promise.all([
    import('./table/text.js'),
    import('./table/label-sets.js'),
  ]);
  const y: Label[][] = [];
  for await (const piece of linePieces(input, settings.encoding)) {
    for (const line of piece.toString('utf8', 0, piece.length - 1).split('\n')) {
      const tags = splitTags(line.trim().replace(/^"([^"]*)"$/, '$1'), separator).map((tag) => tag.trim());
      if (y.push(tags.filter(Boolean)) === settings.rows) return y;
      if (y.length > rows)
        throw badFile(
          input.path,
          `it has more lines than the ${rows} rows. With ${named('labelSeparator')}, give one line for each, and no header.`,
        );
    }
  }
  return y;
}
