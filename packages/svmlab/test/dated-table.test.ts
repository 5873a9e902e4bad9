/** Tables as they are published: with the time in several columns, and a total beside its parts. */
import { createRandom } from '@svmlab/core';
import { crossValidate, evaluate, fromRows, makeFolds, split, toRows, train } from 'svmlab';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { times } from '../../../test/support/samples.js';
import { commandLine } from './in-process.js';
import { workspace } from './support.js';

const { normal, below, shuffle } = createRandom(1);
const monthName = (date) => date.toLocaleString('en', { month: 'short', timeZone: 'UTC' });

describe('a time in several columns', () => {
  const rowsOf = (days, cells) =>
    times(120, (i) => {
      const date = new Date(Date.UTC(2020, 0, 1, 24 * days * i));
      const [y, m, d, h] = date.toJSON().split(/\D/).map(Number);
      return { ...cells({ y, m, d, h, date, i }), heat: normal(), when: i + 0.5 };
    });
  const timeOf = async (rows) => (await crossValidate(rows, { target: 'when' })).division.time;
  const whole = ({ y, m, d }) => ({ day: d, month: m, year: y });

  it.each([
    ['year/month/day/hour', 0.25, ({ y, m, d, h }) => ({ year: y, month: m, day: d, hour: h })],
    ['year/month/day', 9, whole],
    ['year/month', 31, ({ y, m }) => ({ year: y, month: m })],
    ['yr/mnth', 5, ({ y, m }) => ({ yr: y - 2020, mnth: m })],
    ['Month/Day', 1, ({ m, d }) => ({ Month: m, Day: d })],
    ['Year/Quarter', 20, ({ y, m }) => ({ Year: y, Quarter: Math.ceil(m / 3) })],
    ['saleYear/saleWeek', 7, ({ i }) => ({ saleYear: 2020 + Math.floor(i / 52), saleWeek: i % 52 })],
    [
      'in_year/in_month/in_day_of_month',
      9,
      ({ y, d, date }) => ({ in_year: y, in_month: monthName(date), in_day_of_month: d }),
    ],
    ['year/day_of_year', 1, ({ y, i }) => ({ year: y, day_of_year: i + 1, day_of_week: i % 7 })],
  ])('%s orders the folds', async (name, days, cells) => {
    const rows = rowsOf(days, cells).toReversed();
    expect(await timeOf(rows)).toBe(name);
    const data = await fromRows(rows, { target: 'when' });
    for (const fold of makeFolds(data)) {
      const [past, future] = [fold.train, fold.test].map((side) => Array.from(side, (i) => data.y[i]));
      expect(Math.max(...past)).toBeLessThan(Math.min(...future));
    }
  });

  it('holds out the last rows, even of a shuffled file', async () => {
    const [past, future] = split(shuffle(rowsOf(9, whole)), { target: 'when' });
    expect(Math.max(...past.y)).toBeLessThan(Math.min(...future.y));
  });

  it.each([
    ['a birth', ({ y, m, d }) => ({ birth_year: y, birth_month: m, birth_day: d })],
    ['facts in no order', () => ({ year: 1990 + below(20), month: 1 + below(12) })],
    ['months that go round with no year', ({ m, d }) => ({ month: m, day: d })],
    ['parts of different things', ({ y, m }) => ({ built_year: y, sale_month: m })],
    ['amounts', ({ i }) => ({ month: 30 * i + normal(), day: i + normal() })],
  ])('is not made of %s', async (_, cells) => {
    expect(await timeOf(rowsOf(9, cells))).toBeUndefined();
  });
});

