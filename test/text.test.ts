/** Columns of text, from the reader to the saved model and its explanation. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { encodeRows } from '@svmlab/model/encoding';
import { deserialize, inputColumns, inputWarnings } from '@svmlab/model/predict';
import { table as arqueroTable } from 'arquero';
import {
  crossValidate,
  dualCd,
  evaluate,
  explain,
  exportModel,
  fromRows,
  read,
  serialize,
  split,
  train,
  tune,
} from 'svmlab';
import { afterAll, describe, expect, it } from 'vitest';
import { createFolder, removeFolder, root } from './support/packed.js';
import { refusal } from './support/refusal.js';
import { dataPath, describeWithData } from './support/resources.js';
import { seeded, times } from './support/samples.js';

const folder = createFolder();
afterAll(() => removeFolder(folder));

function file(name, contents) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
  return path;
}

const TOPICS = {
  billing: ['refund', 'invoice', 'charged'],
  delivery: ['parcel', 'courier', 'shipping'],
  login: ['password', 'locked', 'username'],
};
const FILLERS = 'please the my was is about today again help with and still why not have this'.split(' ');

function messages(count, seed = 1) {
  const { below } = seeded(seed);
  return times(count, (i) => {
    const [team, words] = Object.entries(TOPICS)[i % 3];
    const text = times(6, () => FILLERS[below(FILLERS.length)]).toSpliced(below(6), 0, words[below(3)]);
    return { text: text.join(' '), team };
  });
}

const rows = messages(90);
const model = await train(rows, { target: 'team' });
const sum = (values) => values.reduce((a, b) => a + b, 0);
const textsOf = ({ x }) => Array.from(x.columns[0].codes, (code) => x.columns[0].levels[code] ?? '');
const typeOf = async (cells, options) =>
  (
    await fromRows(
      cells.map((cell, i) => ({ cell, size: (i * 7) % 5, y: i % 2 })),
      { target: 'y', ...options },
    )
  ).source.columns[0].type;

describe('what is text', () => {
  const hex = (i) => ((i + 1) * 2654435761).toString(16);
  const letter = (i) => 'abcdefghijklmnopqrstuvwxyz'[i % 26] + 'aeiou'[i % 5];

  it.each([
    ['sentences', (i) => rows[i].text],
    ['capitals', (i) => rows[i].text.toUpperCase()],
    ['Chinese', (i) => `我的第${i}个包裹还没有送到，请帮我查一下`],
    ['Japanese', (i) => `${i}番のパスワードを忘れてしまいました`],
    ['Thai', (i) => `พัสดุของฉันยังมาไม่ถึงเลยช่วยตรวจสอบ${i}`],
    ['Arabic', (i) => `لم يصل الطرد رقم ${i} حتى الآن`],
    ['mostly empty', (i) => (i % 4 ? '' : rows[i].text)],
  ])('%s', async (_, cell) => expect(await typeOf(times(60, cell))).toBe('text'));

  it.each([
    ['names', (i) => `van B${letter(i)}rt, Mrs. Anna (Maria)`],
    ['names in lower case', (i) => `j${letter(i)}n smith`],
    ['Chinese names', (i) => `王${String.fromCharCode(0x4e00 + i)}明`],
    ['addresses', (i) => `${i} North Baker Street, London`],
    ['e-mail addresses', (i) => `first.last${i}@mail.example.com`],
    ['URLs', (i) => `https://example.com/how-to-get-my-money-back/${i}?from=the+start`],
    ['UUIDs', (i) => `${hex(i)}-abcd-4def-beef-${hex(i + 99)}`],
    ["a survey's answers", (i) => rows[i % 5].text],
  ])('not %s', async (_, cell) => expect(await typeOf(times(60, cell))).toBe('categorical'));

  it('is overruled either way', async () => {
    const codes = times(60, (i) => `SKU-${i}`);
    const sentences = rows.map(({ text }) => text);
    expect(await typeOf(codes, { text: ['cell'] })).toBe('text');
    expect(await typeOf(sentences, { categorical: ['cell'] })).toBe('categorical');
    await expect(typeOf(codes, { text: ['y'] })).rejects.toThrow(refusal('invalid-option', /both/));
    const named = codes.map((code, i) => ({ code, y: i % 2 }));
    expect(inputColumns(await train(named, { target: 'y', text: ['code'] }))).toEqual([
      { name: 'code', type: 'text' },
    ]);
  });
});

describe('a model of text', () => {
  it('is linear, and knows a word that is misspelt or in another form', () => {
    expect(model.report.solver).toBe('dual-cd');
    const texts = ['REFUNDS!', 'my parcell', 'ｐａｓｓｗｏｒｄ'];
    expect(model.predict(texts.map((text) => ({ text })))).toEqual(['billing', 'delivery', 'login']);
  });

  it('has the features of the formula', async () => {
    const few = ['a a b', 'a c', ''].map((text, y) => ({ text, y }));
    const { data } = await train(few, { target: 'y', text: ['text'] });
    expect(data.columns[0]).toMatchObject({
      words: ['a', 'b', 'c', 'a a', 'a b', 'a c'],
      pieces: [' a', ' b', ' c'],
    });
    const [common, rare] = [2, 1].map((count) => 1 + Math.log(4 / (1 + count)));
    const twice = (1 + Math.log(2)) * common;
    const length = Math.hypot(twice, rare);
    const expected = [twice / length, 0, 0, rare / length, 0, 0, 1, 0, 0];
    expect([...encodeRows(data, [{ text: 'A a z' }]).values]).toEqual(
      expected.map((x) => expect.closeTo(x, 6)),
    );
  });

  it('is the same from a file, row objects and a data frame, in any order of the rows', async () => {
    const csv = `text,team\n${rows.map(({ text, team }) => `"${text.replace(' ', '\r\n')}",${team}\n`).join('')}`;
    const frame = arqueroTable({ text: rows.map((row) => row.text), team: rows.map((row) => row.team) });
    for (const other of [
      await train(await read(file('rows.csv', csv))),
      await train(frame, { target: 'team' }),
    ])
      expect([other.data.columns, other.data.model]).toEqual([model.data.columns, model.data.model]);
    expect((await train(rows.toReversed(), { target: 'team' })).data.columns).toEqual(model.data.columns);
  });

  it('answers exactly alike from its file, in which a weight takes about a byte', async () => {
    const bytes = serialize(model);
    const loaded = deserialize(bytes);
    expect(loaded.data).toEqual(model.data);
    expect(loaded.decision(rows).values).toEqual(model.decision(rows).values);
    const { step, ...unpacked } = model.data.model;
    const saving = serialize({ ...model, data: { ...model.data, model: unpacked } }).length - bytes.length;
    expect(saving).toBeGreaterThan(6.5 * unpacked.weights.length);
    const x = encodeRows(model.data, rows);
    const exact = await dualCd({ loss: 'squared-hinge' }).fit({ x, y: rows.map(({ team }) => team) });
    expect(
      Math.max(...exact.data.weights.map((w, k) => Math.abs(w - unpacked.weights[k]))),
    ).toBeLessThanOrEqual(step / 2);
  });

  it('gives its intercepts for no text, and warns of text with no known word', () => {
    for (const text of ['', null, undefined, 'N/A', '龘'])
      expect(model.decision([{ text }]).values).toEqual(model.data.model.intercepts);
    expect(inputWarnings(model, [{ text: 'xyzzy' }, { text: 'refund' }, { text: '' }])).toEqual([
      expect.stringMatching(/^1 cell has text with no word/),
    ]);
  });

  it('knows a misspelt word, and one that is run together with others, by its pieces', async () => {
    expect(inputWarnings(model, [{ text: 'refundd' }])).toEqual([]);
    const thai = times(40, (i) => ({ text: `ช่วยตรวจสอบเรื่อง${['คืนเงิน', 'พัสดุ'][i % 2]}ให้หน่อย`, y: i % 2 }));
    const router = await train(thai, { target: 'y', text: ['text'] });
    expect(inputWarnings(router, [{ text: 'ขอคืนเงินได้ไหม' }])).toEqual([]);
    expect(inputWarnings(router, [{ text: 'สวัสดี' }])).toHaveLength(1);
  });

  it('shows how to pass bare texts, and refuses an object for a text', async () => {
    expect(() => model.predict(['refund'])).toThrow(refusal('invalid-data', /\[\{ "text": … \}\]/));
    await expect(train({ x: ['a b', 'c d'], y: [0, 1] })).rejects.toEqual(
      refusal('invalid-data', /texts\.map/),
    );
    for (const text of [{ value: 'refund' }, Promise.resolve('refund')])
      expect(() => model.predict([{ text }])).toThrow(
        refusal('invalid-data', /x\[0\], column "text" is \[object/),
      );
    expect(model.predict([{ text: '[object Object] refund' }])).toEqual(['billing']);
  });

  it('keeps a last text that reads as a total, with a warning', async () => {
    const lines = messages(30).map(({ text, team }, i) => `${text},${i},${team}\n`);
    const readLines = (all) =>
      read(file('total.csv', `text,hours,tags\n${all.join('')}`), { target: 'tags', labelSeparator: '|' });
    const { x, source } = await readLines([...lines, 'Total,435,\n']);
    expect([x.rows, source.warnings]).toEqual([31, [expect.stringMatching(/last row begins with "Total"/)]]);
    expect((await readLines(lines.toSpliced(9, 0, 'Total,1,\n'))).source.warnings).toEqual([]);
  });

  it.each([
    ['Chinese', ['退款', '包裹'], (word, i) => `请问第${i}个${word}怎么还没有消息`, '退款'],
    ['Thai', ['คืนเงิน', 'พัสดุ'], (word, i) => `ช่วยตรวจสอบเรื่อง${word}ให้หน่อยได้ไหม${i}`],
    ['emoji', ['👍🏽', '👨‍👩‍👧'], (word, i) => `what a day it was ${i}${word}`, '👍🏽'],
    ['odd words', ['constructor', '__proto__'], (word, i) => `what is the ${word} of ${i}`, 'constructor'],
  ])('learns from %s', async (_, words, sentence, top) => {
    const fitted = await train(
      times(40, (i) => ({ text: sentence(words[i % 2], i), y: i % 2 })),
      { target: 'y' },
    );
    expect(deserialize(serialize(fitted)).predict(words.map((text) => ({ text })))).toEqual([0, 1]);
    if (top) expect((await explain(fitted)).words[0].lowest[0].word).toBe(top);
  });

  it('stands beside other columns, which alone are scaled', async () => {
    const mixed = messages(120).map(({ text, team }, i) => ({
      text,
      size: 1000 * (i % 7),
      y: 10 * (i % 7) + (team === 'login' ? 30 : 0),
    }));
    const fitted = await train(mixed, { target: 'y', task: 'svr' });
    expect(fitted.data.scaling.scales).toHaveLength(1);
    expect((await evaluate(fitted, mixed)).r2).toBeGreaterThan(0.98);
    const loaded = deserialize(serialize(fitted));
    expect(loaded.predict([[mixed[2].text, mixed[2].size]])).toEqual(fitted.predict([mixed[2]]));
    const { weights, words } = await explain(fitted);
    expect(weights.features).toEqual(['size']);
    expect(weights.outputs[0].weights[0]).toBeCloseTo(0.01, 3);
    expect(TOPICS.login).toContain(words[0].highest[0].word);
  });

  it('explains itself in whole words', async () => {
    const { words } = await explain(model, undefined, { top: 3 });
    expect(words.map(({ label, highest }) => [label, highest.map(({ word }) => word).sort()])).toEqual(
      Object.entries(TOPICS).map(([team, own]) => [team, own.toSorted()]),
    );
    const text = 'My parcels, my PARCELS are late';
    const { prediction } = await explain(model, [{ text }], { row: 0 });
    expect(prediction.words[0].word).toBe('parcels');
    expect(sum(prediction.words.map((each) => each.contribution))).toBeCloseTo(
      prediction.score - prediction.reference,
      9,
    );
  });

  it.each([
    { kernel: 'rbf' },
    { calibrate: 'platt' },
    { loss: 'logistic' },
    { solver: 'pegasos' },
    { start: model },
  ])('is fitted and saved with other options, case %#', async (options) => {
    const fitted = await train(messages(90, 2), { target: 'team', ...options });
    expect(deserialize(serialize(fitted)).predict(rows)).toEqual(rows.map(({ team }) => team));
  });

  it('keeps the probabilities of the logistic loss, which the command takes with no kernel named', () => {
    const csv = file(
      'logistic.csv',
      `text,team\n${rows.map(({ text, team }) => `${text},${team}\n`).join('')}`,
    );
    const command = [
      join(root, 'packages/svmlab/bin.js'),
      'train',
      csv,
      '--test',
      csv,
      '--loss',
      'logistic',
      '-o',
      `${csv}.svm`,
    ];
    execFileSync(process.execPath, command, { stdio: 'pipe' });
    const { values } = deserialize(readFileSync(`${csv}.svm`)).probabilities([{ text: 'refund' }]);
    expect(values[0]).toBeGreaterThan(0.5);
  });

  it('of one class flags the share of its rows that it was asked to', async () => {
    const fitted = await train(rows, { target: 'team', task: 'one-class', nu: 0.1 });
    expect(fitted.predict(rows).filter((label) => label < 0).length).toBeLessThanOrEqual(9);
  });

  it.each(['onnx', 'libsvm', 'liblinear'])('is refused by %s', async (format) => {
    await expect(exportModel(model, join(folder, 'out'), { format })).rejects.toThrow(
      refusal('unavailable', /"text" is text.*Keep it as an svmlab model/),
    );
  });

  it('refuses too much text before it reads any', async () => {
    const column = {
      name: 'text',
      type: 'categorical',
      text: true,
      codes: new Int32Array(101),
      levels: ['ab '.repeat(333_334)],
    };
    const data = { x: { kind: 'table', rows: 101, columns: [column] }, y: times(101, (i) => i % 2) };
    await expect(train(data)).rejects.toThrow(refusal('too-large', /100,000,000/));
  });
});

describe('folds of text', () => {
  it('keep the copies of a message together, so that noise scores as noise', async () => {
    const { below } = seeded(3);
    const noise = times(80, () => ({
      text: times(5, () => `w${'abcdefghij'[below(10)]}${'klmnopqrst'[below(10)]}`).join(' '),
      y: below(2),
    }));
    const copied = [
      ...noise,
      ...noise.map(({ text, y }) => ({ text: `${text.toUpperCase()}!`, y })),
      ...noise,
    ];
    const honest = await crossValidate(copied, { target: 'y' });
    expect(honest.division.repeated).toBe('text');
    expect(honest.score).toBeLessThan(0.7);
    expect((await crossValidate(copied, { target: 'y', groups: false })).score).toBeGreaterThan(0.9);
    const [seen, unseen] = split([...noise, ...noise], { target: 'y' }).map(textsOf);
    expect(unseen.filter((text) => seen.includes(text))).toEqual([]);
  });

  it('set a coverage that holds, where they have under 20,000 terms and the whole fit has more', async () => {
    const { below } = seeded(1);
    const character = (y) =>
      0x4e00 + (below(8) ? below(1 + below(1 + below(2500))) : 3000 + 40 * y + below(120));
    const headlines = (count) =>
      times(count, (i) => ({
        text: String.fromCodePoint(...times(20, () => character(i % 10))),
        y: `topic ${i % 10}`,
      }));
    const [seen, unseen] = [1000, 2000].map(headlines);
    const { coverage } = await evaluate(await train(seen, { target: 'y', coverage: 0.9 }), unseen);
    expect(coverage.covered).toBeCloseTo(0.9, 1);
  });

  it('learn no word from the rows that they hold out', async () => {
    const data = await fromRows([...rows, { text: 'where is the zebra now', team: 'login' }], {
      target: 'team',
    });
    const { data: learned } = await train({ ...data, weights: times(91, (i) => +(i < 90)) });
    expect(learned.columns[0].words).toEqual(model.data.columns[0].words);
  });

  it('are searched over C alone', async () => {
    const { cells, best } = await tune(rows, { target: 'team' });
    expect(new Set(cells.flatMap(({ parameters }) => Object.keys(parameters)))).toEqual(new Set(['C']));
    expect(best.score).toBeGreaterThan(0.95);
  });
});

it('flags no more than about ν of the new texts with a one-class model', async () => {
  const data = await read(join(root, 'notebooks/data/messages.csv'), { target: 'team' });
  const [seen, unseen] = split(data).map(({ x }) => ({ x }));
  const flagged = async (model) => 1 - (await evaluate(model, unseen)).inliers;
  const model = await train(seen, { task: 'one-class', nu: 0.1 });
  expect(await flagged(model)).toBeLessThan(0.15);
  expect(model.predict([{ message: 'klaatu barada nikto' }])).toEqual([-1]);
  const plain = await train(seen, { task: 'one-class', nu: 0.1, solver: 'linear-one-class' });
  expect(await flagged(plain)).toBeGreaterThan(0.2);
  expect(plain.report.objective).toBe(model.report.objective);
});

describe('files of text', () => {
  it('takes the last column that is not text for the target', async () => {
    const lines = messages(60).map(({ text, team }) => `${team}\t${text}`);
    const { target, source } = await read(file('label-first.tsv', ['team\tmessage', ...lines].join('\n')));
    expect([target, source.warnings]).toEqual([
      'team',
      [expect.stringMatching(/last column that is not text, "team"/)],
    ]);
  });

  it('keep messages that look like comments or totals', async () => {
    const odd = ['# one of my orders', '#late again', 'Total'];
    const lines = [...rows.map(({ text }) => text), ...odd].map((text, i) => `${text},${i % 2}\n`);
    expect(textsOf(await read(file('odd.csv', `text,y\n${lines.join('')}`))).slice(90)).toEqual(odd);
  });

  it.each(['', 'Text\n'])('may be a text a line, commas and all, under the header %j', async (header) => {
    const texts = ['Hello, where is my parcel', '"Locked" out, again', '', 'A refund, please'];
    const path = file('lines.txt', header + texts.join('\n'));
    const data = await read(path, { like: model, target: false });
    expect(textsOf(data)).toEqual(texts);
    expect(/first line is not the header "text"/.test(data.source.warnings.join())).toBe(!header);
  });

  it("may have the training file's columns and no header", async () => {
    const data = await read(file('bare.csv', 'my parcel,delivery\n"a refund, please",billing\n'), {
      like: model,
    });
    expect([textsOf(data), data.y]).toEqual([
      ['my parcel', 'a refund, please'],
      ['delivery', 'billing'],
    ]);
  });

  it("are ARFF's strings, and not its listed categories", async () => {
    const listed = rows.slice(0, 4).map(({ text }) => `'${text}'`);
    const head = `@relation r\n@attribute a string\n@attribute b {${listed}}\n@attribute y {0,1}\n@data\n`;
    const { source } = await read(
      file('r.arff', head + listed.map((text, i) => `${text},${text},${i % 2}\n`).join('')),
    );
    expect(source.columns.map(({ type }) => type)).toEqual(['text', 'categorical', 'categorical']);
  });

  it('may be a folder for each class, and then a folder to predict', async () => {
    rows.forEach(({ text, team }, i) => file(`classes/${team}/${i}.txt`, `${text}\n`));
    for (const name of ['README', 'login/.DS_Store']) file(`classes/${name}`, '\0');
    const data = await read(join(folder, 'classes'));
    expect(data.source).toMatchObject({ rows: 90, warnings: [expect.stringMatching(/README/)] });
    expect((await train(data)).data.columns).toEqual(model.data.columns);
    expect((await evaluate(model, await read(join(folder, 'classes'), { like: model }))).accuracy).toBe(1);

    file('inbox/10.txt', 'my password');
    file('inbox/9.txt', Buffer.from('the invoice of the café', 'latin1'));
    const later = (options) => read(join(folder, 'inbox'), { like: model, keep: ['file'], ...options });
    await expect(later()).rejects.toThrow(refusal('invalid-file', /9\.txt.*encoding/));
    const { x, kept } = await later({ encoding: 'latin1' });
    expect([kept.file, model.predict(x)]).toEqual([
      ['9.txt', '10.txt'],
      ['billing', 'login'],
    ]);
    await expect(read(folder)).rejects.toThrow(refusal('invalid-file', /"classes" has folders/));
  });
});

describeWithData('public text', () => {
  it("about ν of sms's new messages are flagged by a one-class model", async () => {
    const [seen, unseen] = split(await read(dataPath('text/sms.tsv'), { rows: 3000 }));
    const model = await train({ x: seen.x }, { task: 'one-class', nu: 0.2 });
    expect(1 - (await evaluate(model, { x: unseen.x })).inliers).toBeCloseTo(0.2, 1);
  });

  it('banking77 is routed with 91% accuracy by a file of under 3 MB', { timeout: 120_000 }, async () => {
    const fitted = await train(await read(dataPath('text/banking77.train.csv.gz'), { target: 'category' }));
    const test = await read(dataPath('text/banking77.test.csv.gz'), { like: fitted });
    expect((await evaluate(fitted, test)).accuracy).toBeGreaterThan(0.91);
    expect(serialize(fitted).length).toBeLessThan(3e6);
  });

  it(
    'sms loses no line to its stray quotes, and is sorted with 99% accuracy',
    { timeout: 60_000 },
    async () => {
      const path = dataPath('text/sms.tsv');
      const fitted = await train(await read(path, { target: '1', rows: 4000 }));
      const rest = file('rest.tsv', readFileSync(path, 'utf8').split('\n').slice(4000).join('\n'));
      const { rows: count, accuracy } = await evaluate(fitted, await read(rest, { like: fitted }));
      expect(count).toBe(1574);
      expect(accuracy).toBeGreaterThan(0.99);
    },
  );

  it("titanic's names and tickets are no text", async () => {
    const { source } = await read(dataPath('tables/titanic.csv'), { target: 'Survived' });
    expect(source.columns.filter(({ type }) => type === 'text')).toEqual([]);
  });
});
