import { isUtf8 } from 'node:buffer';
import { SvmlabError } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { badFile } from '../errors.js';
import type { Input } from '../input.js';

/** In bytes. */
export const LONGEST_ROW = 2 ** 24;

const MOST_LINES = 50_000_000;

const LINE_FEED = 10;
const RETURN = 13;
const BYTE_ORDER_MARK = Buffer.from('\uFEFF');

export const rowTooLong = (place: string) =>
  new SvmlabError(
    'too-large',
    `${place}: a row is longer than 16 MiB. Look for a quote that is never closed, or for missing line breaks.`,
  );

/** Empty lines count too, so that a file of nothing else is not gone through for minutes. */
export function checkLines(path: string, lines: number): void {
  if (lines > MOST_LINES)
    throw new SvmlabError(
      'too-large',
      `${path}: it has over 50 million lines. Take a part with ${named('rows')}.`,
    );
}

function createDecoder(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    const message = `read: encoding is ${showValue(encoding)}. It must be one like utf-8, utf-16le or windows-1252.`;
    throw new SvmlabError('invalid-option', message);
  }
}

const HAS_NUL = 'it holds NUL characters, which plain text does not';

const notText = (path: string, problem: string) =>
  badFile(
    path,
    `${problem}. Save it as UTF-8, or name its encoding, as in ${named('encoding', 'windows-1252')} or ${named('encoding', 'utf-16le')}.`,
  );

async function* inUtf8({ path, chunks }: Input, encoding = 'utf-8'): AsyncGenerator<Buffer> {
  const decoder = createDecoder(encoding);
  if (decoder.encoding === 'utf-8') return yield* chunks;
  function transcode(chunk?: Buffer): Buffer {
    try {
      return Buffer.from(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch {
      throw notText(path, `it is not ${encoding.toUpperCase()} text`);
    }
  }
  for await (const chunk of chunks) yield transcode(chunk);
  yield transcode();
}

/** A small file that is one text. */
export function decodeWhole(path: string, bytes: Buffer, encoding = 'utf-8'): string {
  const decoder = createDecoder(encoding);
  let text;
  try {
    text = decoder.decode(bytes);
  } catch {
    throw notText(path, `it is not ${encoding.toUpperCase()} text`);
  }
  if (text.includes('\0')) throw notText(path, HAS_NUL);
  return text;
}

/** In place: each line ends in a plain line feed, and the byte-order marks that joining files leaves are gone. */
function tidied(path: string, bytes: Buffer): Buffer {
  if (!isUtf8(bytes)) throw notText(path, 'it is not UTF-8 text');
  if (bytes.includes(0)) throw notText(path, HAS_NUL);
  if (!bytes.includes(RETURN) && !bytes.includes(BYTE_ORDER_MARK)) return bytes;
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf) at += 2;
    else if (byte !== RETURN) bytes[length++] = byte;
    else {
      if (bytes[at + 1] === LINE_FEED) at++;
      else if (bytes[at + 1] === RETURN && bytes[at + 2] === LINE_FEED) at += 2;
      bytes[length++] = LINE_FEED;
    }
  }
  return bytes.subarray(0, length);
}

/** The text as UTF-8, in pieces of whole lines that end in plain line feeds. A piece is overwritten by the next. */
export async function* linePieces(
  input: Input,
  encoding?: string,
  longest = { bytes: LONGEST_ROW, tooLarge: rowTooLong },
): AsyncGenerator<Buffer> {
  const { path } = input;
  let held = Buffer.alloc(0);
  let length = 0;
  for await (const chunk of inUtf8(input, encoding)) {
    if (length + chunk.length >= held.length)
      held = Buffer.concat([held.subarray(0, length)], 2 * (length + chunk.length) + 1);
    // A return at the very end may have its line feed in the next chunk.
    const cut = chunk.lastIndexOf(LINE_FEED) + 1 || chunk.subarray(0, -2).lastIndexOf(RETURN) + 1;
    if (cut > 0) {
      yield tidied(path, held.subarray(0, length + chunk.copy(held, length, 0, cut)));
      length = 0;
    }
    if ((length += chunk.copy(held, length, cut)) > longest.bytes) throw longest.tooLarge(path);
  }
  if (length > 0) yield tidied(path, held.fill(LINE_FEED, length, length + 1).subarray(0, length + 1));
}

/** Calls `visit` with each line that is not blank, trimmed, until it returns false. */
export async function eachLine(
  input: Input,
  encoding: string | undefined,
  visit: (text: string, line: number) => boolean,
): Promise<void> {
  let line = 0;
  for await (const piece of linePieces(input, encoding)) {
    checkLines(input.path, line);
    for (const text of piece.toString('utf8', 0, piece.length - 1).split('\n')) {
      line++;
      if (text.trim() !== '' && !visit(text.trim(), line)) return;
    }
  }
}
