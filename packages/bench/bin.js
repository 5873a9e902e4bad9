#!/usr/bin/env node
import { main } from './dist/main.js';

try {
  process.exitCode = await main(process.argv.slice(2));
} catch (error) {
  // Our own errors, and Node's about arguments and files, have a code and say all that is needed.
  console.error(error.code ? error.message : error);
  process.exitCode = 2;
}
