import { join } from 'node:path';
import { evaluate, train } from 'svmlab';
import ts from 'typescript';
import { expect, it } from 'vitest';
import { refusal } from '../support/refusal.js';

const usage = join(import.meta.dirname, 'usage.ts');

it('knows what a model predicts, and finds a key that the rows lack', () => {
  const options = { module: ts.ModuleKind.NodeNext, strict: true, skipLibCheck: true, types: [] };
  const errors = ts.getPreEmitDiagnostics(ts.createProgram([usage], options));
  const described = errors.map(({ file, start, messageText }) => {
    const line = file.getLineAndCharacterOfPosition(start).line + 1;
    return `line ${line}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`;
  });
  expect(described).toEqual([]);
});

const rows = Array.from({ length: 40 }, (_, i) => ({ size: i, kind: i < 20 ? 'small' : 'large' }));

it('scores rows whose answers are under the key that is named', async () => {
  const model = await train(rows, { target: 'kind' });
  const renamed = rows.map(({ size, kind }) => ({ truth: kind, size, kind: 'small' }));
  expect((await evaluate(model, rows, { target: 'kind' })).accuracy).toBe(1);
  expect((await evaluate(model, renamed, { target: 'truth' })).accuracy).toBe(1);
  expect((await evaluate(model, renamed)).accuracy).toBe(0.5);
  await expect(
    evaluate(model, { x: rows, y: rows.map(({ kind }) => kind) }, { target: 'kind' }),
  ).rejects.toEqual(refusal('invalid-option', /has x and y/));
});
