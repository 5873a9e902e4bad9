/**
 * Cuts text into words, and a word into pieces. Every class of characters is a fixed range, because `Intl.Segmenter`
 * and `\p{L}` change with the runtime's version of Unicode. Saved vocabularies depend on all of this, so it cannot change.
 */

/** Blocks whose cases and compatible forms Unicode settled long ago. A run is bounded, as ordering accents is quadratic. */
const SETTLED =
  /[\u0900-\u11ff!-\u052f\u0531-\u0556\u0590-\u06ff\u1e00-\u206f\u2100-\u24ff\u2f00-\ud7a3\uf900-\uffef\u{1d400}-\u{1d7ff}]{1,500}/gu;

/** What changes only the look of a text, and comes or goes as it is copied: soft hyphens, variation selectors, loose joiners. */
const UNSEEN = /[\ufe00-\ufe0f\xad]|\u200d(?![\u2190-\u2bff\u{1f000}-\u{1faff}])/gu;

const SPACE = '\0- \x7f-\xa0\u1680\u2000-\u200b\u200d-\u200f\u2028-\u202f\u205f-\u206f\u3000\ufeff';
/** Each of these stands alone: punctuation, symbols, Han characters and emoji. */
const SINGLE =
  '!-/:-@[-`{-~\xa1-\xbf\xd7\xf7\u0589\u05be\u060c\u061b\u061f\u06d4\u0964\u0965\u0f0b-\u0f12\u104a\u104b\u1361-\u1368\u17d4' +
  '\u2010-\u2027\u2030-\u205e\u20a0-\u2bff\u3001-\u303f\u30fb\u3400-\u9fff\uf900-\ufaff\u{1f000}-\u{1faff}\u{20000}-\u{3ffff}';
const LETTER = `[^${SPACE}${SINGLE}\u3041-\u30ff]`;

/** A flag; a single with the emoji joined to it; hiragana; katakana; or other letters and digits, as in "don't". */
const WORD = new RegExp(
  `[\u{1f1e6}-\u{1f1ff}]{2}|[${SINGLE}](?:[\u{1f3fb}-\u{1f3ff}]|\u200d[${SINGLE}]){0,9}` +
    `|[\u3041-\u30a0]{1,64}|[\u30a1-\u30fa\u30fc-\u30ff]{1,64}|${LETTER}{1,64}(?:'${LETTER}{1,64})?`,
  'gu',
);

/** In lower case, and with one form for each character. A script such as Thai gives a phrase for a word. */
export function wordsOf(text: string): string[] {
  const folded = /[^\0-~]/.test(text)
    ? text
        .replace(UNSEEN, '')
        .replace(SETTLED, (run) => run.normalize('NFKC').toLowerCase())
        .replaceAll('’', "'")
    : text.toLowerCase();
  return folded.match(WORD) ?? [];
}

export const codePoints = (text: string) => Array.from(text, (character) => character.codePointAt(0)!);

/**
 * Every run of 2 to 5 characters in the word with a space on each side; of one character, only the first run. Each is
 * its node in a trie, or 0 if it has none. `next` gives a node's child, and the root is 0.
 */
export function piecesOf(word: string, next: (node: number, character: number) => number): number[] {
  const characters = codePoints(` ${word} `);
  if (characters.length === 3) characters.pop();
  const pieces = [];
  for (let from = 0; from < characters.length - 1; from++) {
    let node = next(0, characters[from]);
    for (let k = from + 1; k < from + 5 && k < characters.length; k++)
      pieces.push((node &&= next(node, characters[k])));
  }
  return pieces;
}
