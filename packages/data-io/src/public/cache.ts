/** Downloaded and unpacked files. One appears in the cache only when it is whole and has been read without fault. */
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { mkdir, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { SvmlabError, type Job } from '@svmlab/core';
import { throwIfAborted } from '@svmlab/core/jobs';
import { counted } from '@svmlab/core/wording';
import { badFile, fileError } from '../errors.js';
import { read } from '../read.js';

export interface Store {
  readonly cache: string;
  readonly job: Job;
  readonly signal?: AbortSignal;
}

interface Bytes {
  readonly chunks: AsyncIterable<Uint8Array>;
  /** 0 if it is not known. */
  readonly size: number;
}

interface Origin {
  /** An address or a path. */
  readonly name: string;
  /** What tells this file from another of the same name. */
  readonly key: string;
  readonly verb: string;
  readonly leastRows: number;
  readonly remedy: string;
  open(): Promise<Bytes>;
}

const PROGRESS_MS = 50;

export const defaultCache = () =>
  join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'svmlab', 'data');

async function* watched({ chunks, size }: Bytes, phase: string, job: Job) {
  let done = 0;
  let last = 0;
  for await (const chunk of chunks) {
    done += chunk.length;
    if (Date.now() - last >= PROGRESS_MS) {
      last = Date.now();
      job.progress?.({ phase, fraction: size > 0 ? Math.min(1, done / size) : 0 });
    }
    throwIfAborted(job);
    yield chunk;
  }
  job.progress?.({ phase, fraction: 1 });
}

async function copy(origin: Origin, to: string, { job, signal }: Store): Promise<void> {
  const { name, verb, remedy } = origin;
  const given = watched(await origin.open(), `${verb} ${basename(name)}`, job);
  const chunks = name.endsWith('.bz2') ? (await import('../packed/bzip2.js')).unpackBzip2(given) : given;
  try {
    await pipeline(Readable.from(chunks), createWriteStream(to), { signal });
  } catch (cause) {
    throwIfAborted(job);
    const { path } = cause as NodeJS.ErrnoException;
    if (path === name) throw fileError(name, 'read', cause);
    if (['open', 'write'].includes((cause as NodeJS.ErrnoException).syscall!))
      throw fileError(dirname(to), 'write', cause);
    throw new SvmlabError('invalid-file', `${name}: it is cut short or damaged. ${remedy}`, { cause });
  }
}

async function check({ name, leastRows, remedy }: Origin, path: string, signal?: AbortSignal): Promise<void> {
  const { source } = await read(path, { format: 'libsvm', signal }).catch((cause: SvmlabError) => {
    if (cause.code !== 'invalid-file') throw cause;
    throw new SvmlabError('invalid-file', `${name}: it is empty, or is not LIBSVM data. ${remedy}`, {
      cause,
    });
  });
  if (source.rows < leastRows)
    throw badFile(name, `it is cut short, with ${counted(source.rows, 'row')} of ${leastRows}. ${remedy}`);
}

/** The path of the origin's plain text. */
async function cached(origin: Origin, store: Store): Promise<string> {
  const folder = join(store.cache, createHash('sha256').update(origin.key).digest('hex').slice(0, 12));
  const path = join(folder, basename(origin.name, '.bz2'));
  if (existsSync(path)) return path;
  try {
    await mkdir(folder, { recursive: true });
    const { replaceFile } = await import('../replace.js');
    await replaceFile(path, async (temporary) => {
      await copy(origin, temporary, store);
      await check(origin, temporary, store.signal);
    });
    return path;
  } catch (error) {
    throw fileError(folder, 'write', error);
  }
}

const OFFLINE =
  'Try again, or get the file another way and name its folder in the option folder or in SVMLAB_DATA.';

async function request(url: string, { job, signal }: Store): Promise<Bytes> {
  const unavailable = (problem: string, cause?: unknown) =>
    new SvmlabError('unavailable', `${url}: ${problem}. ${OFFLINE}`, { cause });
  const response = await fetch(url, { signal }).catch((error: Error) => {
    throwIfAborted(job);
    const { message, code } = (error.cause ?? error) as NodeJS.ErrnoException;
    throw unavailable(`there was no answer (${message || code})`, error);
  });
  const { ok, status, statusText, headers, body } = response;
  if (ok && body && !headers.get('content-type')?.startsWith('text/html'))
    return { chunks: body, size: Number(headers.get('content-length')) };
  await body?.cancel();
  throw unavailable(
    status === 200
      ? 'a web page came in place of the data, perhaps from a network that wants a sign-in'
      : `the server answered ${status} ${statusText}`.trim(),
  );
}

export function download(baseUrl: string, file: string, leastRows: number, store: Store): Promise<string> {
  const name = new URL(file, baseUrl).href;
  return cached(
    { name, key: baseUrl, verb: 'downloading', leastRows, remedy: OFFLINE, open: () => request(name, store) },
    store,
  );
}

/** The file itself, unless it is in bzip2, which is slow to unpack each time. */
export async function unpacked(path: string, store: Store): Promise<string> {
  if (!path.endsWith('.bz2')) return path;
  const { size, mtimeMs } = await stat(path);
  const key = JSON.stringify([resolve(path), size, mtimeMs]);
  const open = async () => ({ chunks: createReadStream(path), size });
  return cached(
    { name: path, key, verb: 'unpacking', leastRows: 1, remedy: 'Copy or download it again.', open },
    store,
  );
}
