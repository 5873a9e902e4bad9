import fc from 'fast-check';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { stress } from '../../../test/support/stress.js';
import { readNotebook, writeNotebook } from '../dist/notebook-file.js';

const folder = mkdtempSync(join(tmpdir(), 'svmlab-notebook-file-'));
afterAll(() => rmSync(folder, { recursive: true }));
const path = join(folder, 'a.ipynb');

const whole = {
  cells: [
    { cell_type: 'markdown', source: '# [\n 1,\n 2\n]' },
    { cell_type: 'code', source: ['1 +\n', '1'], outputs: [{ data: { x: [1, null, -2e-9] } }] },
  ],
  metadata: { kernelspec: { language: 'typescript' } },
  nbformat: 4,
};

function read(content) {
  writeFileSync(path, content);
  return readNotebook(path);
}

it.each([
  ['{', /JSON/],
  ['3', /its content is 3/],
  [{ ...whole, nbformat: 3 }, /nbformat is 3/],
  [{ ...whole, cells: [{ cell_type: 'Code', source: '' }] }, /cells.0.cell_type is "Code"/],
  [{ ...whole, cells: [{ cell_type: 'code' }] }, /cells.0.source is missing/],
  [{ ...whole, metadata: { kernelspec: { language: 'python' } } }, /a.ipynb is in "python"/],
])('says what is wrong with %j', async (content, message) => {
  await expect(read(typeof content === 'string' ? content : JSON.stringify(content))).rejects.toThrow(
    message,
  );
});

it('leaves the file alone if it is nested too deeply to write', async () => {
  const text = JSON.stringify(whole).replace('"nbformat"', `"deep":${'['.repeat(1e5)}${']'.repeat(1e5)},$&`);
  await expect(writeNotebook(path, await read(text))).rejects.toMatchObject({ code: 'too-large' });
  expect(readFileSync(path, 'utf8')).toBe(text);
});

it('refuses a damaged notebook in a short message, or writes back just what it read', async () => {
  const bytes = Buffer.from(JSON.stringify(whole, null, 1));
  const spliced = fc
    .tuple(fc.nat(bytes.length), fc.nat(8), fc.uint8Array({ maxLength: 3 }))
    .map(([at, cut, put]) => Buffer.concat([bytes.subarray(0, at), put, bytes.subarray(at + cut)]));
  const replaced = fc
    .tuple(fc.nat(22), fc.oneof(fc.jsonValue(), fc.constant('x'.repeat(1e4))))
    .map(([place, value]) => JSON.stringify(whole, (_, own) => (place-- === 0 ? value : own)));
  const outcomes = new Set();
  await fc.assert(
    fc.asyncProperty(fc.oneof(spliced, replaced), async (content) => {
      const found = await read(content).catch((error) => error);
      outcomes.add(found instanceof Error);
      if (found instanceof Error) {
        expect(found.code).toBe('invalid-file');
        expect(found.message.length).toBeLessThan(path.length + 300);
        return;
      }
      await writeNotebook(path, found);
      expect(JSON.stringify(await readNotebook(path))).toBe(JSON.stringify(found));
    }),
    { seed: 1, numRuns: stress(60, 5000) },
  );
  expect(outcomes.size).toBe(2);
}, 600_000);
