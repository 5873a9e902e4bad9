/** The router's page, with the model that `npm run router` trains. */
import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { load, save, train } from 'svmlab';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { workspace } from '../packages/svmlab/test/support.js';
import { describeWithChromium, launchChromium, photograph } from './support/browser.js';
import { serveFolder, viteBuild, viteDev } from './support/bundlers.js';
import { root } from './support/packed.js';

describeWithChromium('the router’s page', () => {
  const { path, run } = workspace();
  const site = path('examples/router');
  const file = join(site, 'router.svm');
  let browser;
  beforeAll(async () => {
    for (const part of ['examples/router', 'notebooks/data'])
      cpSync(join(root, part), path(part), { recursive: true });
    symlinkSync(join(root, 'node_modules'), path('node_modules'), 'junction');
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  async function open(server) {
    onTestFinished(() => server.close());
    const page = await browser.newPage({ viewport: { width: 700, height: 480 } });
    await page.goto(`${server.url}/index.html`);
    const status = page.getByRole('status');
    await status.filter({ hasNotText: 'Loading' }).waitFor({ state: 'attached' });
    const ask = async (text) => (await page.getByRole('textbox').fill(text), status.textContent());
    return { page, status, ask };
  }

  it('answers as the model does in Node, with no engine and no request', async () => {
    const { router } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).scripts;
    const [, command] = /&& svmlab (train .*) && vite examples\/router$/.exec(router);
    expect(await run(command)).toMatchObject({ code: 0, stderr: '' });
    const built = await viteBuild(site, ['index']);
    const scripts = readdirSync(join(built, 'assets')).filter((name) => name.endsWith('.js'));
    expect(
      scripts.map((name) => /WebAssembly|Worker/.test(readFileSync(join(built, 'assets', name), 'utf8'))),
    ).toEqual([false]);

    const { page, ask } = await open(await serveFolder(built, {}));
    await page.context().setOffline(true);
    expect(await ask('Where has my parcel got to?')).toBe('Send to: delivery');
    expect(await ask('I want a pizza')).toBe('None of these: ask a person');
    expect(await page.getByRole('listitem').count()).toBe(0);
    const message = 'The parcel is late, so I want a refund';
    const [{ prediction, top, set }] = (await load(file)).answers([{ message }], { top: 3 });
    expect(await ask(message)).toBe(`Send to: ${prediction}`);
    expect(await page.getByRole('listitem').allTextContents()).toEqual(
      top.map(({ label, probability }) => `${label}${Math.round(100 * probability)}%`),
    );
    expect(await page.locator('#set').textContent()).toContain(set.join(', '));
    await photograph(page, 'router');
    expect(await ask('')).toBe('');
  });

  it('runs another model under Vite’s server, with its classes as text', async () => {
    const classes = ['<img src=x onerror=a()>', '配達'];
    const rows = Array.from({ length: 40 }, (_, i) => ({
      body: `this is the ${['red', 'blue'][i % 2]} note number ${i}`,
      to: classes[i % 2],
    }));
    await save(await train(rows, { target: 'to' }), file);
    const { page, ask } = await open(await viteDev(site, {}));
    expect(await ask('a red note')).toBe(`Send to: ${classes[0]}`);
    expect(await page.locator('bdi').allTextContents()).toEqual(classes);
    expect(await page.locator('img').count()).toBe(0);
  });

  it('says how to make a model that is not there', async () => {
    rmSync(file, { force: true });
    const { status } = await open(await viteDev(site, {}));
    expect(await status.textContent()).toMatch(/cannot be used.*npm run router/);
  });
});
