import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join, posix, relative } from 'node:path';
import { checkPackage, createPackageFromTarballData } from '@arethetypeswrong/core';
import { publint } from 'publint';
import { formatMessage } from 'publint/utils';
import ts from 'typescript';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { hasNative } from '../support/engines.js';
import { examplesOf } from '../support/examples.js';
import { createFolder, pack, published, removeFolder, root, withDependencies } from '../support/packed.js';
import { describeWith } from '../support/resources.js';
import { createProject, fitXor, runMainJob } from './project.js';

let site, tarballs;
beforeAll(async () => {
  site = createFolder();
  tarballs = await pack([...published.keys()], site);
});
afterAll(() => removeFolder(site));

/** The overrides stand in for a registry: they say where our packages are, and install none that is not asked for. */
async function install(label, names, ...flags) {
  const specs = (some) => Object.fromEntries(some.map((name) => [name, `file:${tarballs.get(name)}`]));
  const project = createProject(join(site, label.replace('/', '-')), {
    dependencies: specs(names),
    overrides: specs([...published.keys()]),
  });
  await project.install(...flags);
  return project;
}

const namesIn = (project) =>
  Object.keys(project.installed()).map((path) => path.split('node_modules/').at(-1));
const packageOf = (specifier) => /^(@[^/]+\/)?[^/]+/.exec(specifier)[0];
const specifiersOf = (code) =>
  ts.preProcessFile(code, true, true).importedFiles.map(({ fileName }) => fileName);
