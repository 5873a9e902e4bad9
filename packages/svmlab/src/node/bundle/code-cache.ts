/**
 * Keeps V8's bytecode between processes, in the user's cache folder. V8 trusts those bytes, so a folder that anyone else
 * could write to is not used. Without a cache the only loss is time, so no failure of it is reported.
 */
import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { Script } from 'node:vm';

const MOST_FILES = 12;
const WRITABLE_BY_OTHERS = 0o022;

export interface Compiled {
  readonly script: Script;
  /** Names a part of the script that has been run. V8 compiles a function only when it is first called. */
  used(part: string): void;
  /** Writes the cache, if it lacks a part that has been used. */
  save(): void;
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Windows has no such numbers, and keeps a profile to its user. */
const isOwn = ({ uid }: Stats) => !process.geteuid || uid === process.geteuid();

const isPrivate = (stats: Stats) => !process.geteuid || (isOwn(stats) && !(stats.mode & WRITABLE_BY_OTHERS));

function cacheFolder(): string | undefined {
  const { XDG_CACHE_HOME, HOME, USERPROFILE } = process.env;
  const base = XDG_CACHE_HOME || join(HOME || USERPROFILE || '', '.cache');
  return isAbsolute(base) ? join(base, 'svmlab', 'code') : undefined;
}

/** Only within a folder of the user's own: under sudo, the home may be another's. */
function makeFolder(folder: string): void {
  const existing = statSync(folder, { throwIfNoEntry: false });
  if (existing && !isOwn(existing)) throw new Error(`${folder} is another user's.`);
  if (existing) return;
  makeFolder(dirname(folder));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
}

/** A file is a line of JSON that lists its parts, and then V8's bytes. */
function readCache(file: string): { parts: string[]; bytes: Buffer } | undefined {
  if (![dirname(file), file].every((path) => isPrivate(lstatSync(path)))) return undefined;
  const bytes = readFileSync(file);
  const end = bytes.indexOf('\n');
  return { parts: [...JSON.parse(bytes.toString('utf8', 0, end))], bytes: bytes.subarray(end + 1) };
}

function writeCache(file: string, parts: Iterable<string>, script: Script): void {
  const folder = dirname(file);
  makeFolder(folder);
  if (!isPrivate(lstatSync(folder))) return;
  const older = readdirSync(folder)
    .map((name) => ({ path: join(folder, name), time: statSync(join(folder, name)).mtimeMs }))
    .sort((a, b) => b.time - a.time);
  for (const { path } of older.slice(MOST_FILES - 1)) rmSync(path, { force: true });
  const draft = `${file}.${Math.random().toString(36).slice(2)}`;
  // Spaces align V8's bytes, which it would otherwise copy.
  const list = JSON.stringify([...parts]);
  const head = Buffer.from(`${list.padEnd(list.length | 7)}\n`);
  try {
    writeFileSync(draft, Buffer.concat([head, script.createCachedData()]), {
      mode: 0o600,
      flag: 'wx',
      flush: true,
    });
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** `key` must change with the source, of which V8 checks only the length. */
export function compile(source: string, filename: string, key: string): Compiled {
  const folder = cacheFolder();
  const file = folder && join(folder, `${key}-${process.version}-${process.arch}`);
  const cache = file ? attempt(() => readCache(file)) : undefined;
  const script = new Script(source, { filename, cachedData: cache?.bytes });
  const parts = new Set(script.cachedDataRejected ? [] : cache?.parts);
  let saved = parts.size;
  return {
    script,
    used: (part) => void parts.add(part),
    save() {
      if (file && parts.size > saved) attempt(() => writeCache(file, parts, script));
      saved = parts.size;
    },
  };
}
