/** What is made from the repository as a whole: the package that a git URL gives, a release's versions, the API reference. */
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify, stripVTControlCharacters } from 'node:util';
import { afterAll, describe, expect, it } from 'vitest';
import { npm } from '../../scripts/published.js';
import { createFolder, published, removeFolder, root } from '../support/packed.js';
import { describeWith, peerPath } from '../support/resources.js';
import { createProject, runRootPackage } from './project.js';

const site = createFolder();
afterAll(() => removeFolder(site));

const run = async (cwd, program, ...args) =>
  stripVTControlCharacters((await promisify(execFile)(program, args, { cwd })).stdout);

describe('the root package', () => {
  it("has svmlab's entries and dependencies, and bundles those that are ours", () => {
    const outer = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
    const inner = published.get('svmlab').manifest;
    const ours = Object.keys(inner.dependencies).filter((name) => published.has(name));
    expect(outer.bundleDependencies).toEqual(ours);
    expect(outer.dependencies).toEqual({
      ...inner.dependencies,
      ...Object.fromEntries(ours.map((name) => [name, '*'])),
    });
    expect(JSON.stringify(outer.exports).replaceAll('packages/svmlab/', '')).toBe(
      JSON.stringify(inner.exports),
    );
  });

  // This is what npm does with a git URL once it has built the clone. git-url.slow.ts includes the build.
  it('packs, installs, and does the main job', async () => {
    const tarball = (
      await run(root, ...npm('pack', '--silent', '--ignore-scripts', '--pack-destination', site).flat())
    ).trim();
    const project = createProject(join(site, 'project'));
    await project.install(join(site, tarball));
    await runRootPackage(project);
  }, 300_000);
});

describeWith('git and a clone', !!peerPath('git') && existsSync(join(root, '.git')), 'the repository', () => {
  it('gives every package and every range between them a new version, in a dry run of nx release', async () => {
    const printed = await run(
      root,
      ...npm('exec', '--no', '--', 'nx', 'release', 'version', '99.0.0', '--dry-run').flat(),
    );
    const changes = printed.split('"name": ');
    for (const { manifest } of published.values()) {
      const change = changes.find((each) => each.startsWith(`"${manifest.name}",`));
      expect(change).toContain('"version": "99.0.0"');
      const { dependencies, optionalDependencies, peerDependencies } = manifest;
      for (const name of Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies }))
        if (published.has(name)) expect(change).toContain(`"${name}": "99.0.0"`);
    }
  });
});

describe('the API reference', () => {
  it('is made without a warning, and has every package and all that svmlab exports', async () => {
    const folder = join(site, 'api');
    await run(root, process.execPath, 'scripts/api.js', folder);
    const page = (name) =>
      readFileSync(join(folder, 'modules', `${name.replace(/[@/]/g, '_')}.html`), 'utf8');
    for (const name of published.keys()) expect(page(name)).toContain(`Module ${name}<`);
    const text = page('svmlab').replaceAll('<wbr/>', '');
    expect(Object.keys(await import('svmlab')).filter((name) => !text.includes(`>${name}<`))).toEqual([]);
  });
});
