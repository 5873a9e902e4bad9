/** Answers that are kept apart from their rows. */
import type { Label } from '@svmlab/core';
import { counted } from '@svmlab/core/wording';
import { badFile } from './errors.js';
import { withInput, type Input } from './input.js';
import { suggestTask } from './libsvm/read.js';
import { readLabelArray } from './numpy/labels.js';
import type { Settings } from './options.js';
import type { LoadedData, Source } from './source.js';

type Labels = Float64Array | Label[];

const taskOf = (y: Labels): Pick<Source, 'task' | 'taskReason'> =>
  typeof y[0] === 'number'
    ? suggestTask(!y.every(Number.isInteger))
    : { task: 'classification', taskReason: 'the labels are not numbers' };

export function withLabels(data: LoadedData, y: Labels, path: string): LoadedData {
  const { source } = data;
  if (y.length === source.rows) return { ...data, y, source: { ...source, ...taskOf(y) } };
  const counts = `${counted(y.length, 'label')} for the ${counted(source.rows, 'row')} of ${source.name}`;
  throw badFile(path, `it has ${counts}. Give one for each row.`);
}

/** One label a line, perhaps under a name. They are numbers only if every one is. */
async function readLabelLines(input: Input, rows: number, settings: Settings): Promise<Labels> {
  const { eachLine } = await import('./table/text.js');
  const lines: string[] = [];
  await eachLine(input, settings.encoding, (text) => lines.push(text.replace(/^"(.*)"$/, '$1')) <= rows + 1);
  const isNumber = (text: string) => /^[-+]?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i.test(text);
  const named = lines.length > rows && !isNumber(lines[0]) && !lines.includes(lines[0], 1);
  const labels = lines.slice(Number(named)).slice(0, settings.rows);
  return labels.every(isNumber) ? Float64Array.from(labels, Number) : labels;
}

export async function addLabels(data: LoadedData, path: string, settings: Settings): Promise<LoadedData> {
  const y = await withInput(path, settings.signal, (input) =>
    input.head.toString('latin1', 0, 6) === '\x93NUMPY'
      ? readLabelArray(input, settings.rows)
      : readLabelLines(input, data.source.rows, settings),
  );
  return withLabels(data, y, path);
}
