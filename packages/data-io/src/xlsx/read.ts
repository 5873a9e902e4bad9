/** One sheet of an Excel workbook. A formula counts as the value that was saved with it. */
import { named, showValue } from '@svmlab/core/checks';
import { some } from '@svmlab/core/wording';
import { clockText } from '@svmlab/model/frames';
import { dateText, DAY_MS } from '@svmlab/model/spelling';
import { badFile, noRows } from '../errors.js';
import type { Input } from '../input.js';
import type { Settings } from '../options.js';
import { checkTableSize, type Cell, type RawTable } from '../table/cells.js';
import { SAMPLE } from '../table/opening.js';
import type { SheetRow } from '../table/sheet-row.js';
import { createSheet } from '../table/sheet.js';
import { readBook, unescaped, type Book } from './book.js';
import { notWorkbook, visitPart } from './xml.js';

const MOST_SHEET_BYTES = 2 ** 32;
const SIZE = { rows: 2 ** 20, columns: 2 ** 14 };
/** The serial number of 1970-01-01. */
const EPOCH = { from1900: 25_569, from1904: 24_107 };

interface Row extends SheetRow {
  readonly values: (Cell | Date)[];
}

function fromNumber(
  number: number,
  style: Book['styles'][number] | undefined,
  { from1904 }: Book,
): Cell | Date {
  switch (style?.look) {
    case 'percent':
      // A fourth decimal keeps 1.234% from being read in two ways.
      return `${Number((100 * number).toPrecision(15))}%`.replace(/(\.\d{3})%/, '$10%');
    case 'clock':
      return clockText(Math.round(number * DAY_MS) / 1000);
    case 'code':
      return Number.isInteger(number) && number >= 0 ? String(number).padStart(style.digits, '0') : number;
    case 'date': {
      // Excel counts a 29 February in 1900.
      const days = from1904 ? number - EPOCH.from1904 : number + Number(number < 60) - EPOCH.from1900;
      return Math.abs(days) < 3e6 ? new Date(Math.round(days * DAY_MS)) : number;
    }
    default:
      return number;
  }
}

function toValue(text: string, type: string, style: number, book: Book): Cell | Date | undefined {
  if (text === '' || (type === 'e' && text === '#N/A')) return null;
  if (type === 's') return book.strings[Number(text)];
  if (type === 'b') return text === '1' || text === 'true';
  if (type !== 'n') return unescaped(text);
  return Number.isFinite(Number(text)) ? fromNumber(Number(text), book.styles[style], book) : undefined;
}

const columnOf = (reference: string) =>
  [...reference.replace(/\d+$/, '')].reduce((j, letter) => 26 * j + parseInt(letter, 36) - 9, 0) - 1;

/** Visits each row that has a value, until `take` gives false. */
async function eachRow(
  input: Input,
  book: Book,
  part: string,
  take: (values: Row['values'], line: number) => boolean,
) {
  const { path } = input;
  let values: Row['values'] = [];
  let line = 0;
  let visited = 0;
  let cell = { j: -1, type: 'n', style: 0, text: '', formula: false };
  let isPronunciation = false;
  let done = false;
  await visitPart(input, part, MOST_SHEET_BYTES, {
    isDone: () => done,
    open(tag, attribute) {
      if (tag === 'row') {
        const next = Number(attribute('r') ?? line + 1);
        if (!(Number.isInteger(next) && next > line && next <= SIZE.rows))
          throw notWorkbook(path, 'its rows are out of order');
        line = next;
        cell.j = -1;
      } else if (tag === 'c') {
        const reference = attribute('r');
        const j = reference ? columnOf(reference) : cell.j + 1;
        if (!(j > cell.j && j < SIZE.columns))
          throw notWorkbook(path, `the cells of row ${line} are out of order`);
        cell = {
          j,
          type: attribute('t') ?? 'n',
          style: Number(attribute('s') ?? 0),
          text: '',
          formula: false,
        };
      } else if (tag === 'f') cell.formula = true;
      else isPronunciation ||= tag === 'rPh';
    },
    close(tag, text) {
      if (done) return;
      if (tag === 'v' || (tag === 't' && !isPronunciation)) cell.text += text;
      else if (tag === 'rPh') isPronunciation = false;
      else if (tag === 'c') {
        if (cell.formula && cell.text === '' && cell.type === 'n')
          throw badFile(
            `${path} row ${line}`,
            'a formula has no saved value. Open the workbook in a spreadsheet program, and save it.',
          );
        const value = toValue(cell.text, cell.type, cell.style, book);
        if (value === undefined) throw notWorkbook(path, `a cell of row ${line} is ${showValue(cell.text)}`);
        if (value !== null) values[cell.j] = value;
      } else if (tag === 'row' && values.length > 0) {
        checkTableSize(path, ++visited, values.length);
        done = !take(values, line);
        values = [];
      }
    },
  });
}

