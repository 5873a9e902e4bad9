import { pathToFileURL } from 'node:url';
import { fromRows, train, tune } from 'svmlab';
import { describe, expect, it } from 'vitest';
import { reportFigures } from '../packages/svmlab/dist/cli/report-figures.js';
import { openReport } from '../packages/svmlab/dist/cli/report.js';
import { birds, toCsv, without, workspace } from '../packages/svmlab/test/support.js';
import { describeWithChromium, launchChromium } from './support/browser.js';

const { path, write, run } = workspace();

describe('a report', () => {
  async function contents(findings) {
    const { figures, notes } = await reportFigures({ ...findings, flags: {} });
    return { titles: figures.map(({ layout }) => /<span[^>]*>([^<]*)/.exec(layout.title.text)[1]), notes };
  }

  it('of a regression’s search has its heat map and residuals', async () => {
    const [data, test] = await Promise.all(
      [20, 40].map((rows) => fromRows(without(birds(rows), 'id'), { target: 'price' })),
    );
    const tuning = await tune(data, { grid: { C: [1, 4], gamma: [0.1, 1] }, folds: 2 });
    expect(await contents({ tuning, model: tuning.model, data, test })).toEqual({
      titles: [
        'Cross-validated rmse',
        'Residuals, on the test rows',
        'Feature importance, on 40 test rows',
        'Partial dependence, on the test rows',
      ],
      notes: [],
    });
  });

  it('says which figures are of training rows, and which it could not draw', async () => {
    const data = await fromRows(without(birds(30), 'id', 'price', 'beak'), { target: 'species' });
    expect(await contents({ model: await train(data, { kernel: 'linear' }), data })).toEqual({
      titles: [
        ...['Confusion matrix', 'ROC curve', 'Precision and recall'].map(
          (title) => `${title}, on the training rows`,
        ),
        'Weights of the linear model',
        'Partial dependence, on the training rows',
      ],
      notes: [expect.stringMatching(/flatter/), expect.stringMatching(/^Left out: .*two numeric features/)],
    });
  });

  it('has the words of a text, and the oddest rows of a one-class model', async () => {
    const rows = birds(40).map(({ species, mass }) => ({
      note: `we saw a ${species} of ${mass} grams today`,
      species,
    }));
    const text = await fromRows(rows, { target: 'species' });
    const { titles, notes } = await contents({ model: await train(text), data: text, test: text });
    expect([titles.slice(3), notes]).toEqual([['The strongest words'], []]);
    const data = await fromRows(without(birds(40), 'id'), { target: false });
    const odd = await contents({ model: await train(data, { task: 'one-class' }), data });
    expect(odd.titles).toContain('The most anomalous training rows, numbered from 1 among those');
  });

  it('mentions the curves of very many classes, and the figures of a stream', async () => {
    const x = Array.from({ length: 36 }, (_, i) => [i % 9, i / 99]);
    const data = await fromRows(
      x.map(([a, b]) => ({ a, b, kind: `k${a}` })),
      { target: 'kind' },
    );
    const model = await train(data, { solver: 'dual-cd' });
    expect((await contents({ model, data })).notes.join()).toMatch(/Left out: the ROC.*more than 8 classes/);
    expect((await contents({ model })).notes.join()).toMatch(/Left out: the figures that need rows/);
  });

  it.each([
    [{ report: 'scores.pdf' }, /ends in \.html/],
    [{ report: path('nowhere/a.html') }, /folder is not there.*Give --report/],
    [{ report: 'a.html', output: './a.html' }, /same file/],
  ])('refuses a file that will not do (%#)', (flags, message) => {
    expect(() => openReport('train', 'data.csv', flags, [])).toThrow(message);
  });
});

describeWithChromium('a saved report', () => {
  const labels = ['</script><!--<b>$a$', '<img src=x> %{y} &lt;'];
  const column = '<a href=//x.org>m</a>';

  it(
    'is interactive offline, a picture without scripts, and keeps names as text',
    { timeout: 180_000 },
    async () => {
      const rows = birds(60).map(({ beak, mass, species }) => ({
        beak,
        [column]: mass,
        kind: labels[Number(species === 'tern')],
      }));
      write('birds.csv', toCsv(rows));
      const { code, stdout } = await run(
        'train birds.csv --target kind --holdout 0.3 --calibrate platt --report birds.html',
      );
      expect([code, stdout]).toEqual([0, expect.stringMatching(/Report +birds.html/)]);

      const browser = await launchChromium();
      try {
        const address = pathToFileURL(path('birds.html')).href;
        const page = await browser.newPage({ offline: true });
        const troubles = [];
        page.on(
          'request',
          (request) => /^(file|data|blob):/.test(request.url()) || troubles.push(request.url()),
        );
        page.on('pageerror', (error) => troubles.push(error.message));
        page.on('console', (message) => message.type() === 'error' && troubles.push(message.text()));
        page.setDefaultTimeout(90_000);
        await page.goto(address);
        await page.locator('figure:last-of-type .scatterlayer .point').first().waitFor({ state: 'attached' });

        expect(await page.locator('.gtitle > tspan:first-child').allTextContents()).toEqual([
          'Confusion matrix, on the test rows',
          'ROC curve, on the test rows',
          'Precision and recall, on the test rows',
          'Reliability, on the test rows',
          'Decision boundary',
          'Feature importance, on 18 test rows',
          'Partial dependence, on the test rows',
        ]);
        expect(await page.locator('pre').textContent()).toContain(
          stdout.split('\n').find((line) => line.includes(labels[0])),
        );
        expect(await page.locator('.legendtext, .ytitle').allTextContents()).toEqual(
          expect.arrayContaining([...labels, column]),
        );
        expect(await page.locator('a[*|href], b, img, [data-title*="Share" i]').count()).toBe(0);

        const cells = page.locator('.nsewdrag').first();
        await cells.hover({ position: { x: 30, y: 30 }, force: true });
        expect(await page.locator('.hovertext').textContent()).toContain(
          `of ${labels[0]} taken for ${labels[0]}`,
        );
        expect(troubles).toEqual([]);

        const still = await browser.newPage({ offline: true, javaScriptEnabled: false });
        await still.goto(address);
        const widths = await still
          .locator('figure img')
          .evaluateAll((all) => all.map((picture) => picture.naturalWidth > 300));
        expect(widths).toEqual(Array(7).fill(true));
      } finally {
        await browser.close();
      }
    },
  );
});
