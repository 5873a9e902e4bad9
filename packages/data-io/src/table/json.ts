import { SvmlabError } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { counted } from '@svmlab/core/wording';
import { badFile } from '../errors.js';
import type { Input } from '../input.js';
import type { Settings } from '../options.js';
import type { RawTable } from './cells.js';
import { collectObjects, fromObjects, isRecord } from './objects.js';
import { eachLine, linePieces } from './text.js';

/** A JSON document is parsed whole, into objects several times its size. */
const LONGEST_DOCUMENT = 2 ** 28;

/** An object puts keys such as "2024" before the others. With a space, which is later trimmed, they keep their place. */
const inTextOrder = (text: string) => text.replace(/([{,]\s*")(?=\d+"\s*:)/g, '$1 ');

function parse(path: string, text: string, firstLine: number): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as Error;
    const position = /position (\d+)/.exec(message)?.[1] ?? (text.includes('\n') ? undefined : 0);
    const line =
      position === undefined
        ? ''
        : ` line ${firstLine + text.slice(0, Number(position)).split('\n').length - 1}`;
    throw badFile(
      path + line,
      `it is not valid JSON (${message.replace(/\s+/g, ' ')}). JSON has no comments, trailing commas or NaN; write null for a missing value.`,
    );
  }
}

/** Gives maps, since an object would put names such as 2024 before the others. */
function* zip(path: string, names: readonly unknown[], rows: readonly unknown[]): Generator<object> {
  if (names.flat().some((name) => isRecord(name) || Array.isArray(name)))
    throw badFile(path, 'a column is named by an object. Give each name as text.');
  const keys = names.map(String);
  const repeated = new Set(keys).size < keys.length;
  if (repeated) throw badFile(path, 'two columns have the same name. Rename one.');
  for (const [i, row] of rows.entries()) {
    if (!Array.isArray(row) || row.length !== keys.length)
      throw badFile(
        `${path} row ${i + 1}`,
        `it is not a list of ${counted(keys.length, 'value')}. Give one for each column.`,
      );
    yield new Map(keys.map((key, j) => [key, row[j]]));
  }
}

function* transpose(path: string, given: [string, object][]): Generator<object> {
  const columns = given.map(
    ([name, cells]) =>
      [name, new Map(Object.entries(cells).map(([key, cell]) => [key.trim(), cell]))] as const,
  );
  const keys = [...columns[0][1].keys()];
  const uneven = columns.find(
    ([, cells]) => cells.size !== keys.length || keys.some((key) => !cells.has(key)),
  );
  if (uneven)
    throw badFile(
      path,
      `${showValue(uneven[0])} and ${showValue(columns[0][0])} do not have the same rows. Give an array of row objects.`,
    );
  for (const key of keys) yield Object.fromEntries(columns.map(([name, cells]) => [name, cells.get(key)]));
}

/** The rows in any of the shapes that tables are saved in. */
function findRows(path: string, document: unknown): Iterable<unknown> {
  if (Array.isArray(document)) {
    const [first] = document;
    if (!Array.isArray(first)) return document;
    const below = new Set(document.slice(1, 100).flat());
    const named = first.every((cell) => typeof cell === 'string' && !below.has(cell));
    return named
      ? zip(path, first, document.slice(1))
      : zip(
          path,
          first.map((_, j) => `column${j + 1}`),
          document,
        );
  }
  if (isRecord(document)) {
    if (Array.isArray(document.columns) && Array.isArray(document.data) && Array.isArray(document.data[0]))
      return zip(path, document.columns, document.data);
    const entries = Object.entries(document);
    const lists = entries.filter(([, value]) => Array.isArray(value) && isRecord(value[0]));
    if (lists.length === 1) return lists[0][1] as unknown[];
    const isColumn = (value: unknown) =>
      Array.isArray(value) || (isRecord(value) && Object.keys(value).every((key) => /^ \d+$/.test(key)));
    if (lists.length === 0 && entries.length > 0 && entries.every(([, value]) => isColumn(value)))
      return transpose(path, entries as [string, object][]);
    if (entries.every(([, value]) => !Array.isArray(value)) && !entries.every(([, value]) => isRecord(value)))
      return [document];
  }
  throw badFile(
    path,
    'it does not hold exactly one table. Give an array of row objects, like [{"a": 1, "b": 2}].',
  );
}

export async function readJson(input: Input, settings: Settings): Promise<RawTable> {
  const { path } = input;
  const tooLarge = () =>
    new SvmlabError('too-large', `${path}: a JSON file is limited to 256 MiB. Save it as JSON Lines or CSV.`);
  if (input.seekable && input.size > LONGEST_DOCUMENT) throw tooLarge();
  let text = '';
  for await (const piece of linePieces(input, settings.encoding, { bytes: LONGEST_DOCUMENT, tooLarge })) {
    text += piece.toString();
    if (text.length > LONGEST_DOCUMENT) throw tooLarge();
  }
  return fromObjects(path, 'json', findRows(path, parse(path, inTextOrder(text), 1)), settings.rows);
}

export async function readJsonLines(input: Input, settings: Settings): Promise<RawTable> {
  const table = collectObjects(input.path, 'jsonl', 'line');
  await eachLine(input, settings.encoding, (text, line) => {
    if (!text.startsWith('#')) table.add(parse(input.path, inTextOrder(text), line), line);
    return table.cells.rows !== settings.rows;
  });
  return table.finish();
}
