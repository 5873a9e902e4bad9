/** A kernel process, and as much of Jupyter's messaging protocol (5.3) as running cells takes. */
import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Dealer, Subscriber } from 'zeromq';
import { createWire } from './kernel/wire.js';
import { kernelProgram } from './kernelspec.js';

export interface Message {
  readonly type: string;
  readonly content: Record<string, unknown>;
}

export interface Session {
  /** Resolves once the kernel is heard on both channels. */
  ready(): Promise<void>;
  /** Resolves, with whether the code succeeded, once the kernel has replied and all its output has come. */
  execute(code: string, onOutput: (message: Message) => void): Promise<boolean>;
  /** Sends any request, and resolves with the content of its reply. */
  request(type: string, content: object, onOutput?: (message: Message) => void): Promise<Message['content']>;
  /** What Jupyter's interrupt button does. */
  interrupt(): void;
  /** Resolves, with the reason, if the kernel's process ends. */
  readonly ended: Promise<string>;
  close(): Promise<void>;
}

const HOST = '127.0.0.1';
const CHANNELS = ['shell_port', 'iopub_port', 'control_port', 'stdin_port', 'hb_port'];

async function freePorts(): Promise<Record<string, number>> {
  const servers = CHANNELS.map(() => createServer().listen(0, HOST));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server, k) => [CHANNELS[k], (server.address() as AddressInfo).port]);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return Object.fromEntries(ports) as Record<string, number>;
}

export async function startSession(cwd: string): Promise<Session> {
  const key = randomUUID();
  const wire = createWire(key);
  const ports = await freePorts();
  const folder = await mkdtemp(join(tmpdir(), 'svmlab-kernel-'));
  const connection = join(folder, 'connection.json');
  await writeFile(
    connection,
    JSON.stringify({ transport: 'tcp', ip: HOST, signature_scheme: 'hmac-sha256', key, ...ports }),
  );

  const kernel = fork(kernelProgram, [connection], {
    cwd,
    execArgv: [],
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  let lastWords = '';
  kernel.stderr!.on('data', (chunk: Buffer) => (lastWords = (lastWords + chunk).slice(-2000)));
  const exited = once(kernel, 'exit');

  const shell = new Dealer({ linger: 0 });
  const iopub = new Subscriber({ linger: 0, receiveHighWaterMark: 0 });
  shell.connect(`tcp://${HOST}:${ports.shell_port}`);
  iopub.connect(`tcp://${HOST}:${ports.iopub_port}`);
  iopub.subscribe();

  /** Who hears the answers to each request. */
  const listeners = new Map<string, (message: Message) => void>();
  const listening = [shell, iopub].map(async (socket) => {
    for await (const frames of socket) {
      const { header, parent, content } = wire.decode(frames)!;
      listeners.get(parent.msg_id!)?.({ type: header.msg_type, content });
    }
  });

  async function request(
    type: string,
    content: object,
    onOutput?: (message: Message) => void,
  ): Promise<Message['content']> {
    const id = randomUUID();
    const answered = new Promise<Message['content']>((resolve) => {
      let reply: Message | undefined;
      let idle = false;
      listeners.set(id, (message) => {
        if (message.type.endsWith('_reply')) reply = message;
        else if (message.type === 'status') idle = message.content.execution_state === 'idle';
        else if (message.type !== 'execute_input') onOutput?.(message);
        if (reply && idle) resolve(reply.content);
      });
    });
    await shell.send(wire.encode(type, content, {}, id));
    return answered;
  }

  return {
    async ready() {
      // A subscriber misses whatever is published before it has joined, so ask until an answer comes whole.
      for (let heard = false; !heard && !shell.closed;)
        heard = await Promise.race([request('kernel_info_request', {}).then(() => true), sleep(250, false)]);
    },
    async execute(code, onOutput) {
      const content = { code, silent: false, store_history: true, allow_stdin: false };
      return (await request('execute_request', content, onOutput)).status === 'ok';
    },
    request,
    interrupt: () => void kernel.kill('SIGINT'),
    ended: exited.then(([code, signal]) =>
      `the kernel ended with ${signal ?? `code ${code}`}. ${lastWords}`.trim(),
    ),
    async close() {
      // A cell that is stuck in a loop would hear no request to stop.
      kernel.kill('SIGKILL');
      shell.close();
      iopub.close();
      await Promise.allSettled([exited, ...listening]);
      await rm(folder, { recursive: true, force: true });
    },
  };
}
