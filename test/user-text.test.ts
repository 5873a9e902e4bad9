/** A user's words stay text in every view, figure, page, terminal and CSV: classes, tags, columns, cells, words and sheets. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { JSDOM } from 'jsdom';
import Papa from 'papaparse';
import * as lab from 'svmlab';
import { describe, expect, it } from 'vitest';
import { toBundle } from '../packages/notebook/dist/views/blocks.js';
import { viewOf } from '../packages/notebook/dist/views/index.js';
import { commandLine } from '../packages/svmlab/test/in-process.js';
import { without, workspace } from '../packages/svmlab/test/support.js';
import { describeWithChromium, launchChromium } from './support/browser.js';
import { describeWithPeers, peerPath } from './support/resources.js';

const TAG = '<img src=x onerror=a()>';
const NAMES = [TAG, '=1+1 $a$ %{x}', '__proto__', '</script>\u001b[2J\u009b\u202e税'];
const NOTE = '<a href=x>note</a>';
const SIZE = '<b>size</b>';
const KIND = '@<i>kind</i>';
const WORDS = ['constructor', 'tostring', '__proto__', '<'];

const rows = Array.from({ length: 80 }, (_, i) => ({
  id: `<u>${i}</u>`,
  [NOTE]: `we wrote ${WORDS[i % 4]} in the note of day ${i}`,
  [SIZE]: (i % 4) + Math.sin(i) / 2,
  [KIND]: NAMES[i % 3],
  y: NAMES[i % 4],
}));
const tagged = rows.map((row, i) => ({ ...row, y: i % 5 ? [row.y] : [row.y, NAMES[(i + 1) % 4]] }));
const measured = without(rows, 'y', NOTE);
const odd = [{ ...measured[0], [SIZE]: 40 }, { ...measured[1], id: TAG, [SIZE]: -40 }, ...measured];

const router = await lab.train(rows, { target: 'y', calibrate: 'platt', abstain: 0.2, coverage: 0.9 });
const tagger = await lab.train(tagged, { target: 'y' });
const watcher = await lab.train(measured, { task: 'one-class' });

async function resultsOf(model, data) {
  const table = await lab.fromRows(data, { target: 'y' });
  const blank = { ...data[0], [NOTE]: 'nothing known', [SIZE]: 1.5, [KIND]: null };
  const wrong = data.map((row, i) => ({ ...row, y: data.at(i - 1).y }));
  return {
    rows: data,
    table,
    model,
    summary: await lab.inspect(table),
    scores: await lab.evaluate(model, [blank, ...data]),
    explained: await lab.explain(model, data, { repeats: 1 }),
    row: await lab.explain(model, data, { row: 0 }),
    dependence: await lab.explain(model, data, { dependence: true, points: 3 }),
    answers: model.answers([blank, ...data], { top: 4 }),
    classScores: model.classScores(data),
    mistakes: await lab.mistakes(model, wrong, { top: 40 }),
  };
}
const routed = await resultsOf(router, rows);
const tags = await resultsOf(tagger, tagged);
const anomalies = await lab.explain(watcher, odd, { anomalies: true });

const CONTROL = /[^\P{Cc}\n]|\u202e/u;

describe('a notebook’s view', () => {
  const results = Object.entries({ routed, tags, oneClass: { anomalies } }).flatMap(([kind, parts]) =>
    Object.entries(parts).map(([name, value]) => [`${kind}: ${name}`, value]),
  );

  it.each(results)('of %s has the names, and only its own elements', (_, value) => {
    const { 'text/html': html, 'text/plain': text } = toBundle(viewOf(value));
    const fragment = JSDOM.fragment(html);
    expect([...fragment.querySelectorAll(':not(div, table, thead, tbody, tr, th, td, code)')]).toEqual([]);
    for (const shown of [fragment.textContent, text])
      expect(shown).toMatch(/<img src=x onerror=a\(\)>|<b>size<\/b>/);
    expect(html + text).not.toMatch(CONTROL);
    // Jupyter would typeset it.
    expect(html).not.toContain('$a$');
  });

  it('gives a model’s rule, its unanswered rows and its sets', () => {
    const textOf = (value) => toBundle(viewOf(value))['text/plain'];
    expect(textOf(router)).toMatch(/note<\/a> \(text\)[^]*no answer +under[^]*coverage +90.00%, by sets/);
    expect(textOf(routed.scores)).toMatch(/unanswered +accuracy of the answered[^]*where 90.00% was asked/);
    expect(textOf(routed.answers)).toMatch(/top 4 +set\n[^]*\(no answer\)/);
    expect(textOf(routed.classScores)).toMatch(/^Scores/);
    expect(textOf(tagger.probabilities(tagged))).toMatch(/^Probabilities/);
    expect(textOf(routed.explained)).toMatch(/^<img.*> +constructor, /m);
  });
});

const figures = [
  ...[routed, tags].flatMap(({ explained, row, dependence, table }) => [
    lab.plotWords(explained),
    lab.plotImportance(row),
    lab.plotDependence(dependence),
    lab.plotHistogram(table, SIZE),
  ]),
  lab.plotConfusion(routed.scores),
  lab.plotLabels(tags.scores),
  lab.plotBars(tags.table, 'y'),
  lab.plotAnomalies(anomalies),
];

describe('a figure', () => {
  it.each(figures.map((figure, k) => [k, figure]))('%i has no markup of the user’s', (_, figure) => {
    const json = JSON.stringify(figure);
    expect(json).toContain('&lt;img');
    expect(json).not.toMatch(/<(?!\/?(span|br|extra)\b)|\$a\$|; %\{x\}|\\u001b|undefined|NaN/);
  });

  it('counts a row under each of its labels, and says how many rows had no answer', () => {
    expect(lab.plotBars(tags.table, 'y').data[0].x).toEqual([24, 24, 24, 24]);
    expect(lab.plotConfusion(routed.scores).layout.title.text).toMatch(
      /answered rows are right.*got no answer/,
    );
  });
});

const { folder, path, write } = workspace();
const { run } = commandLine(folder);
write('rows.csv', Papa.unparse(rows));
write('tags.csv', Papa.unparse(tagged.map((row) => ({ ...row, y: row.y.join('|') }))));

async function printed(...commands) {
  let all = '';
  for (const command of commands) {
    const { code, stdout, stderr } = await run(...[command].flat());
    expect(code, stderr).toBe(0);
    all += stdout + stderr;
  }
  return all;
}

describe('the command line', () => {
  it.each([
    ['rows.csv', '--calibrate platt --coverage 0.9'],
    ['tags.csv', '--label-separator |'],
  ])('on %s sends no command to a terminal, and no formula to a spreadsheet', async (file, flags) => {
    const text = await printed(
      `train ${file} --target y ${flags} --test ${file} -o m.svm`,
      ...['', ' --row 4', ' --dependence'].map((more) => `explain m.svm ${file}${more}`),
      'inspect m.svm',
      ...['', ` --top 4 --scores --keep ${KIND}`].map((more) => `predict m.svm ${file}${more}`),
      `predict m.svm ${file} -o plain.csv`,
      `predict m.svm ${file} --top 4 --probabilities --keep ${KIND} -o full.csv`,
    );
    expect(text).toContain(TAG);
    expect(text).not.toMatch(CONTROL);
    for (const name of ['plain.csv', 'full.csv']) {
      const { data } = Papa.parse(readFileSync(path(name), 'utf8').trim(), { delimiter: ',' });
      expect(data.flat()).toEqual(expect.arrayContaining([TAG, `'${NAMES[1]}`, '__proto__']));
      expect(data.flat().filter((cell) => /^[=@]/.test(cell))).toEqual([]);
      expect(new Set(data.map(({ length }) => length)).size).toBe(1);
    }
    expect(readFileSync(path('full.csv'), 'utf8')).toContain(NAMES[3]);
    const json = await printed(`evaluate m.svm ${file} --json`);
    expect(json).not.toMatch(CONTROL);
    expect(
      JSON.parse(json).test[flags.includes('|') ? 'perLabel' : 'perClass'].map(({ label }) => label),
    ).toContain(NAMES[3]);
  });

  it('writes a row that a reader of CSV sees for no answer, and no two columns of one name', async () => {
    write('clash.csv', Papa.unparse(rows.map((row) => ({ ...row, prediction: 'old' }))));
    await printed(
      'train rows.csv --target y --abstain 0.5 -o m.svm',
      'predict m.svm rows.csv -o plain.csv',
      'predict m.svm clash.csv --keep prediction -o full.csv',
    );
    const lines = readFileSync(path('plain.csv'), 'utf8').split('\n').filter(Boolean);
    expect(lines).toHaveLength(rows.length);
    expect(lines).toContain('""');
    expect(readFileSync(path('full.csv'), 'utf8')).toMatch(/^kept_prediction,prediction\nold,/);
  });
});

describeWithChromium('a page', () => {
  it('draws every name as text', { timeout: 240_000 }, async () => {
    await lab.saveFigure(figures, path('figures.html'), { title: TAG, text: NAMES.join() });
    await printed(
      'train tags.csv --target y --label-separator | --report tags.html -o m.svm',
      'explain m.svm tags.csv --report explained.html',
    );
    const browser = await launchChromium();
    try {
      for (const name of ['figures', 'tags', 'explained']) {
        const page = await browser.newPage({ offline: true });
        const troubles = [];
        page.on('pageerror', (error) => troubles.push(error.message));
        await page.goto(pathToFileURL(path(`${name}.html`)).href, { timeout: 90_000 });
        await page.locator('figure:last-of-type .gtitle').waitFor({ timeout: 90_000 });
        expect(await page.locator('a[*|href], b, i, u, img').count()).toBe(0);
        expect(await page.locator('pre').textContent()).toContain(TAG);
        expect(await page.locator('svg text').allTextContents()).toEqual(
          expect.arrayContaining([...NAMES.slice(0, 3), ...WORDS.slice(0, 2)]),
        );
        expect(troubles).toEqual([]);
        await page.close();
      }
    } finally {
      await browser.close();
    }
  });
});

describeWithPeers('a sheet’s name', () => {
  it('stays text in a view and in a report', async () => {
    const script = `
import openpyxl
book = openpyxl.Workbook()
book.active.title = '${TAG}'
for sheet in book.active, book.create_sheet('other'):
    for row in [['n', 'y']] + [[i, 'ab'[i // 10]] for i in range(20)]: sheet.append(row)
book.save('book.xlsx')`;
    execFileSync(peerPath('python'), ['-c', script], { cwd: folder });
    await printed('train book.xlsx --report book.html');
    const view = toBundle(viewOf(await lab.read(path('book.xlsx'))))['text/html'];
    for (const html of [view, readFileSync(path('book.html'), 'utf8')]) {
      expect(html).not.toContain(TAG);
      expect(JSDOM.fragment(html).textContent).toContain(TAG);
    }
  });
});
