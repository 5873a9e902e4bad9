/** A file as a stream of bytes, unzipped if need be. A pipe works too. */
import { closeSync, createReadStream, openSync, readSync } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { pipeline, Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { SvmlabError } from '@svmlab/core';
import { aborted, fileError } from './errors.js';

const CHUNK_BYTES = 1 << 18;
const HEAD_BYTES = 1 << 16;

export interface Input {
  readonly path: string;
  /** The first 64 KiB or more, or all of a shorter file. `chunks` begins with these bytes. */
  readonly head: Buffer;
  /** A `seekable` file's chunk is overwritten by the next. */
  readonly chunks: AsyncIterable<Buffer>;
  /** A guess at the number of bytes; 0 for a pipe. */
  readonly size: number;
  /** It is a plain file, which can be opened again at any place. */
  readonly seekable: boolean;
  close(): void;
}

async function peek(
  path: string,
  stream: Readable,
  signal?: AbortSignal,
): Promise<Omit<Input, 'size' | 'seekable'>> {
  const iterator: AsyncIterator<Buffer> = stream[Symbol.asyncIterator]();
  async function next(): Promise<Buffer | undefined> {
    if (signal?.aborted) {
      stream.destroy();
      throw aborted(path);
    }
    try {
      return (await iterator.next()).value;
    } catch (error) {
      throw error instanceof SvmlabError ? error : fileError(path, 'read', error);
    }
  }
  const first: Buffer[] = [];
  for (let size = 0, chunk; size < HEAD_BYTES && (chunk = await next()); size += chunk.length)
    first.push(chunk);
  const head = Buffer.concat(first);
  async function* chunks() {
    for (let chunk: Buffer | undefined = head; chunk; chunk = await next()) yield chunk;
  }
  return { path, head, chunks: chunks(), close: () => void stream.destroy() };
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
async function sizeOf(path: string, zipped: boolean): Promise<number> {
  const stats = await stat(path);
  if (!stats.isFile()) return 0;
  if (!zipped || stats.size < 4) return stats.size;
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(4), 0, 4, stats.size - 4).finally(() => file.close());
  return Math.min(Math.max(buffer.readUInt32LE(), stats.size), 1032 * stats.size);
}

export async function openInput(path: string, signal?: AbortSignal): Promise<Input> {
  const raw = await peek(path, createReadStream(path, { highWaterMark: CHUNK_BYTES }), signal);
  const zipped = raw.head[0] === 0x1f && raw.head[1] === 0x8b;
  const size = await sizeOf(path, zipped);
  if (!zipped)
    return { ...raw, ...(size > 0 && { chunks: readInPlace(path, signal) }), size, seekable: size > 0 };
  const { createGunzip } = await import('node:zlib');
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES });
  // A failure at any stage reaches the reader through `gunzip`.
  pipeline(Readable.from(raw.chunks, { objectMode: false }), gunzip, raw.close);
  return { ...(await peek(path, gunzip, signal)), size, seekable: false };
}

/** Opens a file for as long as `use` runs. */
export async function withInput<T>(
  path: string,
  signal: AbortSignal | undefined,
  use: (input: Input) => Promise<T>,
): Promise<T> {
  const input = await openInput(path, signal);
  try {
    return await use(input);
  } finally {
    input.close();
  }
}
