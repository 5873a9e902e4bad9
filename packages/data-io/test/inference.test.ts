import { describe, expect, it } from 'vitest';
import { cellsOf, readText, warningsOf } from './support.js';

const table = (cells, separator = ',') =>
  `x${separator}y\n${cells.map((cell, i) => `"${cell}"${separator}${'ab'[i % 2]}`).join('\n')}`;
const column = async (cells, options = {}, separator = ',') =>
  cellsOf(await readText(table(cells, separator), options)).x;
const day = (iso) => Date.parse(iso) / 86_400_000;
const count = (length, make) => Array.from({ length }, (_, i) => make(i));

describe('numbers', () => {
  it.each([
    [
      ['+1', '.5', '2.', '1E3', '\u22124', '３．５'],
      [1, 0.5, 2, 1000, -4, 3.5],
    ],
    [
      ['1,234.5', '1,234', "1'000", '12,34,567'],
      [1234.5, 1234, 1000, 1234567],
    ],
    [
      ['1.234,5', '1.234', '0,125'],
      [1234.5, 1234, 0.125],
    ],
    [
      ['$5', '-$1.50', '($2)', '3-'],
      [5, -1.5, -2, -3],
    ],
    [
      ['7%', '0', '12.5 %'],
      [0.07, 0, 0.125],
    ],
    [
      ['1.234', '2.345'],
      [1.234, 2.345],
    ],
    [
      ['1', 'NA', 'NaN', 'None', '.', '#N/A', '?', ''],
      [1, null, null, null, null, null, null, null],
    ],
  ])('reads %j', async (cells, values) => expect(await column(cells)).toEqual(values));

  it.each([
    [
      ['1', '2', '4,2 kg'],
      ',',
      /line 4, column "x": "4,2 kg" is not a number.*`numeric: \['x'\]`.*`drop: \['x'\]`/,
    ],
    [['1', 'inf', '-inf'], ',', /not a finite number/],
    [['1.5', '2.5', '3,5', '4,5'], ';', /"3,5" is not a number with a decimal dot/],
    [['1,234', '5'], ',', /could be 1234 or 1.234.*`decimal: /],
    [['1.234', '5'], ';', /could be 1.234 or 1234/],
    [['5%', '7'], ',', /different units/],
    [['$5', '€7'], ',', /different units/],
  ])('refuses %j', async (cells, separator, cause) => {
    await expect(column(cells, {}, separator)).rejects.toThrow(cause);
  });

  it('settles a doubtful column by the option, or by its neighbours', async () => {
    expect(await column(['1,234'], { decimal: ',' })).toEqual([1.234]);
    expect(await column(['1,234'], { decimal: '.' })).toEqual([1234]);
    expect(cellsOf(await readText('x;z;y\n1.234;0,5;a')).x).toEqual([1234]);
  });

  it('never makes categories of numbers in silence', async () => {
    for (let bad = 1; bad <= 15; bad++) {
      const outcome = await readText(table(count(20, (i) => (i < bad ? 'oops' : i % 4)))).then(
        warningsOf,
        String,
      );
      expect(outcome).toMatch(/line 2.*"oops" is not a number/);
    }
  });

  it('follows overrides', async () => {
    const data = await readText(table(['1', 'oops', '3']), { numeric: ['x'] });
    expect(cellsOf(data).x).toEqual([1, null, 3]);
    expect(warningsOf(data)).toMatch(/1 cell taken as missing \(line 3/);
    expect(await column(['01', '1.0'], { categorical: ['1'] })).toEqual(['01', '1.0']);
    expect(await column(['-999', '4'], { missing: ['-999'] })).toEqual([null, 4]);
    expect(await column(['NA', 'EU', ''], { missing: [] })).toEqual(['NA', 'EU', null]);
    await expect(column(['1'], { drop: ['z'] })).rejects.toThrow(
      /"z", which is not a column. The columns are "x", "y"/,
    );
    await expect(column(['1'], { drop: ['y'], target: 'y' })).rejects.toThrow(/Choose one/);
  });
});

describe('dates', () => {
  it.each([
    '2024-03-25',
    '2024/3/25',
    '25/03/2024',
    '3/25/24',
    '25.03.2024',
    '25-Mar-24',
    'March 25, 2024',
    '2024-03-25T02:00:00+02:00',
    '3/25/2024 12:00 AM',
  ])('reads %s as days', async (text) => expect(await column([text, ''])).toEqual([day('2024-03-25'), null]));

  it('keeps the time of day', async () => {
    expect(await column(['1970-01-02 06:00', '1970-01-01 6:00:00 pm'])).toEqual([1.25, 0.75]);
  });

  it('does not guess the order of day and month', async () => {
    await expect(column(['01/02/2024'])).rejects.toThrow(/line 2.*`dateOrder: /);
    expect(await column(['01/02/2024'], { dateOrder: 'mdy' })).toEqual([day('2024-01-02')]);
    expect((await column(['01/02/2024', '13/02/2024']))[0]).toBe(day('2024-02-01'));
    await expect(column(['13/02/2024', '02/13/2024'])).rejects.toThrow(/with the day first/);
    await expect(column(['2024-02-28', '2024-02-29', '2024-02-30'])).rejects.toThrow(
      /"2024-02-30" is not a date/,
    );
  });
});

