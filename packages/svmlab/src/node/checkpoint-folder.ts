/** A folder of results, each in a file that is named for the hash of what led to it. */
import { createHash } from 'node:crypto';
import { mkdir, readFile, rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { SvmlabError } from '@svmlab/core';
import { writeFile } from '@svmlab/data-io/writing';
import manifest from '#manifest' with { type: 'json' };

export interface Entry {
  /** Undefined if nothing whole is there. */
  read(): Promise<unknown>;
  write(value: unknown): Promise<void>;
}

export interface CheckpointFolder {
  /** `cause` is plain data. A matrix in it that is called `x` must never change, as it is hashed once. */
  entry(cause: object): Entry;
  /** Removes the entries that were used, and the folder if this run made it and nothing else is in it. */
  clear(): Promise<void>;
}

const DIGEST_BYTES = 32;
/** A hash takes less than 2 GiB at a time. */
const PIECE_BYTES = 2 ** 30;

function digest({ buffer, byteOffset, byteLength }: ArrayBufferView): Buffer {
  const hash = createHash('sha256');
  for (let at = 0; at < byteLength; at += PIECE_BYTES)
    hash.update(new Uint8Array(buffer, byteOffset + at, Math.min(PIECE_BYTES, byteLength - at)));
  return hash.digest();
}

function nameFor(cause: object, known: WeakMap<object, string>): string {
  const text = JSON.stringify(cause, (key, value) => {
    if (key === 'x' && ArrayBuffer.isView(value?.values)) {
      if (!known.has(value.values)) known.set(value.values, nameFor({ ...value }, known));
      return known.get(value.values);
    }
    if (ArrayBuffer.isView(value)) return `${value.constructor.name} ${digest(value).toString('hex')}`;
    if (value instanceof Map) return [...value];
    return typeof value === 'function' || (typeof value === 'number' && !Number.isFinite(value))
      ? `${value}`
      : value;
  });
  return digest(Buffer.from(text)).toString('hex');
}

/** Once the folder is open, no fault in it may cost the run: `warn` is told instead. */
export async function openCheckpoints(
  folder: string,
  warn: (warning: string) => void,
): Promise<CheckpointFolder> {
  const made = await mkdir(folder, { recursive: true }).catch((cause: NodeJS.ErrnoException) => {
    const message = `${folder}: cannot make this folder for checkpoints (${cause.code}). Give another path.`;
    throw new SvmlabError('invalid-file', message, { cause });
  });
  const { version } = manifest;
  const known = new WeakMap<object, string>();
  const used = new Set<string>();
  return {
    entry(cause) {
      const path = join(folder, `${nameFor({ version, cause }, known)}.checkpoint`);
      used.add(path);
      return {
        async read() {
          const bytes = await readFile(path).catch(() => undefined);
          if (!bytes) return undefined;

          const body = bytes.subarray(DIGEST_BYTES);
          return digest(body).equals(bytes.subarray(0, DIGEST_BYTES)) ? deserialize(body) : undefined;
        },
        async write(value) {
          const body = serialize(value);

          // Another run that shares the folder may have finished, and removed it.
          await mkdir(folder, { recursive: true })
            .then(() => writeFile(path, Buffer.concat([digest(body), body])))
            .catch(() =>
              warn(
                `${folder}: a checkpoint could not be written, so the run goes on without it. Check the disk.`,
              ),
            );
        },
      };
    },
    async clear() {
      for (const path of used) await rm(path, { force: true }).catch(() => {});
      if (made) await rmdir(folder).catch(() => {});
    },
  };
}
