import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'vite';
import { expect, it } from 'vitest';

it('bundles the prediction entry, all of it, in under 25 kB gzipped, and never meets an engine', async () => {
  const met = [];
  const { output } = await build({
    configFile: false,
    logLevel: 'error',
    plugins: [{ name: 'note modules', transform: (_, id) => void met.push(id) }],
    build: {
      write: false,
      rolldownOptions: {
        input: fileURLToPath(import.meta.resolve('@svmlab/model/predict')),
        preserveEntrySignatures: 'strict',
      },
    },
  });
  expect(output.map(({ exports }) => exports)).toEqual([
    ['SvmlabError', 'deserialize', 'inputColumns', 'inputWarnings'],
  ]);
  expect(met.filter((id) => /kernel-rows|\/engine/.test(id))).toEqual([expect.stringMatching(/kernel-rows/)]);
  expect(gzipSync(output[0].code).length).toBeLessThan(25_000);
});
