/**
 * The pages that people see, in Chromium and in Firefox: the playground, the manual's form and a report.
 * Puppeteer drives them, as Playwright needs commands that a released Firefox lacks.
 */
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import puppeteer from 'puppeteer-core';
import { block, circles, plotHistogram, save, saveFigure, train } from 'svmlab';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { browsers, photograph } from './support/browser.js';
import { isolation, serveFolder, viteBuild, writePage } from './support/bundlers.js';
import { commandsOf, writeExampleData } from './support/examples.js';
import { createFolder, removeFolder, root } from './support/packed.js';
import { describeWith } from './support/resources.js';

const folder = createFolder();
const PHONE = { width: 360, height: 740 };
const SLOWLY = { timeout: 60_000 };
let serving;

async function buildSite() {
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'), 'junction');
  cpSync(join(root, 'examples/playground'), join(folder, 'playground'), { recursive: true });
  cpSync(join(root, 'test/pages/solvers.js'), join(folder, 'solvers.js'));
  const [, form] = /^```ts\n([^]*?)^```/m.exec(readFileSync(join(root, 'docs/browser.md'), 'utf8'));
  writeFileSync(join(folder, 'form.js'), form);
  writeFileSync(join(folder, 'text-form.js'), form.replace('birds.svm', 'router.svm'));
  const pages = ['form', 'text-form', 'solvers'];
  await Promise.all(pages.map((page) => writePage(folder, page)));
  const site = await viteBuild(folder, [...pages, 'playground/index']);
  const messages = {
    x: [{ message: 'I want a refund' }, { message: 'A parcel is late' }],
    y: ['billing', 'delivery'],
  };
  await save(await train(messages, { text: ['message'] }), join(site, 'router.svm'));

  writeExampleData(site);
  const [, ...command] = commandsOf('docs/browser.md').split(' ');
  execFileSync(process.execPath, [join(root, 'packages/svmlab/bin.js'), ...command], {
    cwd: site,
    stdio: 'pipe',
  });
  const text = `Warnings  ${'A long warning, with many words. '.repeat(9)}${'x'.repeat(200)}\nclass  rows  recall`;
  await saveFigure(plotHistogram(circles(), 'x0'), join(site, 'report.html'), { title: 'A report', text });
  return serveFolder(site, isolation);
}

afterAll(async () => {
  await (await serving)?.close();
  removeFolder(folder);
});

const textOf = (page, selector) => page.$eval(selector, (element) => element.textContent);

for (const [name, options] of Object.entries(browsers))
  describeWith(name, !!options.executablePath, `in ${name}`, () => {
    let browser, url;
    beforeAll(async () => {
      ({ url } = await (serving ??= buildSite()));
      browser = await puppeteer.launch({ ...options, timeout: 120_000 });
    }, 240_000);
    afterAll(() => browser?.close());

    async function open(file, viewport) {
      const page = await browser.newPage();
      onTestFinished(() => page.close());
      page.setDefaultTimeout(SLOWLY.timeout);
      if (viewport) await page.setViewport(viewport);
      await page.goto(`${url}/${file}.html`);
      return page;
    }

    it("workers reach Node's optimum", async () => {
      const { x, y } = circles({ rows: 3000, noise: 0.2 });
      const data = { x: Array.from(y, (_, i) => [x.values[2 * i], x.values[2 * i + 1]]), y: Array.from(y) };
      const page = await open('solvers');
      const report = JSON.parse(
        await page.evaluate(
          `app.block().fit(${JSON.stringify(data)}).then(({ report }) => JSON.stringify(report))`,
        ),
      );
      expect(report).toMatchObject({ engine: 'wasm', stop: 'converged' });
      expect(report.objective / (await block().fit(data)).report.objective).toBeCloseTo(1, 3);
    });

    it("the manual's form asks for the model's columns, and predicts", async () => {
      const page = await open('form');
      for (const [island, length, species] of [
        ['south', '50', 'tern'],
        ['north', '38', 'auk'],
      ]) {
        await page.locator('select[name=island]').fill(island);
        await page.locator('input[name=length]').fill(length);
        await expect.poll(() => textOf(page, 'output'), SLOWLY).toBe(species);
      }
    });

    it("the manual's form takes a text", async () => {
      const page = await open('text-form');
      await page.locator('input[name=message]').fill('My parcel has not come');
      await expect.poll(() => textOf(page, 'output'), SLOWLY).toBe('delivery');
    });

    it('a report fits a phone, and its warnings stay in their box', async () => {
      const page = await open('report', PHONE);
      await page.waitForSelector('.barlayer .point');
      const overflows = () =>
        page.evaluate(() => [
          ...['html', 'pre']
            .map((tag) => document.querySelector(tag))
            .map((box) => box.scrollWidth > box.clientWidth),
          document.querySelector('.main-svg').getBoundingClientRect().right > innerWidth,
        ]);
      await expect.poll(overflows, SLOWLY).toEqual([false, false, false]);
      await photograph(page, `report-${name}`);
    });

    it("the playground says when it fits, and draws its controls' values after Back", async () => {
      const page = await open('playground/index');
      const settled = () => page.waitForSelector('canvas[aria-busy=false]');
      const state = () =>
        page.evaluate(() => {
          const { kernel, C, shownC } = document.querySelector('form').elements;
          const vectors = /(\d+) support/.exec(document.querySelector('[role=status]').textContent)[1];
          return { kernel: kernel.value, C: C.value, shownC: shownC.value, vectors };
        });
      await settled();
      const first = await state();
      const busy = await page.evaluate(() => {
        const { kernel, C } = document.querySelector('form').elements;
        kernel.value = 'linear';
        C.value = -1;
        C.dispatchEvent(new Event('input', { bubbles: true }));
        return getComputedStyle(document.querySelector('progress')).visibility;
      });
      expect(busy).toBe('visible');
      await settled();
      expect((await state()).vectors).not.toBe(first.vectors);
      await page.goto(`${url}/form.html`);
      // Firefox reports no load of a page that it has kept, so there is none to wait for.
      await page.evaluate(() => void setTimeout(() => history.back()));
      await expect.poll(() => page.evaluate(() => location.pathname), SLOWLY).toMatch(/playground/);
      await settled();
      const restored = await state();
      await page.$eval('select', (select) => select.dispatchEvent(new Event('input', { bubbles: true })));
      await settled();
      expect(await state()).toEqual(restored);
      await photograph(page, `playground-${name}`);
    });

    it('a finger that lands near a point of the playground takes it', async () => {
      const page = await open('playground/index', { ...PHONE, hasTouch: name === 'chromium' });
      await page.click('[name=clear]');
      await page.evaluate(() => scrollTo(0, 0));
      await page.touchscreen.tap(80, 80);
      await page.$eval('[name=label][value="1"]', (radio) => radio.click());
      await page.touchscreen.tap(250, 250);
      await page.touchscreen.tap(95, 90);
      await page.waitForSelector('canvas[aria-busy=false]');
      expect(await textOf(page, '[role=status]')).toMatch(/^2 points/);
    });
  });
