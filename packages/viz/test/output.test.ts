import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  plotConfusion,
  plotImportance,
  plotLines,
  plotResiduals,
  plotRoc,
  saveFigure,
  toSvg,
} from '@svmlab/viz';
import { JSDOM } from 'jsdom';
import { PNG } from 'pngjs';
import { afterAll, describe, expect, it } from 'vitest';

const parse = (svg) => new JSDOM(svg, { contentType: 'image/svg+xml' }).window.document;
const cloud = (count) => {
  const x = Array.from({ length: count }, (_, i) => i);
  return plotLines({ x, y: x.map((i) => (i * i) % 1009), style: 'points' });
};

describe('toSvg', { timeout: 60_000 }, () => {
  it.each(['<a href=//x>a</a><br>&amp;', '$5$ %{x} &#36; </text> data-a="'])(
    'keeps %s as text',
    async (words) => {
      const roc = { positive: 1, area: 1, falsePositiveRate: [0, 1], truePositiveRate: [1, 1] };
      for (const [figure, expected] of [
        [
          plotLines({ name: words, y: [1, 2] }, { title: `t ${words}`, axes: [`x ${words}`, 'y\u0001'] }),
          [words, `t ${words}`, `x ${words}`, 'y\ufffd'],
        ],
        [plotImportance({ prediction: 1, features: [{ name: words, contribution: 1 }] }), [words]],
        [plotRoc({ [words]: roc }), [`${words} (1.000)`]],
      ]) {
        const before = structuredClone(figure);
        const document = parse(await toSvg(figure));
        expect([...document.querySelectorAll('text')].map((text) => text.textContent)).toEqual(
          expect.arrayContaining(expected),
        );
        expect(document.querySelectorAll('a, script')).toHaveLength(0);
        expect(figure).toEqual(before);
      }
    },
  );

  it('keeps every point, tick and axis title in few bytes, and gives the same bytes again', async () => {
    const figure = cloud(200);
    const svg = await toSvg(figure);
    const document = parse(svg);
    const points = document.querySelector('polyline.point');
    expect(points.getAttribute('points').split(' ')).toHaveLength(200);
    expect(document.querySelector(points.getAttribute('marker-mid').slice(4, -1)).tagName).toBe('marker');
    expect([...document.querySelectorAll('.xtick')].map((tick) => tick.textContent)).toContain('100');
    expect(Number(document.querySelector('.xtitle').getAttribute('y'))).toBeLessThan(figure.layout.height);
    for (const [, id] of svg.matchAll(/url\('?#([^')]*)/g))
      expect(document.getElementById(id)).not.toBeNull();
    expect(svg.length).toBeLessThan(15_000);
    expect(await toSvg(cloud(200))).toBe(svg);
  });

  it.each([
    [[1e-3, 1e5], ['0.001', '1', '10,000', '100,000'], /^[\d.,]+$/],
    [[400, 12_000], ['500', '2,000', '10,000'], /^[\d,]+$/],
    [[1e-9, 1e-2], ['10−9', '10−3', '10−2'], /^10−\d$/],
    [[1e6, 3e7], ['2e+6', '1e+7'], /^\de\+\d$/],
  ])('writes a log axis over %j in one form', async (y, some, form) => {
    const ticks = parse(await toSvg(plotLines({ y }, { logY: true }))).querySelectorAll('.ytick text');
    const texts = [...ticks].map((tick) => tick.textContent.replaceAll('\u200b', ''));
    expect(texts).toEqual(expect.arrayContaining(some));
    expect(texts.filter((text) => !form.test(text))).toEqual([]);
  });

  it('draws residuals that are next to nothing, and says when plotly cannot draw a figure', async () => {
    const tested = { predictions: [0, 1e-310], pooled: { rmse: 0 } };
    expect(await toSvg(plotResiduals(tested, { x: [[0], [0]], y: [0, 0] }))).toMatch(/^<svg/);
    const { data, layout } = cloud(3);
    await expect(toSvg({ data, layout: { ...layout, xaxis: { range: [0, 1e-310] } } })).rejects.toMatchObject(
      {
        code: 'invalid-data',
      },
    );
  });

  it('paints a heat map’s cells where they belong', async () => {
    const figure = plotConfusion({
      classes: ['a', 'b'],
      confusion: [
        [0, 5],
        [0, 5],
      ],
    });
    const address = parse(await toSvg(figure))
      .querySelector('image')
      .getAttribute('xlink:href');
    const { width, height, data } = PNG.sync.read(Buffer.from(address.split(',')[1], 'base64'));
    const colourAt = (x, y) =>
      data
        .readUInt32BE(4 * (y * width + x))
        .toString(16)
        .padStart(8, '0');
    expect([colourAt(9, 9), colourAt(width - 9, height - 9)]).toEqual(['f7fbffff', '08306bff']);
  });
});

describe('saveFigure', { timeout: 60_000 }, () => {
  const folder = mkdtempSync(join(tmpdir(), 'svmlab-figures-'));
  afterAll(() => rmSync(folder, { recursive: true }));

  it('goes by the file’s ending, and leaves nothing else behind', async () => {
    await saveFigure(Promise.resolve(cloud(3)), join(folder, 'a.SVG'));
    await saveFigure([cloud(3), cloud(4)], join(folder, 'a.html'), { title: 'Two' });
    expect(readFileSync(join(folder, 'a.SVG'), 'utf8')).toMatch(/^<svg/);
    expect(readFileSync(join(folder, 'a.html'), 'utf8').match(/<h1>Two|<figure>/g)).toHaveLength(3);
    await expect(saveFigure(cloud(3), join(folder, 'a.png'))).rejects.toThrow(/ends in .svg or .html/);
    await expect(saveFigure([cloud(3), cloud(4)], join(folder, 'b.svg'))).rejects.toThrow(/one figure/);
    await expect(saveFigure(cloud(3), join(folder, 'no', 'a.svg'))).rejects.toMatchObject({
      code: 'invalid-file',
    });
    expect(readdirSync(folder).sort()).toEqual(['a.SVG', 'a.html']);
  });
});

describe('in a notebook', { timeout: 60_000 }, () => {
  it('a figure has three forms', async () => {
    const figure = plotLines({ y: [1, 2] }, { title: 'a < b &lt; $' });
    expect(await figure[Symbol.for('svmlab.bundle')]()).toEqual({
      'application/vnd.plotly.v1+json': figure,
      'image/svg+xml': expect.stringMatching(/^<svg/),
      'text/plain': 'Figure: a < b &lt; $',
    });
  });

  it('long lists are packed, as float32 only where that loses nothing visible', async () => {
    const y = Array.from({ length: 50 }, (_, i) => (i === 7 ? null : i / 4));
    const x = y.map((_, i) => 1e9 + i);
    const bundle = await plotLines({ x, y })[Symbol.for('svmlab.bundle')]();
    const [trace] = bundle['application/vnd.plotly.v1+json'].data;
    const unpack = ({ bdata }, Type) => [...new Type(Uint8Array.from(Buffer.from(bdata, 'base64')).buffer)];
    expect([trace.x.dtype, unpack(trace.x, Float64Array)]).toEqual(['f8', x]);
    expect([trace.y.dtype, unpack(trace.y, Float32Array)]).toEqual(['f4', y.map((value) => value ?? NaN)]);
  });
});
