/** A file as a stream of bytes, unpacked if need be. A pipe works too. */
import { closeSync, createReadStream, openSync, readSync } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import { SvmlabError } from '@svmlab/core';
import { aborted, badFile, fileError } from './errors.js';
import { packingOf, unpack, withoutPacking } from './packed/packings.js';
import type { Archive, Member } from './packed/zip.js';

const CHUNK_BYTES = 1 << 18;
const HEAD_BYTES = 1 << 16;
/** Of a format that is read from its end, when it comes packed or through a pipe. */
const MOST_HELD_BYTES = 2 ** 30;
/** Text packs about so many times smaller. */
const USUAL_PACKING = 5;

export interface Input {
  readonly path: string;
  /** What the file would be called once unpacked. */
  readonly name: string;
  /** The first 64 KiB or more, or all of a shorter file. `chunks` begins with these bytes. */
  readonly head: Buffer;
  /** A `seekable` file's chunk is overwritten by the next. */
  readonly chunks: AsyncIterable<Buffer>;
  /** A guess at the number of bytes; 0 for a pipe. */
  readonly size: number;
  /** It is a plain file, which can be opened again at any place. */
  readonly seekable: boolean;
  /** Of a workbook, or of NumPy's arrays. */
  readonly archive?: Archive;
  /** It was taken out of a zip archive. */
  readonly isMember?: true;
  readonly signal?: AbortSignal;
  close(): void;
}

async function peek(
  known: Pick<Input, 'path' | 'name' | 'size' | 'signal' | 'isMember'> & Partial<Pick<Input, 'close'>>,
  stream: AsyncIterable<Buffer>,
): Promise<Input> {
  const { path, signal } = known;
  const iterator = stream[Symbol.asyncIterator]();
  function close(): void {
    iterator.return?.().catch(() => {});
    known.close?.();
  }
  async function next(): Promise<Buffer | undefined> {
    try {
      if (signal?.aborted) throw aborted(path);
      return (await iterator.next()).value;
    } catch (error) {
      close();
      throw error instanceof SvmlabError ? error : fileError(path, 'read', error);
    }
  }
  const first: Buffer[] = [];
  for (let size = 0, chunk; size < HEAD_BYTES && (chunk = await next()); size += chunk.length)
    first.push(chunk);
  const head = Buffer.concat(first);
  async function* chunks() {
    for (let chunk: Buffer | undefined = head; chunk; chunk = await next()) {
      yield chunk;
      // A decoder that has all its input never waits, and an abort could not get in.
      if (signal) await setImmediate();
    }
  }
  return { ...known, head, chunks: chunks(), seekable: false, close };
}

/** Blocking reads into one buffer take a third of a stream's time. The event loop runs between them. */
async function* readInPlace(path: string, signal?: AbortSignal): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    for (let at = 0, length; (length = readSync(file, buffer, 0, CHUNK_BYTES, at)) > 0; at += length) {
      yield buffer.subarray(0, length);
      await setImmediate();
      if (signal?.aborted) throw aborted(path);
    }
  } catch (error) {
    throw fileError(path, 'read', error);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** A whole gzip file ends with the size of its last member, modulo 2³². Deflate packs no more than 1,032 to 1. */
async function gunzippedSize({ path, size }: Input): Promise<number> {
  if (size < 4) return size;
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(4), 0, 4, size - 4).finally(() => file.close());
  return Math.min(Math.max(buffer.readUInt32LE(), size), 1032 * size);
}

/** All the bytes of an input that is not `seekable`. */
export async function holdWhole({ path, chunks }: Input): Promise<Buffer> {
  const held: Buffer[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    held.push(chunk);
    if ((length += chunk.length) > MOST_HELD_BYTES)
      throw new SvmlabError('too-large', `${path}: it is over 1 GiB once unpacked. Save it as a plain file.`);
  }
  return Buffer.concat(held);
}

async function openZip(input: Input, sheet?: string): Promise<Input> {
  const { path, signal } = input;
  const { chooseMember, openArchive } = await import('./packed/zip.js');
  const archive = await openArchive(path, input.seekable ? undefined : await holdWhole(input));
  function close(): void {
    archive.close();
    input.close();
  }
  if (archive.holds !== 'files') return { ...input, archive, close };
  try {
    const name = chooseMember(path, archive, sheet);
    const { size, chunks } = archive.members.get(name)!;
    return await peek({ path, name, size: input.size && size, signal, isMember: true, close }, chunks());
  } catch (error) {
    close();
    throw error;
  }
}

const isZip = ({ head, archive }: Input) => !archive && /^504b(0304|0506)/.test(head.toString('hex', 0, 4));

async function unpacked(input: Input): Promise<Input> {
  const { path, head, chunks, seekable } = input;
  const packing = packingOf(head);
  if (!packing) return input;
  const size = packing.name === 'gzip' && seekable ? await gunzippedSize(input) : USUAL_PACKING * input.size;
  return peek({ ...input, name: withoutPacking(input.name), size }, unpack(path, packing, chunks));
}

/** `sheet` chooses among the members of a zip archive. */
export async function openInput(path: string, signal?: AbortSignal, sheet?: string): Promise<Input> {
  const stream = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  const close = () => void stream.on('error', () => {}).destroy();
  let input = await peek({ path, name: path, size: 0, signal, close }, stream);
  try {
    const stats = await stat(path);
    if (stats.isFile() && stats.size > 0) input = { ...input, size: stats.size, seekable: true };
    // A zip archive may hold a gzipped table, or a workbook.
    input = await unpacked(input);
    if (isZip(input)) input = await openZip(input, sheet);
    if (input.isMember) input = await unpacked(input);
    if (isZip(input)) input = await openZip(input);
    if (isZip(input) || packingOf(input.head)) throw badFile(path, 'it is packed twice. Unpack it first.');
  } catch (error) {
    input.close();
    throw error;
  }
  return input.seekable ? { ...input, chunks: readInPlace(path, signal) } : input;
}

async function whileOpen<T>(input: Input, use: (input: Input) => Promise<T>): Promise<T> {
  try {
    return await use(input);
  } finally {
    input.close();
  }
}

/** Opens a file for as long as `use` runs. */
export const withInput = async <T>(
  path: string,
  signal: AbortSignal | undefined,
  use: (input: Input) => Promise<T>,
  sheet?: string,
) => whileOpen(await openInput(path, signal, sheet), use);

/** Opens a member of the input's archive for as long as `use` runs. */
export const withMember = async <T>(
  { path, name, signal }: Input,
  { size, chunks }: Member,
  use: (input: Input) => Promise<T>,
) => whileOpen(await peek({ path, name, size, signal }, chunks()), use);
