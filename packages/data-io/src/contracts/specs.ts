/** The options of the readers and of export. The command line loads this to start, so it imports neither. */
import { rules, type AnyModel, type Rule } from '@svmlab/core';
import { option } from '@svmlab/core/specs';
import type { Layout } from '../source.js';

/** The training data, its layout, or a model that knows it. */
export type Like = Layout | { readonly source: { readonly layout: Layout } } | AnyModel;

const texts: Rule<readonly string[]> = [
  (value) => Array.isArray(value) && value.every(rules.text[0]),
  'an array of text',
  'texts',
];

/** Which columns to use, and as what. */
export const columnOptions = {
  /** The column to predict, or `false` for none. Default: the last, with a warning. */
  target: option<string | false>(
    [(value) => value === false || typeof value === 'string', "a column's name, or false", 'text'],
    '<column> the column to predict, by name or by its place from 1 (default: the last)',
  ),
  /** For several labels a row: a column for each, which marks its rows. `A..D` is those two and all between them. */
  targets: option(
    texts,
    '<columns> several labels a row: a column for each, such as A,B,C or Class1..Class14',
  ),
  /** For several labels a row: what stands between them in the target's cells. */
  labelSeparator: option<string>(
    [(value) => typeof value === 'string' && value !== '', 'some text, such as "," or "|"', 'text'],
    '<text> several labels a row: what stands between them in the target',
  ),
  drop: option(texts, '<columns> leave these columns out'),
  categorical: option(texts, '<columns> read as categories'),
  /** Columns of sentences are text without it. */
  text: option(texts, '<columns> read as text, to learn from its words (default: columns of sentences)'),
};

const cellOptions = {
  decimal: option<'.' | ','>(
    [(value) => value === '.' || value === ',', '"." or ","', ['.', ',']],
    '<mark> the decimal mark',
  ),
  dateOrder: option(rules.oneOf('dmy', 'mdy'), '<order> for dates such as 01/02/2020'),
  /** The spellings of a missing value, in place of the usual ones. An empty cell always is one. */
  missing: option(texts, '<spellings> what a missing value looks like, in place of the usual spellings'),
  /** Cells of these columns that are not numbers become missing, with a warning. */
  numeric: option(texts, '<columns> read as numbers; any other cell in them is missing'),
  /** Text to take off the end of each label. */
  labelSuffix: option(rules.text, 'take this off the end of each label'),
};

/** How a file is written, as against which of its rows and columns to use. */
export const spellingOptions = {
  format: option(
    rules.oneOf('libsvm', 'idx', 'npy', 'npz', 'csv', 'arff', 'json', 'jsonl', 'parquet', 'xlsx'),
    "the file's format (default: by its contents)",
  ),
  sheet: option(rules.text, '<name> which sheet of a workbook, array of an .npz or file of a .zip'),
  separator: option<string>(
    [(value) => typeof value === 'string' && /^[^"\r\n]$/.test(value), 'one character', 'character'],
    'what stands between cells; "tab" for a tab',
  ),
  header: option(rules.boolean, 'the first row has the names of the columns', {
    off: 'the first row is data',
  }),
  /** How many lines come before the table. */
  skip: option(rules.whole(0), '<lines> lines that come before the table'),
  /** Of a text table, as `TextDecoder` names it. Default UTF-8. */
  encoding: option(rules.text, '<name> such as latin1 or utf-16le (default: utf-8)'),
  ...cellOptions,
};

export const tableOptions = {
  /** Takes only the first rows. */
  rows: option(rules.whole(1), 'take only the first rows'),
  /** Reads a test or prediction file as the training data was read. */
  like: option(rules.object as Rule<Like>),
  ...columnOptions,
  /** Columns whose text is wanted as it is, in `kept`. */
  keep: option(texts),
  ...cellOptions,
};

export const pathRule: Rule = [
  (value) => typeof value === 'string' || value instanceof URL,
  'a path',
  'text',
];

export const labelOptions = {
  /** A file with an answer for each row: a NumPy vector, or text with one a line. */
  labels: option(pathRule as Rule<string | URL>, '<file> the answers, if they are in a file of their own'),
};

export const readOptions = {
  ...labelOptions,
  ...tableOptions,
  ...spellingOptions,
  /** The file holds kernel values. In LIBSVM text, index 0 is then a row's serial number. */
  precomputed: option(rules.boolean),
  signal: option(rules.object as Rule<AbortSignal>),
};

export const exportOptions = {
  format: option(rules.oneOf('onnx', 'libsvm', 'liblinear'), "(default: by the output's extension)"),
  precision: option(
    rules.oneOf('float64', 'float32'),
    "<type> of an ONNX graph's inputs and arithmetic (default: float64)",
  ),
  rangeFile: option(pathRule, "<file> where to write a LIBSVM model's scaling, for svm-scale -r"),
  like: tableOptions.like,
};
