/** A kernel's five sockets: the order of requests, the status round each, and the cells that a failure cancels. */
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Publisher, Reply, Router } from 'zeromq';
import { createWire, type Received } from './wire.js';

/** Tells every client something, on behalf of one request. */
export type Publish = (type: string, content: object) => void;

interface Request {
  readonly publish: Publish;
  /** Cancels the cells that were sent before this one's failure could be known. */
  cancelQueued(): Promise<void>;
  readonly cancelled: boolean;
}

/** By message type. Each gives the content of its reply, whose status is `ok` unless it says otherwise. */
export type Handlers = Record<string, (content: never, request: Request) => object | void | Promise<object>>;

/** "Run all" sends its cells at once, and they arrive within this time. */
const IN_FLIGHT_MS = 50;
/** For the last messages to leave. */
const LINGER_MS = 100;

/** Resolves once the sockets are open. */
export async function serve(connectionFile: string, handlers: Handlers): Promise<void> {
  const connection = JSON.parse(readFileSync(connectionFile, 'utf8')) as Record<string, string>;
  const wire = createWire(connection.key, connection.signature_scheme);
  // With no time-out and no limit on its queue, a socket sends at once, even from a cell that never yields.
  const atOnce = { sendTimeout: 0, sendHighWaterMark: 0 };
  const sockets = {
    iopub: new Publisher(atOnce),
    shell: new Router(atOnce),
    control: new Router(atOnce),
    stdin: new Router(),
    hb: new Reply(),
  };
  for (const [name, socket] of Object.entries(sockets)) {
    const { transport, ip, [`${name}_port`]: port } = connection;
    await socket.bind(`${transport}://${ip}${transport === 'tcp' ? ':' : '-'}${port}`);
  }

  async function listen(socket: Router): Promise<void> {
    let received = 0;
    let cancelledUpTo = 0;
    let turn = Promise.resolve();

    async function cancelQueued(): Promise<void> {
      do {
        cancelledUpTo = received;
        await sleep(IN_FLIGHT_MS);
      } while (cancelledUpTo < received || socket.readable);
    }

    async function answer({ route, header, content }: Received, place: number): Promise<void> {
      const type = String(header.msg_type);
      const publish: Publish = (kind, told) =>
        void sockets.iopub.send([kind, ...wire.encode(kind, told, header)]);
      publish('status', { execution_state: 'busy' });
      let reply;
      try {
        if (!Object.hasOwn(handlers, type)) throw new Error(`This kernel does not know ${type}.`);
        const request = { publish, cancelQueued, cancelled: place <= cancelledUpTo };
        reply = { status: 'ok', ...(await handlers[type](content as never, request)) };
      } catch (error) {
        const { name, message } = error as Error;
        reply = { status: 'error', ename: name, evalue: message, traceback: [] };
      }
      if (type.endsWith('_request'))
        await socket.send([...route, ...wire.encode(type.replace(/request$/, 'reply'), reply, header)]);
      publish('status', { execution_state: 'idle' });
      if (type === 'shutdown_request') setTimeout(() => process.exit(), LINGER_MS);
    }

    for await (const frames of socket) {
      const message = wire.decode(frames);
      if (!message) continue;
      const place = ++received;
      turn = turn.then(() => answer(message, place));
    }
  }

  async function echo(): Promise<void> {
    for await (const beat of sockets.hb) await sockets.hb.send(beat);
  }

  void sockets.iopub.send(['status', ...wire.encode('status', { execution_state: 'starting' })]);
  void Promise.all([listen(sockets.shell), listen(sockets.control), echo()]);
}
