#!/usr/bin/env node
import { createRequire } from 'node:module';

// An import of node:fs would load all that it offers, which takes longer than the rest of this file.
const require = createRequire(import.meta.url);
const bundled = new URL('dist/bundle/command.cjs', import.meta.url);
const words = process.argv.slice(2);

if (!(require('node:fs').existsSync(bundled) && require('./dist/bundle/command.cjs').start(words)))
  import('./dist/cli/main.js').then(({ main }) => main(words));