describe('columns', () => {
  const people = `,user_id,note,blank,age,size,y\n${count(30, (i) => `${i},${900 - 7 * i},said ${i} things,,${20 + i},${['none', 'big'][i % 2]},${i % 2}`).join('\n')}`;

  it('leaves out IDs, names and empty columns, and says so', async () => {
    const data = await readText(people, { target: 'y', keep: ['user_id'] });
    expect(Object.keys(cellsOf(data))).toEqual(['age', 'size']);
    expect(cellsOf(data).size[0]).toBe('none');
    expect(warningsOf(data)).toMatch(
      /"column1".*numbers the rows[^]*"user_id".*an ID[^]*"note".*a name[^]*"blank".*empty/,
    );
    expect(data.kept.user_id.slice(0, 2)).toEqual(['900', '893']);
  });

  it('keeps and drops what it is told to', async () => {
    const data = await readText(people, { numeric: ['user_id'], categorical: ['note'], drop: ['age'] });
    expect(Object.keys(cellsOf(data))).toEqual(['user_id', 'note', 'size']);
    expect(data.source.columns[4]).toMatchObject({ type: 'numeric', role: 'left-out' });
  });

  it('keeps a lone feature that counts up', async () => {
    expect(await column(count(30, String))).toHaveLength(30);
  });

  it('warns of repeated names, and of one word typed two ways', async () => {
    const data = await readText('a,a,__proto__,y\n1,2,Red,p\n3,4,red,q');
    expect(data.x.columns.map(({ name }) => name)).toEqual(['a', 'a_2', '__proto__']);
    expect(warningsOf(data)).toMatch(/share a name[^]*"Red" and "red"/);
  });
});

describe('the target', () => {
  it.each([
    [['b', 'a', 'b'], ['b', 'a', 'b'], 'classification'],
    [['7', '9', '8', '7'], [7, 9, 8, 7], 'classification'],
    [['007', '010'], ['007', '010'], 'classification'],
    [['TRUE', 'FALSE'], ['TRUE', 'FALSE'], 'classification'],
    [['1.2', '1.7'], [1.2, 1.7], 'regression'],
    [count(60, (i) => i % 30), count(60, (i) => i % 30), 'regression'],
  ])('gives back %j', async (cells, labels, task) => {
    const data = await readText(table(cells), { target: 'X' });
    expect([Array.from(data.y), data.source.task, data.target]).toEqual([labels, task, 'x']);
  });

  it('drops and counts the rows that lack it', async () => {
    const data = await readText('id,x,y\n01,1,a\n02,2,\n03,3,NA\n04,4,b', { keep: ['id'] });
    expect([cellsOf(data), data.y, data.kept]).toEqual([{ x: [1, 4] }, ['a', 'b'], { id: ['01', '04'] }]);
    expect(warningsOf(data)).toMatch(/2 rows with no "y" \(the first is line 3\)/);
  });
});

