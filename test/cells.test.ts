/** What a cell does, on one real kernel in a folder that has no node_modules. */
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startSession } from '../packages/notebook/dist/session.js';
import { examplesOf, writeCommandData } from './support/examples.js';

const folder = mkdtempSync(join(tmpdir(), 'svmlab-cells-'));
let session;

/** Runs a cell. With `stopAt`, presses the interrupt button at the first output that matches it. */
async function cell(code, stopAt) {
  const messages = [];
  const ok = await session.execute(code, ({ type, content }) => {
    const html = content.data?.['text/html'];
    const text = content.text ?? content.data?.['text/plain'] ?? `${content.traceback.join('\n')}\n`;
    messages.push({ type, html, text, data: content.data, live: !!content.metadata?.svmlab?.progress });
    if (!stopAt?.test(html ?? text)) return;
    stopAt = undefined;
    session.interrupt();
  });
  const settled = messages.filter(({ live }) => !live);
  const all = (key) => settled.map((message) => message[key] ?? '').join('');
  return { ok, text: all('text'), html: all('html'), settled, live: messages.filter(({ live }) => live) };
}

async function succeeds(code) {
  const result = await cell(code);
  expect(result.ok, result.text).toBe(true);
  return result;
}

const complete = async (code) =>
  (await session.request('complete_request', { code, cursor_pos: code.length })).matches;

beforeAll(async () => {
  const rows = Array.from(
    { length: 60 },
    (_, i) => `${i % 7},${(i % 2) + i / 100},${i % 2 ? '<i>a</i>' : '$b$'}`,
  );
  writeFileSync(join(folder, 'odd.csv'), ['<b>size</b>,mass,kind', ...rows].join('\n'));
  session = await startSession(folder);
  await session.ready();
  await succeeds(`
    import * as svm from 'svmlab';
    import { display } from '@svmlab/notebook';
    const data = await svm.read('odd.csv', { target: 'kind' });
    const model = await svm.train(data);
    const endless = svm.blobs({ rows: 30000, features: 30, spread: 10 });`);
});

afterAll(async () => {
  await session?.close();
  rmSync(folder, { recursive: true });
});

