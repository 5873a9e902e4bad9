import { readFileSync } from 'node:fs';
import { read } from '@svmlab/data-io';
import { expect, it } from 'vitest';
import { describeWithPeers } from '../../../test/support/resources.js';
import { writtenBy } from './python.js';
import { cellsOf, readText, warningsOf } from './support.js';

const day = (iso) => Date.parse(iso) / 86_400_000;

describeWithPeers('workbooks', () => {
  const at = writtenBy(`
import datetime as dt, zipfile, openpyxl
from openpyxl.utils.datetime import CALENDAR_MAC_1904
def save(name, epoch=None):
    book = openpyxl.Workbook()
    if epoch: book.epoch = epoch
    book.active.title = 'About'
    book.active['A1'] = 'Made for a test'
    sheet = book.create_sheet('Orders')
    sheet['B1'] = 'Orders, first quarter'
    rows = [
        ['placed', 'at', 'took', 'share', 'zip', 'code', 'R&D', 'paid', 2023, 'y'],
        [dt.datetime(2024, 3, 25, 18), dt.time(9, 30), dt.timedelta(hours=30), .01234, '02139', 501, 1.234, True, 5, 'a'],
        [dt.date(2024, 1, 2), dt.time(0, 15), dt.timedelta(minutes=6), .5, '10001', 90210, '#N/A', False, None, 'b'],
        ['Total', None, None, None, None, None, 1.234],
    ]
    for i, row in enumerate(rows):
        for j, value in enumerate(row): sheet.cell(i + 3, j + 2, value)
    for i in '45':
        sheet['E' + i].number_format = '0.0%'
        sheet['G' + i].number_format = '00000'
        sheet['H' + i].number_format = '0.00 "days"'
    other = book.create_sheet('Returns')
    for row in [['n', 'y'], [7, 'c'], [8, 'd']]: other.append(row)
    book.save(name)
    return book
save('mac', CALENDAR_MAC_1904)
book = save('book')
book['Returns']['A3'] = '=A2+1'
book.save('formula')
def rewrite(name, rows):
    with zipfile.ZipFile('book') as old, zipfile.ZipFile(name, 'w', zipfile.ZIP_DEFLATED) as new:
        for part in old.namelist():
            new.writestr(part, f'<x:worksheet><x:sheetData>{rows}</x:sheetData></x:worksheet>' if part.endswith('sheet3.xml') else old.read(part))
text = lambda *runs: '<x:c t="inlineStr"><x:is>' + ''.join(f'<x:r><x:t>{run}</x:t></x:r>' for run in runs) + '<x:rPh><x:t>no</x:t></x:rPh></x:is></x:c>'
rewrite('inline', f'<x:row>{text("si", "ze")}{text("y")}</x:row><x:row><x:c><x:f>1+1</x:f><x:v>2</x:v></x:c>{text("a&amp;b")}</x:row>')
rewrite('endless', '<x:row>' + text('a' * 2**22))
`);

  it.each(['book', 'mac'])(
    'finds the table under a title, with its dates, times and codes: %s',
    async (name) => {
      const data = await read(at(name));
      expect(cellsOf(data)).toEqual({
        placed: [day('2024-03-25T18:00Z'), day('2024-01-02')],
        at: [9.5, 0.25],
        took: [30, 0.1],
        share: [0.01234, 0.5],
        zip: ['02139', '10001'],
        code: ['00501', '90210'],
        'R&D': [1.234, null],
        paid: ['true', 'false'],
        2023: [5, null],
      });
      expect([data.y, data.source.format, data.source.skippedLines]).toEqual([['a', 'b'], 'xlsx', [1, 6]]);
      expect(warningsOf(data)).toMatch(/"Orders" is read. Name another with `sheet`/);
    },
  );

  it.each(['Returns', 'returns', '3'])('takes the sheet %j', async (sheet) => {
    expect(cellsOf(await read(at('book'), { sheet }))).toEqual({ n: [7, 8] });
  });

  it('reads inline and rich text, prefixed tags, and the saved value of a formula', async () => {
    const data = await read(at('inline'), { sheet: 'Returns' });
    expect([cellsOf(data), data.y]).toEqual([{ size: [2] }, ['a&b']]);
  });

  it.each([
    ['book', 'Refunds', /no sheet "Refunds". Its sheets are "About", "Orders", "Returns"/],
    ['formula', 'Returns', /row 3: a formula has no saved value/],
    ['endless', 'Returns', /over 1 MiB/],
  ])('refuses %s, sheet %s', (name, sheet, cause) =>
    expect(read(at(name), { sheet })).rejects.toThrow(cause),
  );

  it('refuses one that is cut short', () =>
    expect(readText(readFileSync(at('book')).subarray(0, -30))).rejects.toThrow(/damaged/));
});
