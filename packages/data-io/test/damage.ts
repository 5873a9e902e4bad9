/** Damages valid files, and checks that a reader answers with a result or with one of our errors. */
import { SvmlabError } from '@svmlab/core';
import fc from 'fast-check';
import { expect } from 'vitest';
import { stress } from '../../../test/support/stress.js';

/** Settings for fast-check. SVMLAB_SEED gives a long run other cases. */
export const runs = (quick, long = 50 * quick) => ({
  seed: Number(process.env.SVMLAB_SEED ?? 1),
  numRuns: stress(quick, long),
});

const marks = [
  ...' \t\n\r"\'\\,;|:#%.-+e{}[]@?\0\uFEFFé0',
  '\r\n',
  '""',
  ', "',
  '# ',
  'qid:',
  ' 0:1',
  'NaN',
  'null',
];
const numbers = '0 -1 1.5 65535 99999999 100000000 2147483648 4294967297 1e308 1e999 1e-999 9007199254740993';

const place = fc.nat(9999);
const splice = (bytes, at, removed, added = '') =>
  Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + removed)]);

/** Replaces or moves one of the matches of `pattern`. */
function rewrite(bytes, pattern, k, replacement) {
  const matches = [...bytes.toString('latin1').matchAll(pattern)];
  const match = matches[k % matches.length];
  return match ? splice(bytes, match.index, match[0].length, replacement(match[0])) : bytes;
}

const edits = {
  flip: (bytes, at, k) => splice(bytes, at, 1, [bytes[at] ^ (1 << (k % 8))]),
  cutShort: (bytes, at) => bytes.subarray(0, at),
  remove: (bytes, at, k) => splice(bytes, at, 1 + (k % 12)),
  copy: (bytes, at, k) => splice(bytes, at, 0, bytes.subarray(k % bytes.length).subarray(0, 1 + (k % 41))),
  insert: (bytes, at, k) => splice(bytes, at, 0, marks[k % marks.length]),
  overwrite: (bytes, at, k) => splice(bytes, at, 1, marks[k % marks.length]),
  hugeWord: (bytes, at, k) => splice(bytes, at, 4, [[0, 5, 127, 255][k % 4], 255, 255, 255]),
  number: (bytes, at, k) => rewrite(bytes, /\d+/g, at, () => numbers.split(' ')[k % 12]),
  line: (bytes, at, k) => rewrite(bytes, /.*\n/g, at, (line) => line.repeat(2 * (k % 2))),
};

/** The file after one to three edits. */
export const damaged = (valid) =>
  fc
    .array(fc.noBias(fc.tuple(fc.constantFrom(...Object.values(edits)), place, place)), {
      minLength: 1,
      maxLength: 3,
    })
    .map((steps) =>
      steps.reduce((bytes, [edit, at, k]) => edit(bytes, at % (bytes.length + 1), k), Buffer.from(valid)),
    );

/** The file with a short piece repeated to `size` bytes. Quadratic work on that outlasts any test. */
export const stretched = (valid, size) =>
  fc
    .noBias(fc.tuple(place, fc.nat(6), fc.array(fc.constantFrom(...marks), { minLength: 1, maxLength: 2 })))
    .map(([k, length, others]) => {
      const bytes = Buffer.from(valid);
      const at = k % bytes.length;
      return splice(
        bytes,
        at,
        0,
        Buffer.alloc(size, length > 0 ? bytes.subarray(at, at + length) : others.join('')),
      );
    });

/** What `reading` gives, or undefined if it refuses. Neither may take memory out of proportion to `size`. */
export async function resultOf(reading, size = 0) {
  const before = process.memoryUsage().arrayBuffers;
  const result = await reading().catch((error) => {
    if (!(error instanceof SvmlabError)) throw error;
    expect(error.message.length).toBeLessThan(3000);
    expect(error.message).not.toMatch(/\[object Object\] is|line (NaN|undefined)/);
  });
  expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(2 ** 26 + 200 * size);
  return result;
}
