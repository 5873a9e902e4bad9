/** The packages as users get them: packed by npm, and unpacked in a folder outside the checkout. */
import { execFile, execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { npm, published as packages, root } from '../../scripts/published.js';

const run = promisify(execFile);
export { root };

/** The published packages, by name. */
export const published = new Map(packages.map((each) => [each.manifest.name, each]));

const dependenciesOf = (name, optional) => {
  const { dependencies, optionalDependencies } = published.get(name).manifest;
  return Object.keys({ ...dependencies, ...(optional && optionalDependencies) });
};

/** These packages, and those of ours that they declare, however deep. */
export function withDependencies(names, { optional = false } = {}) {
  const all = new Set(names);
  for (const name of all)
    for (const other of dependenciesOf(name, optional)) if (published.has(other)) all.add(other);
  return [...all];
}

/** An empty folder. Remove it with `removeFolder`. */
export const createFolder = () => realpathSync(mkdtempSync(join(tmpdir(), 'svmlab-packed-')));

export const removeFolder = (folder) => rmSync(folder, { recursive: true, force: true });

/** Packs what is already built into `folder`, and gives each name's tarball. */
export async function pack(names, folder) {
  const flags = [
    '--json',
    '--ignore-scripts',
    '--pack-destination',
    folder,
    ...names.flatMap((name) => ['-w', name]),
  ];
  const { stdout } = await run(...npm('pack', ...flags), { cwd: root, maxBuffer: 2 ** 26 });
  return new Map(
    Object.values(JSON.parse(stdout)).map(({ name, filename }) => [name, join(folder, filename)]),
  );
}

/**
 * Makes `project` a project that depends on `names`, with no network. Other people's packages are links to the
 * checkout's, and each is visible only to the packages that declare it.
 */
async function unpack(tarballs, names, project, { optional = false } = {}) {
  for (const name of withDependencies(names, { optional })) {
    const folder = join(project, 'node_modules', name);
    mkdirSync(folder, { recursive: true });
    // GNU tar takes the drive in a Windows path for a host.
    execFileSync('tar', ['-xzf', '-', '--strip-components=1'], {
      cwd: folder,
      input: readFileSync(tarballs.get(name)),
    });
    for (const other of dependenciesOf(name, optional).filter((each) => !published.has(each))) {
      const installed = [published.get(name).folder, root]
        .map((each) => join(each, 'node_modules', other))
        .find(existsSync);
      if (!installed) continue;
      const link = join(folder, 'node_modules', other);
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(installed, link, 'junction');
    }
  }
  const dependencies = Object.fromEntries(names.map((name) => [name, published.get(name).manifest.version]));
  writeFileSync(
    join(project, 'package.json'),
    JSON.stringify({ private: true, type: 'module', dependencies }),
  );
}

/** A new folder in which `names` are installed from their tarballs. */
export async function packedProject(names, options = {}) {
  const project = createFolder();
  await unpack(await pack(withDependencies(names, options), project), names, project, options);
  return project;
}