describe('a later table', () => {
  const training = () =>
    readText(
      'id;Top Speed;code;when;y\n7;1,5;A;13/01/2024;yes\n8;2;7;14/01/2024;no\n9;3;B;;no\n5;3;C;;no\n4;3;C;;no',
    );

  it('matches columns by name, with the training types and conventions', async () => {
    const data = await readText('when;extra;code;top_speed\n01/02/2024;z;7;1,234', {
      like: await training(),
    });
    expect(Object.entries(cellsOf(data))).toEqual([
      ['Top Speed', [1.234]],
      ['code', ['7']],
      ['when', [day('2024-02-01')]],
    ]);
    expect([data.y, data.source.warnings]).toEqual([undefined, []]);
  });

  it('matches by place with no header, with or without the target', async () => {
    const like = await training();
    for (const row of ['1,4.5,A,,no', '1,4.5,A,,', '1,4.5,A,2024-01-01', '1,4.5,A,', '4.5,A,2024-01-01']) {
      const data = await readText(row, { like });
      expect(cellsOf(data)).toMatchObject({ 'Top Speed': [4.5], code: ['A'] });
      expect(warningsOf(data)).toMatch(/matched by their order/);
    }
    await expect(readText('1,2', { like })).rejects.toThrow(/2 columns and no names to match/);
  });

  it('refuses an absent column, a bad cell and another format', async () => {
    const like = await training();
    await expect(readText('code,when\nA,', { like })).rejects.toThrow(/lacks "Top Speed"/);
    await expect(readText('Top Speed,code,when\nfast,A,', { like })).rejects.toThrow(
      /"fast" is not a number/,
    );
    await expect(readText('1 1:2', { like })).rejects.toThrow(/training data was a table/);
  });

  it('keeps every row, and the text of an ID, for prediction', async () => {
    const text = 'id,Top Speed,code,when,y\n007,1,A,,\n1e3,,B,,no';
    const data = await readText(text, { like: await training(), target: false, keep: ['id'] });
    expect([data.x.rows, data.y, data.kept]).toEqual([2, undefined, { id: ['007', '1e3'] }]);
  });

  it('spells labels and categories as the training data did, and says so', async () => {
    const like = await training();
    const text = 'Top Speed,code,when,y\n1,a,,yes.\n2,B,,no.';
    const data = await readText(text, { like });
    expect([data.y, cellsOf(data).code]).toEqual([
      ['yes', 'no'],
      ['A', 'B'],
    ]);
    expect(warningsOf(data)).toMatch(/end in a dot.*`labelSuffix: '.'`[^]*"a" is read as "A"/);
    expect(warningsOf(await readText(text, { like, labelSuffix: '.' }))).not.toMatch(/dot/);
    expect(warningsOf(await readText(text.replace('yes.', 'maybe'), { like }))).toMatch(
      /1 label that the training data lacks/,
    );
  });

  it('reads one feature alone, commas and all', async () => {
    expect(
      cellsOf(await readText('x\n1,5\n2,5', { like: { columns: [{ name: 'x', type: 'numeric' }] } })),
    ).toEqual({ x: [1.5, 2.5] });
  });
});

it('takes an accent in its letter and one after it as the same category', async () => {
  const { x } = await readText('town,y\nOrle\u0301ans,a\nOrl\u00e9ans,b\nMetz,a\n', { target: 'y' });
  expect([x.columns[0].levels, [...x.columns[0].codes]]).toEqual([
    ['Orle\u0301ans', 'Metz'],
    [0, 0, 1],
  ]);
});