const importsOf = (code) =>
  specifiersOf(code)
    .filter((specifier) => !/^[.#]/.test(specifier) && !isBuiltin(specifier))
    .map(packageOf);

/** What a build writes to dist besides the compiler's output. */
const GENERATED = /^dist\/(wasm-modules\.js|tutorials\/|bundle\/)/;

describe.each([...published.keys()])('%s', (name) => {
  const { folder, manifest } = published.get(name);
  let bytes, contents, files;
  const read = (file) => contents.readFile(`/node_modules/${name}/${file}`);
  beforeAll(() => {
    bytes = new Uint8Array(readFileSync(tarballs.get(name)));
    contents = createPackageFromTarballData(bytes);
    files = contents.listFiles().map((path) => path.slice(`/node_modules/${name}/`.length));
  });

  it('asks to be public if it has a scope', () => {
    expect(manifest.publishConfig?.access).toBe(name.startsWith('@') ? 'public' : undefined);
  });

  it('passes publint', async () => {
    const { messages, pkg } = await publint({ pack: { tarball: bytes.buffer }, level: 'warning' });
    expect(messages.map((message) => formatMessage(message, pkg))).toEqual([]);
  });

  it('passes are-the-types-wrong, as ES modules', async () => {
    const { types, problems } = await checkPackage(contents);
    expect(types).toEqual({ kind: 'included' });
    // As in its profile "esm-only".
    const ignored = ['node10', 'node16-cjs'];
    expect(
      problems.filter((each) => !ignored.includes(each.resolutionKind ?? each.resolutionOption)),
    ).toEqual([]);
  });

  it('holds the licence, and nothing that was built from a deleted source', () => {
    expect(read('LICENSE')).toBe(readFileSync(join(root, 'LICENSE'), 'utf8'));
    const sourceOf = (file) => join(folder, file.replace(/^dist/, 'src').replace(/\.(d\.ts|js)$/, '.ts'));
    const compiled = files.filter((file) => file.startsWith('dist/') && !GENERATED.test(file));
    expect(compiled).toContain('dist/index.js');
    expect(compiled.filter((file) => !existsSync(sourceOf(file)))).toEqual([]);
  });

  it('links from its README to files of the repository', () => {
    const links = [...read('README.md').matchAll(/\]\((?!https:|#)([^)#]+)/g)].map(([, path]) => path);
    expect(links.filter((path) => !existsSync(join(folder, path)))).toEqual([]);
  });

  // An install cannot show this, since npm also puts the dependencies' dependencies within reach.
  it('declares every package that it imports', () => {
    const { dependencies, optionalDependencies, peerDependencies } = manifest;
    const declared = Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies });
    // Of the declarations, those that a user's compiler reaches.
    const reached = new Set(Object.values(manifest.exports).map(({ types }) => posix.normalize(types)));
    for (const file of reached)
      for (const path of specifiersOf(read(file)).filter((specifier) => specifier.startsWith('.')))
        reached.add(posix.join(file, '..', path.replace(/\.js$/, '.d.ts')));
    const code = files.filter((file) => file.endsWith('.js'));
    const imported = [...code, ...reached].flatMap((file) => importsOf(read(file)));
    expect(imported.filter((other) => !declared.includes(other))).toEqual([]);
  });

  it("installs alone, and runs its README's first example", async () => {
    const project = await install(name, [name]);
    const ours = namesIn(project).filter((each) => published.has(each));
    expect(ours.sort()).toEqual(withDependencies([name], { optional: true }).sort());
    const [{ code }] = examplesOf(relative(root, join(folder, 'README.md')));
    expect(importsOf(code)).toContain(name);
    await project.node(code);
  });
});

describe('svmlab from its tarballs', () => {
  const engine = hasNative ? 'native' : 'wasm';
  let project;
  beforeAll(async () => void (project = await install('no-scripts', ['svmlab'], '--ignore-scripts')));

  it('does the main job after --ignore-scripts', async () => {
    expect(await runMainJob(project)).toBe(engine);
  });

  it('does the main job after a plain install of all the tarballs, and runs a notebook', async () => {
    const full = createProject(join(site, 'everything'));
    await full.install(...tarballs.values());
    expect(await runMainJob(full)).toBe(engine);
    const source = "import { rbf } from 'svmlab'; console.log('The kernel is', rbf().name)";
    const cells = [{ cell_type: 'code', metadata: {}, source }];
    writeFileSync(
      join(full.folder, 'a.ipynb'),
      JSON.stringify({ nbformat: 4, nbformat_minor: 4, metadata: {}, cells }),
    );
    expect((await full.svmlab('lab', '--run', 'a.ipynb')).stdout).toContain('The kernel is rbf');
    const imported = "import { startWorker } from '@svmlab/cluster'; console.log(typeof startWorker);";
    expect(await full.node(imported)).toBe('function\n');
  });

  it('brings no install script, no node-gyp build, no tsc and none of the heavy options', () => {
    const installed = Object.entries(project.installed());
    expect(installed.filter(([, { hasInstallScript }]) => hasInstallScript)).toEqual([]);
    expect(installed.filter(([path]) => existsSync(join(project.folder, path, 'binding.gyp')))).toEqual([]);
    expect(readdirSync(join(project.folder, 'node_modules/.bin'))).not.toContain('tsc');
    expect(namesIn(project).filter((name) => /^(typescript|tslab|bullmq|webgpu)$/.test(name))).toEqual([]);
  });

  it.each([
    ['@svmlab/notebook', ['lab', '--run', 'a.ipynb']],
    ['@svmlab/cluster', ['worker', '--cluster', 'not-a-url']],
    ['webgpu', ['train', 'data.libsvm', '--engine', 'webgpu']],
  ])('says to install %s when it is needed', async (name, args) => {
    await expect(project.svmlab(...args)).rejects.toMatchObject({
      stderr: expect.stringContaining(`"npm install ${name}"`),
    });
  });

  it('has types that check without the optional packages, and that catch a mistake', () => {
    const file = join(project.folder, 'typed.ts');
    writeFileSync(file, "import { train } from 'svmlab';\nawait train({ x: [[0]], y: [0] }, { C: 'ten' });");
    const options = { module: ts.ModuleKind.NodeNext, strict: true, skipDefaultLibCheck: true, types: [] };
    const errors = ts.getPreEmitDiagnostics(ts.createProgram([file], options));
    expect(
      errors.map((error) => [
        join(error.file.fileName),
        ts.flattenDiagnosticMessageText(error.messageText, ''),
      ]),
    ).toEqual([[file, expect.stringContaining("'string' is not assignable to type 'number'")]]);
  });

  describeWith('the native addon', hasNative, 'falls back to WebAssembly', () => {
    const native = () => join(project.folder, 'node_modules/@svmlab/engine-native');
    const addon = () => join(native(), `prebuilds/${process.platform}-${process.arch}/svmlab.node`);
    const demand = () => project.svmlab('train', 'data.libsvm', '--engine', 'native');

    // Each takes away more than the one before.
    it.each([
      [
        'the system cannot load the addon',
        () => writeFileSync(addon(), 'for another C library'),
        /svmlab\.node/,
      ],
      ['no addon was built for the system', () => rmSync(addon()), /no addon was built for \w+-\w+/],
      ['optional packages are omitted', () => rmSync(native(), { recursive: true }), /Cannot find module/],
    ])('where %s', async (_, harm, reason) => {
      harm();
      expect(await fitXor(project)).toBe('wasm');
      await expect(demand()).rejects.toMatchObject({ stderr: expect.stringMatching(reason) });
    });
  });
});

describe('the build of the native engine, with no compiler', () => {
  const build = (...args) =>
    execFileSync(process.execPath, [join(root, 'packages/engine-native/build.js'), ...args], {
      env: { ...process.env, CC: join(site, 'no-compiler') },
      encoding: 'utf8',
      stdio: 'pipe',
    });

  it('says so, and succeeds', () => expect(build()).toMatch(/will run on WebAssembly.*no C compiler/));

  it('fails when a release names the system', () => {
    expect(() => build('linux-x64')).toThrow(/cannot be built for linux-x64/);
  });
});
