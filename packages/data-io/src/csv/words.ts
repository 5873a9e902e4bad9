/** A column's different words, held as bytes. A string is made only when one is asked for. */
import { SvmlabError } from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { resized, type Words } from '../table/cells.js';

/** Every column's words have one shape and the same functions, which keeps the loop over cells quick. */
export interface ByteWords extends Words {
  count: number;
  text: Buffer;
  offsets: Uint32Array;
  /** Pairs: one more than a word's code, and its hash. At most half are taken. */
  slots: Int32Array;
}

/** Random, so that no file can be made whose words all collide. The codes do not depend on it. */
const SEED = (Math.random() * 2 ** 32) | 0;

const MOST_BYTES = 2 ** 31 - 1;

const tooMuchText = () =>
  new SvmlabError(
    'too-large',
    `A column has over 2 GiB of different text. Take a part with ${named('rows')}, or remove the column.`,
  );

function at(this: ByteWords, code: number): string {
  return this.text.toString('utf8', this.offsets[code], this.offsets[code + 1]);
}

export const createByteWords = (): ByteWords => ({
  count: 0,
  at,
  text: Buffer.alloc(0),
  offsets: new Uint32Array(8),
  slots: new Int32Array(64),
});

function doubled(old: Int32Array): Int32Array {
  const slots = new Int32Array(2 * old.length);
  const mask = slots.length - 2;
  for (let from = 0; from < old.length; from += 2) {
    if (old[from] === 0) continue;
    let slot = old[from + 1] & mask;
    while (slots[slot] !== 0) slot = (slot + 2) & mask;
    slots[slot] = old[from];
    slots[slot + 1] = old[from + 1];
  }
  return slots;
}

function append(words: ByteWords, bytes: Buffer, start: number, end: number): number {
  const code = words.count++;
  let to = words.offsets[code];
  if (to + end - start > words.text.length) {
    if (to + end - start > MOST_BYTES) throw tooMuchText();
    const larger = Buffer.allocUnsafe(Math.min(MOST_BYTES, 2 * (to + end - start)));
    words.text.copy(larger, 0, 0, to);
    words.text = larger;
  }
  const { text } = words;
  for (let from = start; from < end; from++) text[to++] = bytes[from];
  if (code + 1 === words.offsets.length) words.offsets = resized(words.offsets, 2 * words.offsets.length);
  words.offsets[code + 1] = to;
  if (4 * words.count > words.slots.length) words.slots = doubled(words.slots);
  return code;
}

/** The code of the word in `bytes[start..end)`. */
export function codeOfWord(words: ByteWords, bytes: Buffer, start: number, end: number): number {
  const { slots, offsets, text } = words;
  let hash = SEED | 0;
  for (let from = start; from < end; from++) hash = Math.imul(hash ^ bytes[from], 0x01000193);
  hash ^= hash >>> 15;
  const mask = slots.length - 2;
  let slot = hash & mask;
  for (; slots[slot] !== 0; slot = (slot + 2) & mask) {
    if (slots[slot + 1] !== hash) continue;
    const code = slots[slot] - 1;
    let held = offsets[code] | 0;
    if (offsets[code + 1] - held !== end - start) continue;
    let from = start;
    while (from < end && text[held++] === bytes[from]) from++;
    if (from === end) return code;
  }
  slots[slot] = words.count + 1;
  slots[slot + 1] = hash;
  return append(words, bytes, start, end);
}
