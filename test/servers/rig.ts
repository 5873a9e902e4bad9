/** A user's project, the tools that deploy it, and its processes. Everything listens on loopback. */
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { pack, published, root, withDependencies } from '../support/packed.js';
import { describeWith } from '../support/resources.js';

const tools = process.env.SVMLAB_SERVERS ?? '';
export const tool = (name) => join(tools, 'node_modules', '.bin', name);

export const describeWithTools = (name, body) =>
  describeWith(
    'esbuild, Next.js, tsx and workerd (SVMLAB_SERVERS)',
    !!tools && ['esbuild', 'next', 'tsx', 'workerd'].map(tool).every(existsSync),
    name,
    body,
  );

const environment = (more) => ({
  ...process.env,
  NEXT_TELEMETRY_DISABLED: '1',
  NODE_ENV: 'production',
  ...more,
});

export const run = (program, args, cwd, env = {}) =>
  promisify(execFile)(program, args, { cwd, env: environment(env), timeout: 240_000, maxBuffer: 2 ** 26 });

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

/** A project under the tools' folder, where it finds them. It has svmlab and no optional peer, with no links. */
export async function createProject() {
  const project = mkdtempSync(join(tools, 'project-'));
  const names = withDependencies(['svmlab'], { optional: true });
  for (const [name, tarball] of await pack(names, project)) {
    const folder = join(project, 'node_modules', name);
    mkdirSync(folder, { recursive: true });
    await run('tar', ['-xzf', tarball, '-C', folder, '--strip-components=1']);
  }
  const ours = [...published.values()];
  const direct = names.flatMap((name) => Object.keys(published.get(name).manifest.dependencies ?? {}));
  const selector = direct
    .filter((name) => !published.has(name))
    .flatMap((name) => [`[name="${name}"]`, `[name="${name}"] .prod`]);
  for (const { path } of JSON.parse((await run('npm', ['query', selector.join()], root)).stdout)) {
    const owner = ours.find(({ folder }) => path.startsWith(join(folder, 'node_modules')));
    const place = owner
      ? join('node_modules', owner.manifest.name, relative(owner.folder, path))
      : relative(root, path);
    cpSync(path, join(project, place), { recursive: true });
  }
  for (const name of ['server.js', 'work.js']) cpSync(join(import.meta.dirname, name), join(project, name));
  writeFiles(project, { 'package.json': '{ "type": "module", "dependencies": { "svmlab": "*" } }' });
  return project;
}

/** Starts a server, waits for it to print its address, and gives its answer and all that it printed. */
export async function ask(program, args, cwd, env = {}) {
  const server = spawn(program, args, { cwd, env: environment(env) });
  const closed = once(server, 'close');
  let output = '';
  try {
    const address = await new Promise((resolve, reject) => {
      const hear = (text) => {
        const found = /http:\/\/127\.0\.0\.1:\d+(?=\s)/.exec((output += text));
        if (found) resolve(found[0]);
      };
      server.stdout.on('data', hear);
      server.stderr.on('data', hear);
      closed.then(() => reject(new Error(output)), reject);
    });
    const text = await (await fetch(address)).text();
    if (!text.startsWith('{')) throw new Error(`${text}\n${output}`);
    return { answer: JSON.parse(text), output };
  } finally {
    server.kill('SIGKILL');
    await closed;
  }
}
