/** The kernel as Jupyter's users expect it: its variables, its errors and its messages. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createWire } from '../dist/kernel/wire.js';
import { startSession } from '../dist/session.js';

const folder = mkdtempSync(join(tmpdir(), 'svmlab-kernel-test-'));
let session;
beforeAll(async () => {
  session = await startSession(folder);
  await session.ready();
});
afterAll(async () => {
  await session?.close();
  rmSync(folder, { recursive: true });
});

/** A cell that prints `stop` is interrupted. */
async function send(code, more = {}) {
  const messages = [];
  const reply = await session.request('execute_request', { code, ...more }, (message) => {
    messages.push(message);
    if (message.content.text === 'stop\n') session.interrupt();
  });
  const text = messages.map(({ content }) => content.text ?? content.data?.['text/plain'] ?? '').join('');
  return { ...reply, text, types: messages.map(({ type }) => type) };
}

/** What the last of some cells shows. */
async function shown(...cells) {
  let last;
  for (const code of cells) expect((last = await send(code)).traceback).toBeUndefined();
  return last.text;
}

describe('a name', () => {
  it.each([
    ['before it is given a value', `const kept = await Promise.reject(new Error('no'));`],
    ['after it is given one', `const kept = 'new', fresh = 1; throw new Error('no');`],
    ['as a function', `throw new Error('no'); function kept() {}`],
  ])('keeps its value and its type if a cell fails %s', async (_, code) => {
    await shown('const kept = 7; const readKept = () => kept;');
    expect((await send(code)).evalue).toBe('no');
    expect(await shown('[kept.toFixed(1), readKept()]')).toBe("[ '7.0', 7 ]");
    expect((await send('fresh')).evalue).toMatch(/Cannot find name/);
  });

  it('keeps its value when an interrupted cell runs on', async () => {
    await shown('let slow = 1;');
    const code = `let slow = 2; slow = await new Promise<number>((go) => { globalThis.go = go; setTimeout(console.log, 0, 'stop'); });`;
    expect((await send(code)).ename).toBe('Interrupted');
    expect(await shown('globalThis.go(3); await new Promise((go) => setTimeout(go)); slow')).toBe('1');
  });

  it('has one value for the functions of every cell', async () => {
    await shown(
      'let C = 0.001; function options() { return { C }; } const raise = () => C++; const twice = () => 2 * one(); function one() { return 1; }',
    );
    expect(await shown('C = 10; options()')).toBe('{ C: 10 }');
    expect(await shown('let C = 20;', 'raise(); [C, options().C]')).toBe('[ 21, 21 ]');
    expect(await shown('const one = () => 5; twice()')).toBe('10');
  });

  it('is shared however it is declared, and not where it is shadowed', async () => {
    await shown(`
      import path, { sep as mark } from 'node:path'
      const { a, b: [c, d = c], ...others } = { a: 1, b: [2], e: 3 } as { a: number; b: number[]; e: number }
      for (var last of [4, 5]) { let a = 9; a++ }
      if (a) { var inner = 6 }
      class Base { static made = new Base(); a = a }
      class Child extends Base {}
      enum Size { small = 1, large = small + 1 }
      namespace tools { export const a = 8 }
      const process = 'mine'
      const nested = () => [last, inner]
      // Each of these lines ends with no semicolon.
      const none = () => {}
      (() => none)()
      let unset: number`);
    const list =
      '[a, c, d, others.e, nested(), new Child().a, Size.large, tools.a, process, unset, path.sep === mark, ((a) => a)(0)]';
    expect(await shown(`${list}.join()`)).toBe('1,2,2,3,5,6,1,2,8,mine,,true,0');
    await shown('%reset');
  });
});

describe('an error', () => {
  it('names its own line, in its own cell and in the cell that called it', async () => {
    const { execution_count: defined } = await send(
      'interface Gone {\n  a: 1;\n}\nfunction fail() {\n  throw new RangeError("five");\n}',
    );
    const failure = await send('type T = 1;\n\nawait null;\n[1,\n  fail()];\n0');
    expect(failure).toMatchObject({ status: 'error', ename: 'RangeError', evalue: 'five', types: ['error'] });
    expect(failure.traceback.map((line) => line.trim())).toEqual([
      'RangeError: five',
      expect.stringContaining(`fail (In[${defined}]:5)`),
      '5 | throw new RangeError("five");',
      `at In[${defined + 1}]:5`,
      '5 | fail()];',
    ]);
  });

  it('names the line before any await, and may be any value', async () => {
    const { traceback, execution_count } = await send('\n\n\n\nthrow new Error("x");\n0');
    expect(traceback.filter((line) => line.includes(' at '))).toEqual([`    at In[${execution_count}]:5`]);
    expect(await send('throw null')).toMatchObject({ status: 'error', evalue: 'null' });
  });

  it.each([
    [true, 'aborted'],
    [false, 'ok'],
  ])(
    'with stop_on_error %s leaves the queued cells %s, and never a later one',
    async (stop_on_error, status) => {
      const queued = await Promise.all(['throw 1', '1', '2'].map((code) => send(code, { stop_on_error })));
      expect(queued.map((reply) => reply.status)).toEqual(['error', status, status]);
      expect(await shown('3')).toBe('3');
    },
  );
});

