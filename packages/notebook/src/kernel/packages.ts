/**
 * Lets a cell import svmlab, with its types, from any folder.
 *
 * The checker is shown svmlab's packages in the notebook's own node_modules, wherever they really are. Only there can
 * it name their types, as it must to carry a variable from one cell to the next.
 */
import { existsSync, realpathSync } from 'node:fs';
import Module, { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { checkerFiles, fromTslab } from './tslab.js';

const searchPaths = (file: string) => createRequire(file).resolve.paths('svmlab') ?? [];

function findPackage(name: string, folders: readonly string[]): string | undefined {
  const found = folders
    .map((folder) => join(folder, name))
    .find((at) => existsSync(join(at, 'package.json')));
  return found && realpathSync(found);
}

/** The declarations that an entry of `exports` names, under whatever conditions. */
function typesOf(entry: unknown): string | undefined {
  if (typeof entry === 'string') return entry.replace(/(?<!\.d)\.[jt]s$/, '.d.ts');
  if (typeof entry !== 'object' || entry === null) return undefined;
  const { types, node, default: otherwise } = entry as Record<string, unknown>;
  return typesOf(types ?? node ?? otherwise);
}

/** The checker is TypeScript 5.0 with the resolution of Node 10. This puts newer files in its terms. */
function forChecker(path: string, text: string): string {
  // A typed array with a type argument would silently be `any`.
  if (path.endsWith('.d.ts')) return text.replace(/(\dArray|Buffer)<\w*ArrayBuffer\w*>/g, '$1');
  if (!path.endsWith('/package.json')) return text;
  const manifest = JSON.parse(text) as { exports?: Record<string, unknown> };
  const { '.': main, ...subpaths } = manifest.exports ?? {};
  const mapped = Object.entries(subpaths).map(([subpath, entry]) => [subpath.slice(2), [typesOf(entry)]]);
  return JSON.stringify({
    ...manifest,
    types: typesOf(main),
    typesVersions: { '*': Object.fromEntries(mapped) },
  });
}

const isOurs = (name: string) => name === 'svmlab' || name.startsWith('@svmlab/');

/** Arquero comes with the kernel, and a cell's tables need their types named too. */
const isProvided = (name: string) => isOurs(name) || name === 'arquero';

/** The folder's own packages come first, then those of its svmlab, and then those beside the kernel. */
export function providePackages(folder: string): void {
  const near = searchPaths(join(folder, 'cell.js'));
  const umbrella = findPackage('svmlab', near);
  const far = [...(umbrella ? searchPaths(join(umbrella, 'bin.js')) : []), ...searchPaths(import.meta.url)];

  // Node reads NODE_PATH once, as it starts, and has no public way to make it look again.
  const given = process.env.NODE_PATH;
  process.env.NODE_PATH = far.join(delimiter);
  (Module as unknown as { _initPaths(): void })._initPaths();
  if (given === undefined) delete process.env.NODE_PATH;
  else process.env.NODE_PATH = given;

  // Newer declarations of Node than tslab's own are more than its checker can read.
  const nodeTypes = dirname(fromTslab.resolve('@types/node/package.json'));
  const homes = new Map<string, string | undefined>([['@types/node', nodeTypes]]);
  function homeOf(name: string): string | undefined {
    if (!homes.has(name)) {
      const own = findPackage(name, near);
      homes.set(
        name,
        isProvided(name) ? (own ?? findPackage(name, far)) : own ? undefined : findPackage(name, far),
      );
    }
    return homes.get(name);
  }

  const modules = join(folder, 'node_modules').replaceAll('\\', '/');
  function locate(path: string): { name: string; real: string } | undefined {
    if (!path.startsWith(`${modules}/`)) return undefined;
    const [, name, rest] = /^((?:@[^/]+\/)?[^/]*)(.*)/s.exec(path.slice(modules.length + 1))!;
    const home = homeOf(name);
    return home === undefined ? undefined : { name, real: home + rest };
  }

  const disk = { ...checkerFiles };
  const real = (path: string) => locate(path)?.real ?? path;
  const types = `${modules}/@types`;
  Object.assign(checkerFiles, {
    readFile(path) {
      const found = locate(path);
      const text = disk.readFile(found?.real ?? path);
      return text && found && isOurs(found.name) ? forChecker(path, text) : text;
    },
    fileExists: (path) => disk.fileExists(real(path)),
    directoryExists: (path) =>
      [types, `${modules}/@svmlab`].includes(path) || disk.directoryExists(real(path)),
    getDirectories: (path) =>
      path === types ? [...new Set(['node', ...disk.getDirectories(path)])] : disk.getDirectories(real(path)),
    realpath(path) {
      const found = locate(path);
      return found && isProvided(found.name) ? path : disk.realpath(real(path));
    },
    // A module is loaded once, so its types should not change under it.
    watchFile: (path, ...rest) => (locate(path) ? { close() {} } : disk.watchFile(path, ...rest)),
  } satisfies typeof checkerFiles);
}
