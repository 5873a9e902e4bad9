/** The predictor in Cloudflare's runtime, on every pinned model file. `workerd test` opens no socket. */
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { pinned } from '../models/pinned.js';
import { createFolder, removeFolder } from '../support/packed.js';
import { answersOf } from './edge.js';
import { describeWithTools, run, tool, writeFiles } from './rig.js';

const worker = `
  import { answersOf, powers } from './edge.js';
  ${pinned.map((_, k) => `import bytes${k} from './${k}.svm'; import cases${k} from './${k}.json';`).join('\n')}
  export default {
    test() {
      console.log(JSON.stringify(powers()));
      ${pinned.map((_, k) => `console.log(answersOf(bytes${k}, cases${k}));`).join('\n')}
    },
  };`;

const configuration = `
  using Workerd = import "/workerd/workerd.capnp";
  const config :Workerd.Config = (services = [(name = "main", worker = (
    compatibilityDate = "2025-01-01",
    modules = [
      (name = "worker.js", esModule = embed "worker.js"),
      (name = "edge.js", esModule = embed "edge.js"),
      ${pinned.map((_, k) => `(name = "${k}.svm", data = embed "${k}.svm"), (name = "${k}.json", json = embed "${k}.json")`)}
    ],
  ))]);`;

/** Two versions of V8 may round a function differently, and the log of a probability near 0 is mostly rounding. */
const roughly = (_, value) =>
  typeof value === 'number' ? expect.closeTo(value, value < -12 ? 2 : 6) : value;

describeWithTools('the predictor in workerd', () => {
  let folder;
  let lines;
  beforeAll(async () => {
    folder = createFolder();
    const files = pinned.flatMap(({ bytes, cases }, k) => [
      [`${k}.svm`, bytes],
      [`${k}.json`, JSON.stringify(cases)],
    ]);
    writeFiles(folder, { ...Object.fromEntries(files), 'worker.js': worker, 'config.capnp': configuration });
    const flags = ['--bundle', '--format=esm', '--conditions=workerd,worker,browser', '--outfile=edge.js'];
    await run(tool('esbuild'), [join(import.meta.dirname, 'edge.js'), ...flags], folder);
    lines = (await run(tool('workerd'), ['test', 'config.capnp'], folder)).stdout.split('\n');
  });
  afterAll(() => removeFolder(folder));

  it('has no threads and no Node, and may compile nothing', () => {
    expect(JSON.parse(lines[0])).toEqual({
      threads: 'undefined',
      node: 'undefined',
      javascript: { thrown: 'EvalError' },
      webAssembly: { thrown: 'CompileError' },
    });
  });

  it.each(pinned.map((file, k) => ({ ...file, k })))('answers as in Node: $name', ({ bytes, cases, k }) => {
    const answers = JSON.parse(lines[k + 1]);
    expect(answers).toEqual(JSON.parse(answersOf(bytes, cases), roughly));
    expect(answers.map(({ predict }) => predict)).toEqual(
      JSON.parse(JSON.stringify(cases.map(({ labels }) => labels)), roughly),
    );
  });
});