describe('tables', () => {
  it.each([
    [
      'data',
      /odd.csv: 60 rows × 2 features\nrow +kind +<b>size<\/b> +mass\n0 +\$b\$ +0 +0\n1 +<i>a<\/i> +1 +1.01\n/,
    ],
    ['svm.split(data)', /4\d rows × 2 features.*1\d rows × 2 features/s],
    ['model', /Kernel model: classification.*classes +\$b\$, <i>a<\/i>.*stop +converged/s],
    ['await svm.inspect(data)', /<b>size<\/b> +numeric +feature +0 +7 +█+ +0 to 6, median 3/],
    ['await svm.evaluate(model, data)', /Evaluation on 60 rows.*<i>a<\/i> +30 +100.00% +100.00% +0 +30/s],
    ['svm.crossValidate(data, { folds: 3 })', /accuracy 100.00% ± 0.00% over 3 folds/],
    ['await svm.explain(model, data)', /column +importance +±\nmass +\d\d/],
    [
      'await svm.explain(model, data, { row: 1 })',
      /Prediction: <i>a<\/i>, and not \$b\$.*mass +1.01 .*training row/s,
    ],
    [`await svm.explain(await svm.train(data, { solver: 'newton' }))`, /<i>a<\/i> against \$b\$\nmass +\d/],
    ['(await svm.calibrate(data)).probabilities(data.x)', /row +\$b\$ +<i>a<\/i>\n0 +0\.[89]/],
    [`[{ name: '<b>', value: 1 / 3 }]`, /name +value\n<b> +≈0.333333/],
    ['model.decision(data.x)', /row +<i>a<\/i> against \$b\$\n0 +-/],
    [
      'await svm.mistakes(model, { ...data, y: Array.from(data.y).reverse() }, { top: 1 })',
      /row +actual +predicted +by +<b>size<\/b> +mass +kind\n/,
    ],
  ])("shows %s, and users' words stay text", async (code, expected) => {
    const { text, html } = await succeeds(code);
    expect(text).toMatch(expected);
    expect(html).toMatch(/<table.*&#60;[bi]&#62;/);
    expect(html).not.toMatch(/<[bi]>|\$b\$/);
  });

  it.each([
    [
      'await svm.tune(data, { grid: { C: [1e-4, 10], gamma: [0.5] } })',
      /Search: accuracy 100.00% at C .*best 2 of 2 cells/s,
    ],
    [
      `await svm.compare(data, { solvers: ['block', 'smo'] })`,
      /solver +accuracy +fit.*\nblock +100.00%.*\nsmo +100.00%/,
    ],
    ['await svm.evaluate(await svm.train(svm.sine()), svm.sine())', /RMSE +MAE +R²\n *0\.\d+/],
    [
      `({ x: { kind: 'sparse', rows: 1, columns: 1e6, values: [2], indices: [7], offsets: [0, 1] } })`,
      /1,000,000 features.*\n0 +7: 2$/s,
    ],
  ])('shows %s', async (code, expected) => {
    const { text, html } = await succeeds(code);
    expect(text).toMatch(expected);
    expect(html).toContain('<table');
  });

  it('awaits what it displays, and keeps long names and many warnings short', async () => {
    const { text } = await succeeds(`
      const scores = await svm.evaluate(model, data);
      await display(Promise.resolve({ ...scores, warnings: Array.from({ length: 999 }, (_, k) => k + '😀'.repeat(1e4)) }))`);
    expect(text).toMatch(/^Evaluation.*Showing 12 of 999 warnings/s);
    expect([text.length < 15_000, text.isWellFormed()]).toEqual([true, true]);
  });

  it('prints other values as Node does, even those with familiar keys', async () => {
    const { text, html } = await succeeds(`await display({ metric: 1, results: 2 }, [1, 2], {}); 0`);
    expect([text, html]).toEqual(['{ metric: 1, results: 2 }[ 1, 2 ]{}0', '']);
  });

  it('draws a plain plotly figure, and what has a method for Deno', async () => {
    const { settled } = await succeeds(`[
      { data: [{ type: 'bar', y: Float64Array.of(1, 2) }] },
      { [Symbol.for('Jupyter.display')]: () => ({ 'text/plain': 'mine' }) },
    ]`);
    expect(settled[0].data['application/vnd.plotly.v1+json'].data).toEqual([{ type: 'bar', y: [1, 2] }]);
    expect(settled[0].data['image/svg+xml']).toMatch(/^<svg/);
    expect(settled[1].text).toBe('mine');
  });

  it('shows a list of figures, even of those that were not awaited', async () => {
    const { settled } = await succeeds('[svm.plotBoundary(model, data), svm.plotLines({ y: [1, 2] })]');
    const forms = ['application/vnd.plotly.v1+json', 'image/svg+xml', 'text/plain'];
    expect(settled.map(({ data }) => Object.keys(data).sort())).toEqual([forms, forms]);
  });
});

describe('Arquero', () => {
  it.each(['docs/data.md', 'docs/notebooks.md'])(
    "passes the types of %s's example of a table",
    async (page) => {
      writeCommandData(folder);
      const { code } = examplesOf(page).find(({ code }) => /source\.columns|aq\.from/.test(code));
      // In a block, its names leave those of the other cells alone.
      await succeeds(`${code.replace(/^(?!import)/m, '{\n')}\n}`);
    },
  );

  it('takes a data set, shows its tables, and hands them to train, with types from cell to cell', async () => {
    await succeeds(`
      import * as aq from 'arquero';
      import { op } from 'arquero';
      const table = aq.from(svm.toRows(data)).derive({ heavy: (d) => d.mass > op.mean(d.mass) });
      const options = { kernel: 'rbf', target: 'kind' };`);
    const counts = await succeeds(
      `table.groupby('heavy').rollup({ rows: () => op.count(), mass: (d) => aq.op.max(d.mass) })`,
    );
    expect(counts.text).toMatch(/^heavy +rows +mass\nfalse +30 +0.58\ntrue +30 +≈1.59$/);
    expect(await complete('table.groupb')).toEqual(['groupby']);
    const fitted = await succeeds(`await svm.train(table.filter((d) => d.mass > 0.1), options)`);
    expect(fitted.text).toMatch(/columns +<b>size<\/b>, mass, heavy/);
    expect((await succeeds('table')).text).toMatch(/^60 rows × 4 columns.*Showing 10 of 60 rows/s);
  });
});

describe('errors', () => {
  it.each([
    ['await svm.train(data, { C: -1 })', /^SvmlabError: [^\n]*C is -1[^\n]*\n$/],
    ['svm.train(data, { C: -1 })', /^SvmlabError: [^\n]*C is -1[^\n]*\n$/],
    [
      'svm.evaluate(svm.train(data), data)',
      /^1:14 - Argument of type 'Promise<.*Did you forget an await\?\n$/,
    ],
    ['const count: number = model.task', /^1:7 - Type 'string' is not assignable to type 'number'.\n$/],
  ])('fails %s with one line', async (code, message) => {
    expect(await cell(code)).toMatchObject({ ok: false, text: expect.stringMatching(message) });
  });
});

describe('the interrupt button', () => {
  // Each would take many minutes.
  const hard = '{ C: 1e6, gamma: 1e-4, tolerance: 1e-9 }';

  it.each([
    ['train', `svm.train(endless, ${hard})`, /<img alt="objective -\d.*<img alt="optimality gap/],
    [
      "one package's learner",
      `(await import('@svmlab/solvers-linear')).pegasos({ lambda: 1e-4, steps: 1e12 }).fit(endless)`,
      /<progress max="100" value=.*training/,
    ],
    ['a search', 'svm.tune(endless, { grid: { C: [1e5, 1e6] }, method: "grid" })', /<progress/],
    [
      'a fit on this thread',
      `svm.train(endless, { kernel: svm.customKernel('slow', (a, b) => Math.exp(-((a[0] - b[0]) ** 2))) })`,
      /<progress/,
    ],
  ])('stops %s, which shows its progress, and frees the threads', async (_, fit, shown) => {
    const { ok, text, live } = await cell(`globalThis.fit = ${fit}; await globalThis.fit`, shown);
    expect([ok, text]).toEqual([false, 'Interrupted.\n']);
    expect(live.map(({ type }) => type)).toEqual([
      'display_data',
      ...live.slice(1).map(() => 'update_display_data'),
    ]);
    expect(live.at(-1).text).toMatch(/^Interrupted/);
    // The fit settles only when its tasks have, and the next needs the same threads.
    const after = await succeeds(`
      console.log(await globalThis.fit.catch((error) => error.code));
      (await svm.train(svm.circles({ rows: 3000 }))).report.stop`);
    expect(after.text).toBe('aborted\nconverged');
  });

  it.each([
    ['a loop that never awaits', `console.log('go'); for (;;);`],
    [
      'a loop of tiny fits',
      `for (let k = 0; ; k++) { await svm.train(data); if (k === 0) console.log('go'); }`,
    ],
    ['a last value that never settles', `await null; console.log('go'); new Promise(() => {})`],
  ])('stops %s, and the variables stay', async (_, code) => {
    expect(await cell(code, /go/)).toMatchObject({ ok: false, text: 'go\nInterrupted.\n' });
    expect((await succeeds('data.x.rows')).text).toBe('60');
  });

  it('shows why a fit is slow while it runs', async () => {
    const unscaled =
      '{ ...endless, x: { ...endless.x, values: endless.x.values.map((value) => 1e4 * value) } }';
    const { live } = await cell(
      `await svm.pegasos({ lambda: 1e-4, steps: 1e12 }).fit(${unscaled})`,
      /Warning/,
    );
    expect(live.at(-1).text).toMatch(/Warning: The data looks unscaled/);
  });

  it('keeps what is left of an interrupted cell from starting a fit', async () => {
    const late = `new Promise((resolve) => (globalThis.go = resolve)).then(() => svm.train(data))`;
    await cell(`globalThis.fit = ${late}; await null; console.log('go'); await globalThis.fit`, /go/);
    const { text } = await succeeds('globalThis.go(); globalThis.fit.catch((error) => error.code)');
    expect(text).toBe('aborted');
  });

  it("leaves a user's own signal and listener working", async () => {
    const { text } = await succeeds(`
      const own = new AbortController();
      svm.train(endless, { ...${hard}, signal: own.signal, onProgress: ({ gap }) => gap && own.abort() })
        .catch((error) => error.code)`);
    expect(text).toBe('aborted');
  });
});

describe('types', () => {
  const packages = fileURLToPath(new URL('../packages', import.meta.url));
  const entries = readdirSync(packages)
    .map((name) => join(packages, name, 'package.json'))
    .filter((path) => existsSync(path))
    .map((path) => JSON.parse(readFileSync(path, 'utf8')))
    .filter((manifest) => !manifest.private)
    .flatMap(({ name, exports }) =>
      Object.keys(exports)
        // Contracts are for the other packages.
        .filter((subpath) => !exports[subpath].types?.includes('/contracts/'))
        .map((subpath) => name + subpath.slice(1)),
    )
    // These are programs for a thread to start, and not for a cell to import.
    .filter((entry) => !/\/(worker|package\.json)$/.test(entry));

  it.each(entries)('completes every export of %s, and none takes or gives `any`', async (entry) => {
    const { text } = await succeeds(`
      import * as entry from '${entry}';
      type IsAny<T> = 0 extends 1 & T ? true : false;
      type Loose<T> = IsAny<T> extends true ? true
        : T extends (...given: infer Given) => infer Result ? IsAny<Given[number]> | IsAny<Awaited<Result>> : false;
      type Untyped = { [Name in keyof typeof entry]: true extends Loose<(typeof entry)[Name]> ? Name : never };
      const none: 'none' = 'none' as Untyped[keyof Untyped] | 'none';
      JSON.stringify(Object.keys(entry))`);
    const exported = JSON.parse(text).filter((name) => !['default', '__esModule'].includes(name));
    expect((await complete('entry.')).sort()).toEqual(exported.sort());
  });

  it('carries types from cell to cell, and completes options', async () => {
    await succeeds(
      'const { values } = model.decision(data.x); const kind = model.data; const [seen] = svm.split(data);',
    );
    expect(await complete('values.BYTES')).toEqual(['BYTES_PER_ELEMENT']);
    expect(await complete('model.report.supp')).toEqual(['supportVectors']);
    expect(await complete('svm.train(seen, { timeL')).toContain('timeLimit');
    expect((await cell(`svm.train(seen, { solver: 'blok' })`)).text).toMatch(/"blok".* is not assignable/);
  });

  it("knows Node's modules, and any form of await", async () => {
    const { text } = await succeeds(`
      import { existsSync } from 'node:fs';
      for await (const found of [existsSync('odd.csv')]) console.log(found);`);
    expect(text).toBe('true\n');
    expect((await succeeds('await (Promise.resolve(3))')).text).toBe('3');
  });
});
