/** Weka's ARFF: @attribute lines that name and type the columns, then @data, with dense or sparse rows. */
import type { Column } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { counted } from '@svmlab/core/wording';
import { badFile } from '../errors.js';
import type { Input } from '../input.js';
import type { Settings } from '../options.js';
import { checkTableSize, createCellStore, type Cell, type RawTable } from './cells.js';
import { eachLine } from './text.js';

interface Token {
  readonly text: string;
  readonly quoted: boolean;
}

interface Attribute {
  readonly name: string;
  readonly type: Column['type'];
  readonly levels?: Set<string>;
  /** What a sparse row means by leaving it out. */
  readonly zero: Cell;
  readonly dateOrder?: 'dmy' | 'mdy';
}

type Fault = (problem: string) => Error;

const TOKEN = /('[^']*'|"[^"]*")|(%)|[{}]|[^\s,{}%]+/g;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

function tokenise(line: string, fault: Fault): Token[] {
  const tokens: Token[] = [];
  // Escaped quotes are hidden from the search, since a pattern that steps over each can overflow the stack.
  for (const { 0: found, 1: quoted, 2: comment, index } of line.replace(/\\['"\\]/g, '__').matchAll(TOKEN)) {
    if (comment) break;
    const text = line.slice(index, index + found.length);
    const inner = quoted && text.slice(1, -1);
    if (inner === undefined && /^['"]/.test(text)) throw fault('a quote is never closed. Close it.');
    tokens.push({
      text: inner?.replace(/\\(.)/g, (_, c: string) => ESCAPES[c] ?? c) ?? text,
      quoted: inner !== undefined,
    });
  }
  return tokens;
}

const isMark = (token: Token | undefined, mark: string) => token?.text === mark && !token.quoted;

function toAttribute([, title, kind, ...rest]: Token[], fault: Fault): Attribute {
  const name = title?.text ?? '';
  if (isMark(kind, '{') && isMark(rest.pop(), '}')) {
    const levels = rest.map(({ text }) => text);
    return { name, type: 'categorical', levels: new Set(levels), zero: levels[0] ?? null };
  }
  const type = kind?.text.toLowerCase();
  if (type === 'numeric' || type === 'real' || type === 'integer') return { name, type: 'numeric', zero: 0 };
  if (type === 'string') return { name, type: 'categorical', zero: null };
  if (type === 'date') {
    const pattern = rest[0]?.text ?? '';
    if (/^yy?[^y]|^y+.?d/.test(pattern))
      throw fault(`the date pattern ${showValue(pattern)} is not read. Write the dates as yyyy-MM-dd.`);
    return {
      name,
      type,
      zero: '1970-01-01',
      dateOrder: pattern[0] === 'd' ? 'dmy' : pattern[0] === 'M' ? 'mdy' : undefined,
    };
  }
  throw fault(
    `the type of ${showValue(name)} is not one that is read. Use numeric, string, date, or a list like {a, b} on one line.`,
  );
}

function toRow(tokens: Token[], attributes: readonly Attribute[], fault: Fault): Cell[] {
  if (tokens.some((token, k) => k > 0 && isMark(token, '{')))
    throw fault(
      'the row has a weight in braces, and those are not read. Remove it, and pass weights in code.',
    );
  function toCell(token: Token, j: number): Cell {
    const { name, levels, type } = attributes[j];
    if (isMark(token, '?')) return null;
    if (levels && !levels.has(token.text))
      throw fault(
        `${showValue(token.text)} is not a declared value of ${showValue(name)}. Add it to the @attribute line.`,
      );
    const number = type === 'numeric' && /^[-+.\de]+$/i.test(token.text) ? Number(token.text) : NaN;
    return Number.isFinite(number) ? number : token.text;
  }
  if (!isMark(tokens[0], '{')) {
    if (tokens.length === attributes.length) return tokens.map(toCell);
    throw fault(
      `it has ${counted(tokens.length, 'value')} for ${counted(attributes.length, 'attribute')}. Write ? for a missing one, and quote any with a space or a comma.`,
    );
  }
  const malformed = () =>
    fault(`a sparse row is {index value, …}, with rising indices from 0 to ${attributes.length - 1}.`);
  if (tokens.length % 2 !== 0 || !isMark(tokens.at(-1), '}')) throw malformed();
  const row = attributes.map(({ zero }) => zero);
  for (let k = 1, previous = -1; k < tokens.length - 1; k += 2) {
    const j = Number(tokens[k].text);
    if (!Number.isInteger(j) || j <= previous || j >= attributes.length) throw malformed();
    row[(previous = j)] = toCell(tokens[k + 1], j);
  }
  return row;
}

export async function readArff(input: Input, settings: Settings): Promise<RawTable> {
  const { path } = input;
  const attributes: Attribute[] = [];
  const cells = createCellStore(path);
  let inData = false;
  await eachLine(input, settings.encoding, (text, line) => {
    const fault = (problem: string) => badFile(`${path} line ${line}`, problem);
    const tokens = tokenise(text, fault);
    if (tokens.length === 0) return true;
    const keyword = tokens[0].text.toLowerCase();
    if (inData) {
      const row = cells.addRow(line);
      toRow(tokens, attributes, fault).forEach((cell, j) => cells.set(j, row, cell));
    } else if (keyword === '@attribute') checkTableSize(path, 0, attributes.push(toAttribute(tokens, fault)));
    else if (keyword === '@data') inData = true;
    else if (keyword !== '@relation')
      throw fault(
        `${showValue(tokens[0].text)} is not @relation, @attribute or @data. Begin a comment with %.`,
      );
    return cells.rows !== settings.rows;
  });
  const orders = new Set(attributes.flatMap(({ dateOrder }) => dateOrder ?? []));
  if (orders.size > 1)
    throw badFile(path, 'some dates have the day first and some the month. Use one pattern.');
  return {
    source: { name: path, format: 'arff' },
    names: attributes.map(({ name }) => name),
    declared: attributes.map(({ type }) => type),
    nominal: attributes.flatMap(({ levels }, j) => (levels ? j : [])),
    dateOrder: [...orders][0],
    cells,
    unit: 'line',
    warnings: [],
  };
}
