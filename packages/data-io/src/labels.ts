/** Answers that are kept apart from their rows. */
import type { Label } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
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
  if (y.length !== source.rows) {
    const counts = `${counted(y.length, 'label')} for the ${counted(source.rows, 'row')} of ${source.name}`;
    throw badFile(path, `it has ${counts}. Give one for each row.`);
  }
  const type = typeof y[0] === 'string' ? 'text' : typeof y[0] === 'number' ? 'number' : 'boolean';
  const layout = { ...source.layout, target: { name: 'label', type } } as const;
  return { ...data, y, source: { ...source, ...taskOf(y), layout } };
}

const NUMBER = /^[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)((?<=\.\d*)e\d+|e[-+]\d+)?$/i;
const SEVERAL_CELLS = /[,;\t]|^[-+.\de]+( +[-+.\de]+)+$/i;

/** One label a line, perhaps under a name, or after pandas' index. They are numbers only if every one is. */
async function readLabelLines(input: Input, rows: number, settings: Settings): Promise<Labels> {
  const { path } = input;
  const [{ eachLine }, { isMissing }] = await Promise.all([
    import('./table/text.js'),
    import('@svmlab/model/spelling'),
  ]);
  let lines: string[] = [];
  await eachLine(input, settings.encoding, (text) => lines.push(text) <= 2 * rows);
  const indexed = lines[0]?.startsWith(',');
  const isName = (text: string) => !NUMBER.test(text) && !lines.includes(text, 1);
  const named = indexed || (lines.length > rows && isName(lines[0]));
  lines = lines.slice(Number(named)).slice(0, settings.rows);
  if (indexed) lines = lines.map((text) => text.slice(text.indexOf(',') + 1));
  if (lines.length > 0 && lines.every((text) => SEVERAL_CELLS.test(text.replace(/^"[^"]*"$/, ''))))
    throw badFile(path, `it has several cells a line, as in ${showValue(lines[0])}. Give one label a line.`);
  const labels = lines.map((text) => text.replace(/^"(.*)"$/, '$1'));
  const isAbsent = (text: string) => text === '' || isMissing(text, {}, true);
  const numbers =
    settings.like?.target?.type !== 'text' && labels.every((text) => NUMBER.test(text) || isAbsent(text));
  const absent = labels.findIndex((text) => (numbers ? isAbsent(text) : text === ''));
  if (absent >= 0) throw badFile(path, `label ${absent + 1} is missing. Leave that row out of both files.`);
  return numbers ? Float64Array.from(labels, Number) : labels;
}

export async function addLabels(data: LoadedData, path: string, settings: Settings): Promise<LoadedData> {
  const y = await withInput(path, settings.signal, (input) =>
    input.head.toString('latin1', 0, 6) === '\x93NUMPY'
      ? readLabelArray(input, settings.rows)
      : readLabelLines(input, data.source.rows, settings),
  );
  return withLabels(data, y, path);
}
