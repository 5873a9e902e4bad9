import { createRandom } from '@svmlab/core';
import { fromRows } from '@svmlab/data-io';
import {
  plotBars,
  plotConfusion,
  plotHistogram,
  plotLines,
  plotPairs,
  plotScatter,
  plotTimeSeries,
} from '@svmlab/viz';
import * as aq from 'arquero';
import { describe, expect, it } from 'vitest';

const random = createRandom(1);
const rows = Array.from({ length: 90 }, (_, i) => ({
  day: new Date(864e5 * ((7 * i) % 15)),
  mass: i === 4 ? null : (i % 9) / 10,
  beak: random.normal(),
  site: i % 10 === 0 ? null : ['north', 'south'][i % 2],
  kind: ['tern', 'auk', 'gull'][i % 3],
}));
const total = (values) => values.reduce((a, b) => a + b, 0);
const notes = (figure) => figure.layout.title.text.replaceAll('<br>', ' ');

describe.each([
  ['row objects', rows, { by: 'kind' }],
  ['a table of Arquero', aq.from(rows), { by: 'kind' }],
  ['a data set', await fromRows(rows, { target: 'kind' }), {}],
])('the plots of %s', (_, data, options) => {
  it('count every value in its own bin, by class', () => {
    const figure = plotHistogram(data, 'mass', { ...options, bins: 8 });
    expect(figure.data.map(({ name }) => name)).toEqual(['auk', 'gull', 'tern']);
    expect(figure.data.map(({ y }) => y.join(' '))).toEqual([
      '0 10 0 0 9 0 0 10 0',
      '0 0 10 0 0 10 0 0 10',
      '10 0 0 10 0 0 10 0 0',
    ]);
    expect(notes(figure)).toContain('missing value: 1 row');
  });

  it('count categories with the missing ones, or average a column', () => {
    const { data: traces, layout } = plotBars(data, 'site', options);
    expect(layout.yaxis.ticktext).toEqual(['north', 'south', '(missing)']);
    expect(traces.map(({ x }) => x)).toEqual(Array(3).fill([12, 15, 3]));
    expect(plotBars(data, 'kind', { value: 'mass' }).data[0].x[2]).toBeCloseTo(0.3, 12);
  });

  it('place each row, and name it', () => {
    const [auks] = plotScatter(data, 'beak', 'mass', options).data;
    expect(auks.customdata).toHaveLength(29);
    expect(auks.customdata.map((i) => [rows[i].beak, rows[i].mass])).toEqual(
      auks.x.map((x, k) => [x, auks.y[k]]),
    );
  });

  it('pair the columns of numbers and dates', () => {
    const types = plotPairs(data, options)
      .data.filter(({ name }) => name === 'auk')
      .map(({ type }) => type);
    expect(types).toEqual(['bar', 'scatter', 'bar', 'scatter', 'scatter', 'bar']);
  });

  it('put times in order, and average the rows of each', () => {
    const [line] = plotTimeSeries(data, 'day', 'beak', { by: false }).data;
    expect(line.x.slice(0, 2)).toEqual(['1970-01-01', '1970-01-02']);
    expect(line.y[0]).toBeCloseTo(total(rows.filter((_, i) => i % 15 === 0).map(({ beak }) => beak)) / 6, 12);
  });
});

it('colours a quantity by its quarters, and keeps a rare class in a sample', () => {
  const many = Array.from({ length: 9001 }, (_, i) => ({
    a: i,
    b: i % 7,
    kind: i === 77 ? 'rare' : 'usual',
  }));
  expect(plotScatter(many, 'a', 'b', { by: 'kind' }).data.map(({ x }) => x.length)).toEqual([1, 2000]);
  expect(plotHistogram(many, 'b', { by: 'a' }).data.map(({ name, y }) => [name, total(y)])).toEqual([
    ['0 to 2,250', 2250],
    ['2,250 to 4,500', 2250],
    ['4,500 to 6,750', 2250],
    ['6,750 to 9,000', 2251],
  ]);
});

it.each([[[5]], [[0.5, 0.5]], [[-1e300, 1e300]], [[1e-300, 2e-300]], [[1e15, 1e15 + 1]]])(
  'bins %j',
  (values) => {
    const [{ x, y }] = plotHistogram(
      values.map((a) => ({ a })),
      'a',
    ).data;
    expect([total(y), x.every(Number.isFinite), x.length < 20]).toEqual([values.length, true, true]);
  },
);

it.each([
  [() => plotHistogram(rows, 'mas'), /no column "mas". Choose from "day", "mass"/],
  [() => plotScatter(rows, 'kind', 'mass'), /row 0 of "kind" is "tern".*plotBars/],
  [() => plotBars(Promise.resolve(rows), 'site'), /forget to await/],
  [() => plotPairs([]), /no rows/],
])('says what is wrong (%#)', (plot, message) => expect(plot).toThrow(message));

describe('long names that differ in the middle', () => {
  const pad = 'measured at the northern station ';
  const names = ['a1', 'b1', 'a2', 'b2'].map(([u, v]) => `${pad}${u} ${pad}${v} ${pad}`);

  it('stay distinct on an axis, and are whole on hover', () => {
    const { data, layout } = plotConfusion({ classes: names, confusion: names.map(() => [1, 1, 1, 1]) });
    expect(new Set(layout.xaxis.ticktext).size).toBe(4);
    expect(layout.xaxis.ticktext.every(({ length }) => length < 40)).toBe(true);
    expect(data[0].text[0][1]).toBe(`${names[0]} taken for ${names[1]}`);
  });

  it('stay distinct in a legend, and are whole on hover', () => {
    const { data } = plotLines(names.map((name) => ({ name, y: [1] })));
    expect(new Set(data.map(({ name }) => name)).size).toBe(4);
    data.forEach(({ name, hovertemplate }, k) => {
      expect(name.length).toBeLessThan(48);
      expect(hovertemplate).toContain(names[k]);
    });
  });
});
