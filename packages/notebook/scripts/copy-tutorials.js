/** Puts the repository's notebooks and their data in dist, so that they are packed with the code. */
import { cpSync, rmSync } from 'node:fs';
import { basename } from 'node:path';

const target = new URL('../dist/tutorials', import.meta.url);
rmSync(target, { recursive: true, force: true });
cpSync(new URL('../../../notebooks', import.meta.url), target, {
  recursive: true,
  filter: (path) => /^(notebooks|data|messages\.csv|[^.].*\.ipynb)$/.test(basename(path)),
});
