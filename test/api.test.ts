/** Each entry's public types against the report in api/. After a deliberate addition: `npm run pin`. */
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { CompilerState, Extractor, ExtractorConfig } from '@microsoft/api-extractor';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { publicEntries } from '../scripts/published.js';
import { createFolder, removeFolder, root } from './support/packed.js';

const scratch = createFolder();
afterAll(() => removeFolder(scratch));

const reportOf = ({ specifier }) => `${specifier.replace('@svmlab/', '').replaceAll(posix.sep, '.')}.api.md`;

const configOf = (entry) =>
  ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(entry.folder, 'package.json'),
    configObject: {
      projectFolder: entry.folder,
      mainEntryPointFilePath: entry.types,
      newlineKind: 'lf',
      compiler: {
        overrideTsconfig: { extends: join(root, 'tsconfig.base.json'), files: [entry.types], include: [] },
      },
      apiReport: {
        enabled: true,
        reportFileName: reportOf(entry),
        reportFolder: scratch,
        reportTempFolder: scratch,
        // A type that a signature names is promised too, whether or not it is exported.
        includeForgottenExports: true,
      },
    },
  });

let compilerState;
beforeAll(() => {
  const additionalEntryPoints = publicEntries.map(({ types }) => types);
  compilerState = CompilerState.create(configOf(publicEntries[0]), { additionalEntryPoints });
});

it.each(publicEntries)('$specifier is as its report says', async (entry) => {
  const messageCallback = (message) => (message.handled = message.logLevel !== 'error');
  const { errorCount } = Extractor.invoke(configOf(entry), {
    compilerState,
    localBuild: true,
    messageCallback,
  });
  expect(errorCount).toBe(0);
  const report = readFileSync(join(scratch, reportOf(entry)), 'utf8');
  // Whether a member has a comment is no part of the API.
  const declarations = report.replace(/^ *\/\/ \(undocumented\)\n/gm, '').replaceAll(' (undocumented)', '');
  await expect(declarations).toMatchFileSnapshot(join(root, 'api', reportOf(entry)));
});

it('has every entry that there is a report of', () => {
  const reports = readdirSync(join(root, 'api')).filter((file) => file.endsWith('.api.md'));
  expect(publicEntries.map(reportOf)).toEqual(expect.arrayContaining(reports));
});
