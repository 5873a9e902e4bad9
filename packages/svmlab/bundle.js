/**
 * Builds dist/bundle, from which the command and the pool's threads start: Node takes over a millisecond for each module
 * that it loads, and keeps no compiled code. `modules.cjs` has the compiled modules of this package and of those under
 * it, each still run only when it is imported. src/node/bundle has the two programs that open it.
 *
 * `portable.js` is for a user's own bundle, which leaves those files behind. It holds a thread's whole program as text.
 */
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { join, relative, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'rolldown';

const root = fileURLToPath(new URL('.', import.meta.url));
const out = join(root, 'dist', 'bundle');

/** Every command needs these. Other dependencies stay where npm has put them. */
const INCLUDED = ['commander', 'valibot'];
/** Whatever uses these runs from the modules. */
const LEFT_OUT = /^(@svmlab\/(cluster|notebook|engine-webgpu)|#portable)/;

const folderOf = (name) => join(root, '..', name.replace('@svmlab/', ''));
const quote = JSON.stringify;

/** For each package under this one, a package from which it can be resolved. */
const dependants = {};
const packages = new Set(['svmlab']);
for (const name of packages) {
  const manifest = JSON.parse(readFileSync(join(folderOf(name), 'package.json'), 'utf8'));
  for (const other of Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies })) {
    if (!other.startsWith('@svmlab/') || LEFT_OUT.test(other)) continue;
    dependants[other] ??= name;
    packages.add(other);
  }
}

function placeOf(file) {
  const name = [...packages].find((each) => file.startsWith(join(folderOf(each), 'dist', sep)));
  return name && { name, path: relative(folderOf(name), file).replaceAll(sep, '/') };
}

const urlOf = ({ name, path }) => `bundleHost.url(${quote(name)}, ${quote(path)})`;

const definition = /\bdefine\w+\(\s*import\.meta\.url,\s*'(\w+)'/g;
const tasksIn = (file) => Array.from(readFileSync(file, 'utf8').matchAll(definition), ([, name]) => name);

const taskModules = [...packages].flatMap((name) =>
  readdirSync(join(folderOf(name), 'src'), { recursive: true })
    .filter((file) => /(?<!\.d)\.ts$/.test(file))
    .map((file) => join(folderOf(name), 'dist', file.replace(/\.ts$/, '.js')))
    .filter((file) => tasksIn(file).length > 0),
);

const threadsModule = join(folderOf('engine'), 'dist/contracts/node-threads.js');

const contents = `
  export const command = () => import(${quote(join(root, 'dist/cli/main.js'))});
  export const threads = () => import(${quote(threadsModule)});
  export const tasks = [${taskModules.map((file) => `{ ...${quote(placeOf(file))}, load: () => import(${quote(file)}) }`)}];`;

/** Stands for a module that is not in the bundle, and requires it no sooner than it would have been imported. */
async function standIn(specifier, owner) {
  const from =
    owner && `require('node:module').createRequire(${urlOf({ name: owner, path: 'package.json' })})`;
  const require = createRequire(join(folderOf(owner ?? 'svmlab'), 'package.json'));
  const exported = await import(owner ? pathToFileURL(require.resolve(specifier)) : specifier);
  const isCommonJs = exported.default === require(specifier);
  const names = Object.keys(exported).filter((name) => /^(?!default$|__)\w+$/.test(name));
  return [
    `const loaded = ${from ?? 'require'}(${quote(specifier)});`,
    'const pick = (name) => loaded[name];',
    `export default ${isCommonJs ? 'loaded' : 'loaded.default'};`,
    ...names.map(
      (name) => `const _${name} = /* @__PURE__ */ pick('${name}'); export { _${name} as ${name} };`,
    ),
  ].join('\n');
}

const plugin = {
  name: 'svmlab',
  resolveId(specifier, importer) {
    if (specifier === 'contents') return '\0contents';
    const owner = importer && placeOf(importer)?.name;
    if (!owner || /^([.#]|@svmlab\/)/.test(specifier) || INCLUDED.includes(specifier)) return null;
    return { id: `\0${specifier}${isBuiltin(specifier) ? '' : `?${owner}`}`, moduleSideEffects: false };
  },
  load(id) {
    if (id === '\0contents') return contents;
    return /^\0(node:|.*\?)/.test(id) ? standIn(...id.slice(1).split('?')) : null;
  },
  transform(code, id) {
    const place = placeOf(id);
    // Commander needs this, which takes 3 ms to load, only for a kind of command that svmlab does not have.
    if (!place)
      return code.replace("require('node:child_process')", 'new Proxy({}, { get: (_, name) => $&[name] })');
    const changed = code
      .replaceAll('import.meta.url', urlOf(place))
      .replace(/\bimport\(('[^']+')\)/g, (call, specifier) => `(bundleHost.used(${specifier}), ${call})`);
    // Every module runs, as in Node: where Rolldown drops one, it runs at once what that would have imported later.
    return { code: changed, moduleSideEffects: true };
  },
};

const { output } = await build({
  input: 'contents',
  platform: 'node',
  external: LEFT_OUT,
  plugins: [plugin],
  write: false,
  output: { format: 'cjs', codeSplitting: false, dynamicImportInCjs: false, strict: true, comments: false },
});

const licences = INCLUDED.map((name) => {
  const folder = createRequire(import.meta.url)
    .resolve(name)
    .replace(new RegExp(`(?<=node_modules.${name}).*`), '');
  const file = readdirSync(folder).find((each) => each.startsWith('LICENSE'));
  return `/* This file includes ${name}.\n\n${readFileSync(join(folder, file), 'utf8')}*/\n`;
});
// V8 takes a source of one byte a character as it is.
const script =
  `${licences.join('')}(function (exports, require, bundleHost) {\n${output[0].code}\n})`.replace(
    /[\x80-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
const hash = createHash('sha256').update(script).digest('hex').slice(0, 16);

for (const name of ['command', 'thread']) {
  await build({
    input: join(root, 'dist/node/bundle', `${name}.js`),
    platform: 'node',
    external: /^@svmlab\//,
    transform: { define: { BUILD: quote({ hash, dependants }) } },
    output: { format: 'cjs', file: join(out, `${name}.cjs`) },
  });
}
writeFileSync(join(out, 'modules.cjs'), script);

const portable = await build({
  input: 'portable',
  platform: 'node',
  plugins: [
    {
      name: 'portable',
      resolveId: (specifier) => (specifier === 'portable' ? '\0portable' : null),
      load: (id) =>
        id === '\0portable'
          ? `${taskModules.map((file) => `import ${quote(file)};`).join('')}
             import { serveLoaded } from ${quote(threadsModule)};
             serveLoaded();`
          : null,
      transform: (code, id) => (taskModules.includes(id) ? { code, moduleSideEffects: true } : null),
    },
  ],
  transform: { define: { 'import.meta.url': "''" } },
  write: false,
  output: { format: 'cjs', codeSplitting: false, minify: true, comments: false },
});
// With --input-type in NODE_OPTIONS, a thread takes its text for a module, which has no `require`.
const source = `(function (require) {'use strict';${portable.output[0].code}\n})(process.getBuiltinModule)`;
// The import defines every task on the caller's thread too, so that a user's task of the same name is noticed.
writeFileSync(
  join(out, 'portable.js'),
  `${licences.join('')}import '../worker.js';
export const program = ${quote({ tasks: taskModules.flatMap(tasksIn), source })};\n`,
);
