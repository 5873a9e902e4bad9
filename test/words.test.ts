/** A saved vocabulary depends on how text is cut, so that is pinned for every character, in Node and in the browsers. */
import { readFileSync } from 'node:fs';
import puppeteer from 'puppeteer-core';
import { expect, it, onTestFinished } from 'vitest';
import { wordsOf } from '../packages/model/dist/columns/words.js';
import { browsers } from './support/browser.js';
import { describeWith } from './support/resources.js';

/** Of the words in every code point: by itself, after a capital, before an accent, and beside its neighbour. */
function fingerprint(cut) {
  let hash = 0;
  for (let from = 0; from < 0x110000; from += 256) {
    const characters = Array.from({ length: 256 }, (_, k) => String.fromCodePoint(from + k));
    const alone = from < 0x20000 ? characters.map((each) => `${each} Σ${each}\u0301`).join(' ') : '';
    const words = cut(`${alone} ${characters.join('')}`).join(' ');
    for (let k = 0; k < words.length; k++) hash = (Math.imul(hash, 31) + words.charCodeAt(k)) | 0;
  }
  return hash;
}

const FINGERPRINT = -270744969;

it.each([
  ['Don’t PAY £1,50!', "don't pay £ 1 , 50 !"],
  ['Cafe\u0301\u00a0ＮＯ１ 𝐛𝐨𝐥𝐝', 'café no1 bold'],
  ['カードが届かないiPhone', 'カード が 届 かない iphone'],
  ['ok👍🏽👨‍👩‍👧🇫🇷🇩🇪❤️', 'ok 👍🏽 👨‍👩‍👧 🇫🇷 🇩🇪 \u2764'],
  ['re\u00adfund \ufe0f \u200d', 'refund'],
  ['नमस्ते। 안녕 ПРИВЕТ', 'नमस्ते । 안녕 привет'],
])('cuts %s', (text, words) => expect(wordsOf(text)).toEqual(words.split(' ')));

it('cuts a run of any length into words of a bounded one', () => {
  expect(new Set(wordsOf(`a${'\u0323\u0301'.repeat(320_000)}`).map(({ length }) => length <= 64))).toEqual(
    new Set([true]),
  );
});

it('cuts every character as it always has', () => expect(fingerprint(wordsOf)).toBe(FINGERPRINT));

for (const [name, options] of Object.entries(browsers))
  describeWith(name, !!options.executablePath, `in ${name}`, () => {
    it('every character is cut the same', { timeout: 180_000 }, async () => {
      const browser = await puppeteer.launch({ ...options, timeout: 120_000 });
      onTestFinished(() => browser.close());
      const source = readFileSync(
        new URL('../packages/model/dist/columns/words.js', import.meta.url),
        'utf8',
      );
      const script = `{${source.replace(/^export /gm, '')}\n(${fingerprint})(wordsOf)}`;
      expect(await (await browser.newPage()).evaluate(script)).toBe(FINGERPRINT);
    });
  });
