import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createRandom } from '@svmlab/core';
import { afterAll } from 'vitest';

export const bin = fileURLToPath(new URL('../bin.js', import.meta.url));

/** Shorter than a test's own limit, so that a command which hangs does not outlive the tests. */
const PATIENCE_MS = 100_000;

/** A temporary folder, and the command line run in it. */
export function workspace() {
  const folder = mkdtempSync(join(tmpdir(), 'svmlab-cli-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  const path = (name) => join(folder, name);
  const write = (name, text) => (writeFileSync(path(name), text), name);
  function start(args, options = {}) {
    const child = spawn(process.execPath, args, {
      cwd: folder,
      timeout: PATIENCE_MS,
      killSignal: 'SIGKILL',
      ...options,
    });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    const done = new Promise((resolve) =>
      child.on('close', (code, signal) => resolve({ code, signal, ...output })),
    );
    return { child, done };
  }
  /** Text is split at spaces. Give an array for arguments that have them. */
  const run = (...parts) =>
    start([bin, ...parts.flatMap((part) => (Array.isArray(part) ? part : part.split(' ')))]).done;
  async function json(...parts) {
    const { code, stdout, stderr } = await run(...parts, '--json');
    if (code !== 0) throw new Error(`exit ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }
  return { folder, path, write, start, run, json };
}

export function toLibsvm({ x, y }, firstIndex = 1) {
  const row = (i) =>
    Array.from(x.values.subarray(i * x.columns, (i + 1) * x.columns), (v, j) => `${j + firstIndex}:${v}`);
  return Array.from(y, (label, i) => `${label} ${row(i).join(' ')}\n`).join('');
}

/** Birds whose `species` shows in a small column and a large one, and whose `price` follows their mass. */
export function birds(count = 90) {
  const random = createRandom(1);
  return Array.from({ length: count }, (_, i) => {
    const kind = i % 3;
    const mass = Math.round(3000 + 900 * Number(kind === 2) + 150 * random.normal());
    return {
      id: `bird-${i}`,
      beak: Number((0.04 + 0.01 * Number(kind === 1) + 0.0015 * random.normal()).toFixed(5)),
      mass,
      island: ['north', 'south', 'east', 'west', 'mid'][i % 5],
      price: Math.round(100 * mass + 9000 * random.normal()),
      species: ['auk', 'gull', 'tern'][kind],
    };
  });
}

export const toCsv = (rows, separator = ',') =>
  [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => `${cells.join(separator)}\n`).join('');

export const without = (rows, ...names) =>
  rows.map((row) => Object.fromEntries(Object.entries(row).filter(([name]) => !names.includes(name))));

export const lines = (text) => text.split('\n').slice(0, -1);
