import { tableFromArrays } from 'apache-arrow';
import * as aq from 'arquero';
import { describe, expect, it } from 'vitest';
import { bundlesOf } from '../dist/bundles.js';

const textOf = async (value) => (await bundlesOf(value))[0]['text/plain'];
const cellsOf = async (value) => (await textOf(value)).split('\n').map((line) => line.trim().split(/ {2,}/));

describe('a table', () => {
  const columns = { price: [1234567.89, 1 / 3, null], day: [0, 1, 2].map((day) => new Date(864e5 * day)) };
  const table = aq.table(columns);

  it.each([
    ['row objects', table.objects()],
    ['Arquero', table],
    ['Arrow', tableFromArrays(columns)],
  ])('of %s has exact numbers, or marks them', async (_, value) => {
    expect((await cellsOf(value)).slice(0, 4)).toEqual([
      ['price', 'day'],
      ['1234567.89', '1970-01-01'],
      ['≈0.333333', '1970-01-02'],
      ['–', '1970-01-03'],
    ]);
  });

  it("of Arquero's is filtered and in order", async () => {
    const some = aq
      .table({ n: [1, 2, 3] })
      .filter((d) => d.n > 1)
      .orderby(aq.desc('n'));
    expect(await cellsOf(some)).toEqual([['n'], ['3'], ['2']]);
    expect(await textOf(some.filter(() => false))).toBe('0 rows × 1 column');
  });

  it.each([
    ['one-vs-one', ['b against a', 'c against a', 'c against b']],
    ['one-vs-rest', ['a', 'b', 'c']],
  ])('of %s scores is headed by their classes', async (kind, names) => {
    const scores = { rows: 1, columns: 3, values: [1, 2, 3], head: { kind, classes: ['a', 'b', 'c'] } };
    expect((await cellsOf(scores))[1]).toEqual(['row', ...names]);
  });
});

it('takes no other object with data for a figure', async () => {
  expect(await textOf({ data: [{ x: 1, type: 'cat' }] })).toBe("{ data: [ { x: 1, type: 'cat' } ] }");
});

it('says when a figure has no still picture', async () => {
  const [bundle] = await bundlesOf({ data: [{ type: 'scatter3d', x: [1], y: [1], z: [1] }] });
  expect(Object.keys(bundle)).toEqual(['application/vnd.plotly.v1+json', 'text/plain']);
  expect(bundle['text/plain']).toMatch(/no still picture/);
});
