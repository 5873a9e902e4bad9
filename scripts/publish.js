/**
 * `node scripts/publish.js TAG REGISTRY` publishes dist/tarballs, each package after those that it needs. One that is
 * already there is passed over, so a release that stopped half way can be run again.
 */
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { npm, published, root } from './published.js';

const [tag, registry] = process.argv.slice(2);
const manifests = new Map(published.map(({ manifest }) => [manifest.name, manifest]));
const { version } = manifests.get('svmlab');
const tarballOf = (name) =>
  join(root, 'dist/tarballs', `${name.replace('@svmlab/', 'svmlab-')}-${version}.tgz`);

function stop(message) {
  console.error(message);
  process.exit(1);
}

if (!URL.canParse(registry)) stop(`Give the tag and the registry: node scripts/publish.js v${version} URL`);
if (tag !== `v${version}`) stop(`The tag is ${tag}, and the packages are ${version}. Tag with nx release.`);
for (const tarball of [...manifests.keys()].map(tarballOf))
  if (!existsSync(tarball)) stop(`${tarball} is missing. Run npm run tarballs.`);

const ordered = new Set();
function add(name) {
  if (!manifests.has(name) || ordered.has(name)) return;
  const { dependencies, optionalDependencies, peerDependencies } = manifests.get(name);
  Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies }).forEach(add);
  ordered.add(name);
}
[...manifests.keys()].forEach(add);

// A scope's own registry in an .npmrc would win over --registry.
const where = [`--registry=${registry}`, `--@svmlab:registry=${registry}`];
const channel = version.includes('-') ? 'next' : 'latest';
for (const name of ordered) {
  const found = spawnSync(...npm('view', `${name}@${version}`, 'version', ...where), { encoding: 'utf8' });
  if (found.stdout.trim() === version) console.log(`${name}@${version} is already there.`);
  else
    execFileSync(...npm('publish', tarballOf(name), `--tag=${channel}`, '--loglevel=warn', ...where), {
      stdio: 'inherit',
    });
}
