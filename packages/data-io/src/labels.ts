/** Answers that are kept apart from their rows. */
import type { Label } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { counted } from '@svmlab/core/wording';
import { badFile } from './errors.js';
import { withInput, type Input } from './input.js';
import { readMarks, readTagLines } from './label-list-file.js';
import { suggestTask } from './libsvm/read.js';
import { readLabelArray } from './numpy/labels.js';
import type { Settings } from './options.js';
import type { LoadedData, Source } from './source.js';

type Labels = Float64Array | Label[] | Label[][];

const taskOf = (y: Labels): Pick<Source, 'task' | 'taskReason'> =>
  Array.isArray(y[0])
    ? { task: 'multilabel', taskReason: 'the rows have lists of labels' }
    : typeof y[0] === 'number'
      ? suggestTask(!(y as Label[]).every(Number.isInteger))
      : { task: 'classification', taskReason: 'the labels are not numbers' };

export function withLabels(data: LoadedData, y: Labels, path: string, separator?: string): LoadedData {
  const { source } = data;
  if (y.length !== source.rows) {
    const counts = `${counted(y.length, 'label')} for the ${counted(source.rows, 'row')} of ${source.name}`;
    throw badFile(path, `it has ${counts}. Give one for each row.`);
  }
  const type = Array.isArray(y[0])
    ? 'labels'
    : typeof y[0] === 'string'
      ? 'text'
      : typeof y[0] === 'number'
        ? 'number'
        : 'boolean';
  const layout = {
    ...source.layout,
    target: { name: 'label', type, ...(separator && { separator }) },
  } as const;
  return { ...data, y: y as Label[], source: { ...source, ...taskOf(y), layout } };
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
  const titled = indexed || (lines.length > rows && isName(lines[0]));
  lines = lines.slice(Number(titled)).slice(0, settings.rows);
  if (indexed) lines = lines.map((text) => text.slice(text.indexOf(',') + 1));
  if (lines.length > 0 && lines.every((text) => SEVERAL_CELLS.test(text.replace(/^"[^"]*"$/, ''))))
    throw badFile(
      path,
      `it has several cells a line, as in ${showValue(lines[0])}. Give one label a line, or split them with ${named('labelSeparator')}.`,
    );
  const labels = lines.map((text) => text.replace(/^"(.*)"$/, '$1'));
  const isAbsent = (text: string) => text === '' || isMissing(text, {}, true);
  const numbers =
    settings.like?.target?.type !== 'text' && labels.every((text) => NUMBER.test(text) || isAbsent(text));
  const absent = labels.findIndex((text) => (numbers ? isAbsent(text) : text === ''));
  if (absent >= 0) throw badFile(path, `label ${absent + 1} is missing. Leave that row out of both files.`);
  return numbers ? Float64Array.from(labels, Number) : labels;
}

export async function addLabels(data: LoadedData, path: string, settings: Settings): Promise<LoadedData> {
  const { rows } = data.source;
  const separator = settings.labelSeparator ?? settings.like?.target?.separator;
  const y = await withInput(path, settings.signal, async (input) => {
    if (input.head.toString('latin1', 0, 6) === '\x93NUMPY')
      return (await readMarks(input, settings)) ?? readLabelArray(input, settings.rows);
    return separator ? readTagLines(input, separator, rows, settings) : readLabelLines(input, rows, settings);
  });
  return withLabels(data, y, path, separator);
}
