/** The program of a pool thread in Node. */
import { parentPort } from 'node:worker_threads';
import { serveModules } from './serve.js';

parentPort!.on('message', serveModules());