describe('a target that is arithmetic on other columns', () => {
  async function leaks(target) {
    const rows = times(150, (i) => {
      const [a, b, c] = times(3, () => 5 + below(400));
      const row = { a, b, c, copy: 2 * c, flag: i % 2, heat: i % 50 ? normal() : null };
      return { ...row, y: target(row) };
    });
    const { report } = await train(rows, { target: 'y', task: 'svr' });
    return report.warnings.flatMap((text) => /^(.*) gives the target away.*`drop`/.exec(text)?.[1] ?? []);
  }

  it.each([
    ['"a" + "b"', ({ a, b }) => a + b],
    ['"b" + "c" − "a"', ({ a, b, c }) => b + c - a + normal() / 10],
    ['"a" × "b"', ({ a, b }) => 1.2 * a * b],
    ['"a" ÷ "b"', ({ a, b }) => a / b],
  ])('is warned of: %s', async (formula, target) => expect(await leaks(target)).toEqual([formula]));

  it('is told from one that they only predict well', async () => {
    expect(await leaks(({ a, b }) => a + b + 10 * normal())).toEqual([]);
    expect(await leaks(({ a, b }) => 0.8 * a + 1.3 * b)).toEqual([]);
  });
});

it('takes the same target for the parts that split made of row objects, and no other', async () => {
  const target = 'kind';
  const rows = times(40, (i) => ({ size: (i % 2) + normal() / 9, kind: i % 2 ? 'big' : 'small' }));
  const [seen, unseen] = split(rows, { target });
  const model = await train(split(seen, { target })[0], { target });
  expect((await evaluate(model, unseen, { target })).accuracy).toBe(1);
  expect(toRows(unseen)).toHaveLength(10);
  await expect(train(seen, { target: 'size' })).rejects.toThrow(/names a key of row objects/);
});

describe('the command line', () => {
  const { folder, write } = workspace();
  const { run } = commandLine(folder);
  const line = (i) =>
    `2024-02-${String(i + 1).padStart(2, '0')},${i % 4}.25,${i % 3 ? 'dry' : 'wet'},${i % 5}.5`;
  write('days.csv', ['date,heat,sky,sold', ...times(28, line)].join('\n'));

  it("shows each cell beside its part in a row's prediction", async () => {
    await run('train days.csv -o days.svm');
    const { stdout } = await run('explain days.svm days.csv --row 4');
    expect(stdout).toMatch(/feature +value +contribution/);
    for (const cell of [/heat +3\.25 /, /sky +wet /]) expect(stdout).toMatch(cell);
  });

  it('leaves the curves of a page to its figure', async () => {
    await run('train days.csv -o days.svm');
    const { stdout } = await run('explain days.svm days.csv --dependence --report curves.html');
    const [text] = /<pre>[^]*?<\/pre>/.exec(readFileSync(join(folder, 'curves.html'), 'utf8'));
    expect([stdout, text].map((each) => /Dependence[^]*3\.25/.test(each))).toEqual([true, false]);
  });

  it('predicts a long file in parts, as one table, and names a refused row by its place in the file', async () => {
    write('few.csv', 'a,y\n1,0.5\n2,1.7\n3,2.4\n4,3.5\n');
    await run('train few.csv --kernel chi2 --scale none --extrapolate -o few.svm');
    const rows = times(70_000, (i) => `r${i},${1 + (i % 3)}`);
    const predict = (last) =>
      run(
        'predict few.svm',
        write('long.csv', ['prediction,a', ...rows, last].join('\n')),
        '--keep prediction',
      );
    const { stdout, stderr } = await predict('last,2');
    const [header, ...cells] = stdout
      .trimEnd()
      .split('\n')
      .map((each) => each.split(','));
    expect([header, stderr.match(/warning/g).length]).toEqual([['kept_prediction', 'prediction'], 1]);
    expect(cells.map(([key]) => key).join()).toBe([...times(70_000, (i) => `r${i}`), 'last'].join());
    expect(cells.every(([, value], i) => Math.abs(value - cells[i % 3][1]) < 1e-3)).toBe(true);
    expect((await predict('last,-1')).stderr).toMatch(/Row 70,?001, /);
  });

  it('says why a one-class model does not use a date', async () => {
    expect((await run('train days.csv --task one-class')).stdout).toMatch(/date: not used.*no target/);
  });
});