describe('the checker', () => {
  beforeAll(() =>
    shown(`
      type Kind = 'rbf' | 'linear';
      /** Fits a model. */
      function fit(rows: number[], options: { kernel?: Kind; pair?: [string, string]; off?: false; C?: number }) { return rows.length; }
      const options = { kernel: 'rbf', pair: ['a', 'b'], off: false };`),
  );

  it('takes options that were only widened', async () => {
    const calls = `[fit([], options), fit([], { ...options, C: 1 }), ...['rbf'].map((kernel) => fit([], { kernel }) + fit([], { kernel: kernel }))]`;
    expect(await shown(calls)).toBe('[ 0, 0, 0 ]');
  });

  it('takes a prediction for a number, and a union for the member that is meant', async () => {
    await shown(
      `const predict = (): (number | string | boolean)[] => [2]; const open = (): number | string[] => ['a'];`,
    );
    expect(await shown('[predict()[0] - 1, 1 < predict()[0], fit(predict(), {}), open().join()]')).toBe(
      "[ 1, true, 1, 'a' ]",
    );
  });

  it.each([
    `'a' - 1`,
    `fit([], { kernel: 'rfb' })`,
    `const text = { ...options, C: '1' }; fit([], text)`,
    `const misspelt = { ...options, Cee: 1 }; fit([], misspelt)`,
    `[1].toSortid()`,
  ])('still refuses %s', async (code) => expect((await send(code)).ename).toBe('CompileError'));

  it('knows what the running Node has', async () => {
    const cell = `
      import { styleText } from 'node:util';
      const groups = Object.groupBy([3, 1, 2].toSorted(), (n) => n % 2);
      [groups[1].with(0, 5).findLast(Boolean), Map.groupBy('aba', String).size, 'a'.isWellFormed(),
        typeof styleText, typeof navigatorOrNot, typeof CustomEvent, typeof process.getBuiltinModule].join()`;
    expect((await send(cell)).traceback).toEqual([expect.stringContaining('navigatorOrNot')]);
    expect(await shown(cell.replace('navigatorOrNot', 'fetch'))).toBe(
      '3,2,true,function,function,function,function',
    );
  });

  it.each(['fit(|)', 'fit([1], |', 'String(fit([], options|))', 'fit([], { | })', '"😀😀😀😀😀😀"; f|it'])(
    'gives the signature and its docs at %s',
    async (marked) => {
      const cursor = { code: marked.replace('|', ''), cursor_pos: [...marked].indexOf('|') };
      const { data } = await session.request('inspect_request', cursor);
      expect(data['text/plain']).toMatch(/fit\(rows: number\[\].*Fits a model/s);
    },
  );

  it('counts the places of a completion in code points', async () => {
    const reply = await session.request('complete_request', { code: '"😀"; options.ke', cursor_pos: 15 });
    expect(reply).toMatchObject({ matches: ['kernel'], cursor_start: 13, cursor_end: 15 });
  });
});

describe('messages', () => {
  it('call back after a write, and join a character that two writes divide', async () => {
    const halves = `for (const byte of Buffer.from('é')) await new Promise((r) => process.stdout.write(Buffer.of(byte), r));`;
    expect(await shown(`await new Promise((r) => process.stdout.write('hi', r)); ${halves}`)).toBe('hié');
  });

  it('are not published for a silent cell, which is not counted', async () => {
    const { execution_count } = await send('1');
    const user_expressions = { good: 'quiet + 1', bad: 'nowhere' };
    expect(
      await send('const quiet = 1; console.log(quiet); quiet', { silent: true, user_expressions }),
    ).toMatchObject({
      execution_count,
      types: [],
      user_expressions: { good: { data: { 'text/plain': '2' } }, bad: { status: 'error' } },
    });
  });

  it('answer the history, the comms and what is unknown', async () => {
    const { execution_count } = await send('6 * 7');
    const { history } = await session.request('history_request', {
      hist_access_type: 'tail',
      n: 1,
      output: true,
    });
    expect(history).toEqual([[1, execution_count, ['6 * 7', '42']]]);
    expect(await session.request('comm_info_request', {})).toEqual({ status: 'ok', comms: {} });
    expect(await session.request('other_request', {})).toMatchObject({ status: 'error' });
  });

  it('are read only if they are signed with the key', () => {
    const frames = createWire('key')
      .encode('a_request', { a: 1 })
      .map((frame) => Buffer.from(frame));
    expect(createWire('key').decode(frames).content).toEqual({ a: 1 });
    expect(createWire('other').decode(frames)).toBeUndefined();
  });
});
