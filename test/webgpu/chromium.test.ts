import { loadEngine } from '@svmlab/engine/workspaces';
import { fileURLToPath } from 'node:url';
import { build } from 'vite';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { workspaceConformance } from '../../packages/engine/test/conformance.js';
import { describeWithChromium, launchChromium } from '../support/browser.js';
import { isolation, serveFolder } from '../support/bundlers.js';
import { createFolder, removeFolder } from '../support/packed.js';
import { stress } from '../support/stress.js';
import { deviceConformance } from './device-conformance.js';
import { exactFits, options } from './fits.js';

const swiftShader = [
  '--enable-unsafe-webgpu',
  '--use-webgpu-adapter=swiftshader',
  // Clearing workgroup memory in this way takes SwiftShader seconds to compile. Dawn then clears it with a loop.
  '--disable-dawn-features=use_vulkan_zero_initialize_workgroup_memory_extension',
];

describeWithChromium('WebGPU in Chromium', () => {
  let folder, server, browser, page;
  const inPage = (name, ...args) =>
    page.evaluate(([name, args]) => globalThis.app[name](...args), [name, args]);

  beforeAll(async () => {
    folder = createFolder();
    const root = fileURLToPath(new URL('.', import.meta.url));
    const onLog = (_, log) => expect.unreachable(`The bundler says: ${log.message}`);
    const rolldownOptions = { input: `${root}page.html`, onLog };
    await build({
      root,
      configFile: false,
      logLevel: 'error',
      build: { outDir: folder, minify: false, rolldownOptions },
    });
    [server, browser] = await Promise.all([serveFolder(folder, isolation), launchChromium(...swiftShader)]);
    page = await browser.newPage();
    await page.goto(`${server.url}/page.html`);
  });
  afterAll(async () => {
    await Promise.all([browser?.close(), server?.close()]);
    removeFolder(folder);
  });

  async function open(kernel, sets, outputs) {
    // A function cannot be sent to the page, and would not run on the device.
    if (kernel.name === 'custom')
      return (await loadEngine()).open(kernel, sets, { abortFlag: new Int32Array(1) });
    const { id, cost } = await inPage('open', kernel, sets, outputs);
    const methods = ['product', 'advance', 'block', 'solveBlock', 'dispose'];
    return {
      cost,
      ...Object.fromEntries(
        methods.map((method) => [method, (...args) => inPage('call', id, method, ...args)]),
      ),
    };
  }

  // Chromium has the same Dawn and SwiftShader that pass these in Node.
  if (stress(false, true))
    describe('conformance', () => {
      // The CPU would give the right answers too.
      afterEach(async () => expect((await inPage('report')).warnings.join()).not.toMatch(/took|no work/));
      workspaceConformance(open, { slow: true });
      deviceConformance(open);
    });

  exactFits({ software: true }, (...args) =>
    inPage('fitAndScore', ...args, { engine: 'webgpu', threads: 1 }),
  );

  it('says what is missing in a browser without WebGPU', async () => {
    await page.addInitScript(() => delete Navigator.prototype.gpu);
    await page.reload();
    const fit = inPage('fitAndScore', 'block', options, { x: [[0], [1]], y: [0, 1] }, { engine: 'webgpu' });
    await expect(fit).rejects.toThrow(/no WebGPU here.*https or localhost/);
  });
});
