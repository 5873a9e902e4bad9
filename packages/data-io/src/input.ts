/** A file as a stream of bytes, unzipped if need be. It is opened once, so a pipe works too. */
import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { SvmlabError } from '@svmlab/core';
import { fileError } from './errors.js';

const CHUNK_BYTES = 1 << 18;
const HEAD_BYTES = 1 << 16;

export interface Input {
  readonly path: string;
  /** The first 64 KiB or more, or all of a shorter file. `chunks` begins with these bytes. */
  readonly head: Buffer;
  readonly chunks: AsyncIterable<Buffer>;
  close(): void;
}

async function peek(path: string, stream: Readable, signal?: AbortSignal): Promise<Input> {
  const iterator: AsyncIterator<Buffer> = stream[Symbol.asyncIterator]();
  async function next(): Promise<Buffer | undefined> {
    if (signal?.aborted) {
      stream.destroy();
      throw new SvmlabError('aborted', `Reading ${path} was aborted.`);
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

export async function openInput(path: string, signal?: AbortSignal): Promise<Input> {
  const raw = await peek(path, createReadStream(path, { highWaterMark: CHUNK_BYTES }), signal);
  if (raw.head[0] !== 0x1f || raw.head[1] !== 0x8b) return raw;
  const { createGunzip } = await import('node:zlib');
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES });
  // A failure at any stage reaches the reader through `gunzip`.
  pipeline(Readable.from(raw.chunks, { objectMode: false }), gunzip, raw.close);
  return peek(path, gunzip, signal);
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
