import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** The program and arguments that run npm. On Windows `npm` is a batch file, which only a shell can start. */
export const npm = (...args) =>
  process.platform === 'win32'
    ? [process.execPath, [join(dirname(process.execPath), 'node_modules/npm/bin/npm-cli.js'), ...args]]
    : ['npm', args];

/** The packages that are released, each with its folder and its package.json. */
export const published = readdirSync(join(root, 'packages'), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => join(root, 'packages', name))
  .map((folder) => ({ folder, manifest: JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) }))
  .filter(({ manifest }) => !manifest.private);

/** What users import. Contracts are for the other packages, and all but the engine's `worker` only load tasks. */
export const publicEntries = published.flatMap(({ folder, manifest }) =>
  Object.entries(manifest.exports)
    .filter(([, { types }]) => !types.includes('/contracts/'))
    .filter(([subpath]) => subpath !== './worker' || manifest.name === '@svmlab/engine')
    .map(([subpath, { types }]) => ({
      folder,
      specifier: posix.join(manifest.name, subpath),
      types: join(folder, types),
    })),
);