const toText = (value: Cell | Date | undefined) =>
  value instanceof Date ? dateText(value)! : String(value ?? '');

/** The sheet that is named, or else the first with two rows of two cells, which a cover note seldom has. */
async function chooseSheet(input: Input, book: Book, { sheet: wanted, like }: Settings) {
  const { sheets } = book;
  const listed = some(sheets.map(({ name }) => showValue(name)));
  if (sheets.length === 1 && (wanted === undefined || like || input.isMember))
    return { ...sheets[0], warnings: [] };
  if (wanted !== undefined) {
    const found =
      sheets.find(({ name }) => name === wanted) ??
      sheets.find(({ name }) => name.toLowerCase() === wanted.toLowerCase()) ??
      sheets[Number(wanted) - 1];
    if (found) return { ...found, warnings: [] };
    throw badFile(input.path, `it has no sheet ${showValue(wanted)}. Its sheets are ${listed}.`);
  }
  const tables = [];
  const filled = [];
  for (const sheet of sheets.filter(({ hidden }) => !hidden)) {
    const rows = { all: 0, wide: 0 };
    await eachRow(input, book, sheet.part, (values) => {
      rows.wide += Number(Object.keys(values).length > 1);
      return ++rows.all < SAMPLE && rows.wide < 2;
    });
    if (rows.all > 0) filled.push(sheet);
    if (rows.wide > 1) tables.push(sheet);
    if (tables.length > 0 && filled.length > 1) break;
  }
  const chosen = tables[0] ?? filled[0];
  if (!chosen) throw noRows(input.path);
  const warning = `Of the sheets ${listed}, ${showValue(chosen.name)} is read. Name another with ${named('sheet')}.`;
  return { ...chosen, warnings: filled.length > 1 ? [warning] : [] };
}

export async function readXlsx(input: Input, settings: Settings): Promise<RawTable> {
  const book = await readBook(input);
  const { part, warnings } = await chooseSheet(input, book, settings);
  const isRead = (line: number) => line > (settings.skip ?? 0);
  // A table may stand some columns in from the left.
  let margin = Infinity;
  let sampled = 0;
  await eachRow(input, book, part, (values, line) => {
    if (isRead(line))
      margin = Math.min(
        margin,
        values.findIndex((value) => value !== undefined),
      );
    return !isRead(line) || ++sampled < SAMPLE;
  });
  /** The columns in which text with a leading zero was entered as such. */
  const codes = new Set<number>();
  const sheet = createSheet<Row>({ name: input.path, format: 'xlsx' }, settings, {
    open:
      (store, names) =>
      (i, { values }) =>
        values.slice(0, names.length).forEach((value, j) => {
          store.set(j, i, value);
          if (typeof value === 'string' && /^0\d+$/.test(value)) codes.add(j);
        }),
  });
  await eachRow(input, book, part, (all, line) => {
    if (!isRead(line)) return true;
    if (all.slice(0, margin).some(() => true))
      throw badFile(
        `${input.path} row ${line}`,
        'it has a cell to the left of the table. Remove any notes beside the table.',
      );
    const values = all.slice(margin);
    sheet.take({ values, cells: Array.from(values, toText), line, end: line + 1 });
    return !sheet.isFull();
  });
  const raw = sheet.finish();
  const declared = raw.names.map((_, j) => (codes.has(j) ? ('categorical' as const) : undefined));
  return { ...raw, declared, warnings: [...warnings, ...raw.warnings] };
}
