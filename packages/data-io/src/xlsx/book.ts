/** What a workbook holds apart from its cells (ECMA-376, part 1, section 18): its sheets, shared text and number formats. */
import { posix } from 'node:path';
import type { Input } from '../input.js';
import { checkTableSize } from '../table/cells.js';
import { notWorkbook, visitPart } from './xml.js';

const MOST_BYTES = { part: 2 ** 26, strings: 2 ** 29 };

/** What a number format makes of a number. */
type Look = 'number' | 'percent' | 'date' | 'clock' | 'code';

export interface Book {
  readonly sheets: readonly { readonly name: string; readonly part: string; readonly hidden: boolean }[];
  readonly strings: readonly string[];
  /** By the number of a cell's style. A `code` has `digits`, as 00000 has for a postcode. */
  readonly styles: readonly { readonly look: Look; readonly digits: number }[];
  readonly from1904: boolean;
}

function builtIn(id: number): Look {
  if (id === 9 || id === 10) return 'percent';
  if ((id >= 18 && id <= 21) || (id >= 45 && id <= 47) || id === 32 || id === 33) return 'clock';
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? 'date' : 'number';
}

function lookOf(format: string): Look {
  const bare = format.replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|General/gi, '').split(';')[0];
  if (/^00+$/.test(bare)) return 'code';
  if (/[dy]/i.test(bare)) return 'date';
  if (/[hs]/i.test(bare)) return 'clock';
  return /m/i.test(bare) ? 'date' : bare.includes('%') ? 'percent' : 'number';
}

/** Excel writes a control character as _x000D_. */
export const unescaped = (text: string) =>
  text.replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));

async function relationsOf(input: Input, part: string) {
  const folder = posix.dirname(part);
  const found: { id?: string; kind: string; part: string }[] = [];
  await visitPart(input, posix.join(folder, '_rels', `${posix.basename(part)}.rels`), MOST_BYTES.part, {
    open(tag, attribute) {
      const target = tag === 'Relationship' && attribute('Target');
      if (!target) return;
      const kind = posix.basename(attribute('Type') ?? '');
      found.push({ id: attribute('Id'), kind, part: posix.resolve('/', folder, target).slice(1) });
    },
  });
  return found;
}

async function readStrings(input: Input, part: string): Promise<string[]> {
  const strings: string[] = [];
  let string = '';
  let isPronunciation = false;
  await visitPart(input, part, MOST_BYTES.strings, {
    open: (tag) => (isPronunciation ||= tag === 'rPh'),
    close(tag, text) {
      if (tag === 't' && !isPronunciation) string += text;
      else if (tag === 'rPh') isPronunciation = false;
      else if (tag === 'si') {
        checkTableSize(input.path, strings.push(unescaped(string)), 0);
        string = '';
      }
    },
  });
  return strings;
}

async function readStyles(input: Input, part: string): Promise<Book['styles']> {
  const formats = new Map<number, string>();
  const ids: number[] = [];
  let section = '';
  await visitPart(input, part, MOST_BYTES.part, {
    open(tag, attribute) {
      if (/^(numFmts|cellXfs|cellStyleXfs|dxfs)$/.test(tag)) section = tag;
      const id = () => Number(attribute('numFmtId') ?? 0);
      if (tag === 'numFmt' && section === 'numFmts')
        formats.set(id(), attribute('formatCode')?.slice(0, 255) ?? '');
      if (tag === 'xf' && section === 'cellXfs') ids.push(id());
    },
  });
  return ids.map((id) => {
    const format = formats.get(id);
    return {
      look: format === undefined ? builtIn(id) : lookOf(format),
      digits: /0+/.exec(format ?? '')?.[0].length ?? 0,
    };
  });
}

export async function readBook(input: Input): Promise<Book> {
  const main = (await relationsOf(input, '')).find(({ kind }) => kind === 'officeDocument')?.part;
  if (!main?.endsWith('.xml')) throw notWorkbook(input.path, 'it is a binary workbook, or no workbook');
  const relations = await relationsOf(input, main);
  const worksheets = new Map(
    relations.filter(({ kind }) => kind === 'worksheet').map(({ id, part }) => [id, part]),
  );
  const sheets: Book['sheets'][number][] = [];
  let from1904 = false;
  await visitPart(input, main, MOST_BYTES.part, {
    open(tag, attribute) {
      if (tag === 'workbookPr') from1904 ||= /^(1|true)$/.test(attribute('date1904') ?? '');
      const part = tag === 'sheet' && worksheets.get(attribute('id'));
      if (part)
        sheets.push({
          name: attribute('name') ?? '',
          part,
          hidden: /hidden/i.test(attribute('state') ?? ''),
        });
    },
  });
  if (sheets.length === 0) throw notWorkbook(input.path, 'it has no sheet of cells');
  const [strings, styles] = ['sharedStrings', 'styles'].map(
    (wanted) => relations.find(({ kind }) => kind === wanted)?.part,
  );
  return {
    sheets,
    strings: strings ? await readStrings(input, strings) : [],
    styles: styles ? await readStyles(input, styles) : [],
    from1904,
  };
}
