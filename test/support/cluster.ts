/** A real Redis server on loopback, and workers as processes of their own. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { vi } from 'vitest';
import { describeWith, peerPath } from './resources.js';

const bin = fileURLToPath(new URL('../../packages/svmlab/bin.js', import.meta.url));

export const describeWithRedis = (name, body) =>
  describeWith('redis-server and openssl', ['redis-server', 'openssl'].every(peerPath), name, body);

/** The limit is only there to end a test that has failed. */
export const until = (condition) => vi.waitUntil(condition, { timeout: 90_000, interval: 20 });

/** A port that was open here a moment ago, and now is not. */
export async function closedPort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Owns a folder and the processes that are started through it. */
export function createSite() {
  const folder = mkdtempSync(join(tmpdir(), 'svmlab-cluster-'));
  const started = [];

  function launch(program, args, env = {}) {
    const child = spawn(program, args, { cwd: folder, env: { ...process.env, ...env } });
    const exited = once(child, 'close').then(([code]) => code);
    const process_ = {
      pid: child.pid,
      stdout: '',
      stderr: '',
      exited,
      signal: (name) => child.kill(name),
      stop: (name = 'SIGKILL') => (child.kill(name), exited),
      async ready(pattern) {
        await until(() => pattern.test(process_.stdout) || child.exitCode !== null);
        if (child.exitCode !== null) throw new Error(process_.stdout + process_.stderr);
        return process_;
      },
    };
    for (const stream of ['stdout', 'stderr'])
      child[stream].setEncoding('utf8').on('data', (text) => (process_[stream] += text));
    started.push(process_);
    return process_;
  }

  return {
    folder,
    launch,
    /** `settings` is given the port. A restart keeps the port, and whatever was saved. */
    async redis(settings = (port) => ['--port', port]) {
      const port = String(await closedPort());
      const args = ['--bind', '127.0.0.1', '--save', '', '--dbfilename', `${port}.rdb`, ...settings(port)];
      const start = () => launch(peerPath('redis-server'), args).ready(/Ready to accept/);
      let server = await start();
      return {
        port: Number(port),
        url: `redis://127.0.0.1:${port}`,
        stop: () => server.stop(),
        start: async () => void (server = await start()),
      };
    },
    worker: (url, flags = [], env = {}) =>
      launch(process.execPath, [bin, 'worker', '--cluster', url, '--threads', '1', ...flags], env).ready(
        /takes tasks/,
      ),
    /** Runs a command to its end. */
    async svmlab(args, env = {}) {
      const command = launch(process.execPath, [bin, ...args], env);
      return { code: await command.exited, stdout: command.stdout, stderr: command.stderr };
    },
    async close() {
      await Promise.all(started.map(({ stop }) => stop()));
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
