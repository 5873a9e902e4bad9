/** Long use of one process. Each scenario's process must also end by itself. */
import { expect, it } from 'vitest';
import { describeOnEngines, hasNative } from './support/engines.js';
import { runScript } from './support/script.js';
import { stress } from './support/stress.js';

const MB = 2 ** 20;
const seconds = stress(110, 1500);
const patient = { timeout: 1000 * (seconds + 5) };

const play = (scenario, ...args) =>
  runScript(
    `import { ${scenario} } from './test/endurance/scenarios.js';
     console.log(JSON.stringify(await ${scenario}(...${JSON.stringify(args)})));`,
    { flags: ['--expose-gc'], seconds },
  );

describeOnEngines('fits and aborts', (engine) => {
  it('leave memory, threads and descriptors flat', patient, async () => {
    const { early, late, endings } = await play('manyFits', engine, stress(200, 10_000));
    expect(Object.keys(endings).sort()).toEqual(['aborted', 'converged', 'time-limit']);
    expect(late.heapUsed - early.heapUsed).toBeLessThan(1.5 * MB);
    expect(late.threadHeap - early.threadHeap).toBeLessThan(1.5 * MB);
    expect(late.external - early.external).toBeLessThan(1 * MB);
    expect(late.rss - early.rss).toBeLessThan(128 * MB);
    expect([late.threads, late.files]).toEqual([early.threads, early.files]);
  });
});

it('frees the rows that it shared with its threads', patient, async () => {
  const { copied, growth } = await play('manyCopies', stress(48, 500));
  expect(growth).toBeLessThan(Math.min(0.6 * copied, 600 * MB));
});

it('gives the same bytes alone as among other runs, of which some fail', patient, async () => {
  const engines = hasNative ? ['wasm', 'native'] : ['wasm'];
  const { alone, together, failures } = await play('aloneAndTogether', engines, stress(1, 40));
  for (const round of together) expect(round).toEqual(alone);
  expect(failures).toEqual(['aborted', 'thrown']);
});

it('keeps a finished fit when the size of memory cannot be read', async () => {
  const stop = await runScript(`
    import { blobs, block } from 'svmlab';
    process.memoryUsage = () => { throw new Error('EMFILE'); };
    console.log(JSON.stringify((await block().fit(blobs({ rows: 800 }))).report.stop));`);
  expect(stop).toBe('converged');
});

it("does not stop the caller's thread to collect after a small fit", async () => {
  const prompts = await runScript(`
    import { setTimeout } from 'node:timers/promises';
    import { blobs, block } from 'svmlab';
    let prompts = 0;
    globalThis.Int8Array = new Proxy(Int8Array, {
      construct: (type, args) => ((prompts += args[0] >= 2 ** 26), new type(...args)),
    });
    await block().fit(blobs({ rows: 800 }));
    await setTimeout(3000);
    console.log(prompts);`);
  expect(prompts).toBe(0);
});
