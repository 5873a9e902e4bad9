/** A Web Worker as a pool thread. It first names its tasks, and is then handed a channel that holds its orders. */
import { SvmlabError } from '@svmlab/core';
import { threadEnded } from '../threads/messages.js';
import type { StartThread } from '../threads/pool.js';
import { sharesMemory } from '../threads/shared-memory.js';

export type WorkerFactory = () => Worker;

export interface Greeting {
  readonly svmlabTasks: readonly string[];
}

const GREETING_SECONDS = 60;

const didNotStart = (reason: string) =>
  new SvmlabError(
    'unavailable',
    `The svmlab worker did not start (${reason}). Serve its script from the page's origin, with the page's ` +
      'Cross-Origin-Embedder-Policy, and allow it in worker-src; or start it yourself with addWorker().',
  );

/** `greeted` is told the names of each worker's tasks, or why it did not start. */
export function webWorkers(
  create: WorkerFactory,
  greeted: (tasks: readonly string[] | Error) => void,
): StartThread {
  return (data, { receive, end }) => {
    // A worker can miss what is sent before it listens. A channel keeps it.
    const { port1, port2 } = new MessageChannel();
    let worker: Worker | undefined;
    let state: 'starting' | 'running' | 'ended' = 'starting';
    const patience = setTimeout(
      () => fail(`it said nothing in ${GREETING_SECONDS} s`),
      GREETING_SECONDS * 1000,
    );

    function stop(cause: unknown): void {
      if (state === 'ended') return;
      state = 'ended';
      clearTimeout(patience);
      worker?.terminate();
      port1.onmessage = null;
      port1.close();
      end(cause);
    }

    function fail(reason: string): void {
      if (state !== 'starting') return stop(threadEnded(reason));
      const error = didNotStart(reason);
      greeted(error);
      stop(error);
    }

    port1.onmessage = (event) => receive(event.data);
    port1.onmessageerror = () => fail('its answer could not be read');
    try {
      worker = create();
      worker.addEventListener('error', (event) => fail(event.message || 'its script did not load'));
      worker.addEventListener('message', (event: MessageEvent<Greeting | undefined>) => {
        if (state !== 'starting' || !event.data?.svmlabTasks) return;
        try {
          worker!.postMessage(data, [port2]);
        } catch {
          // A frame can have SharedArrayBuffer, and yet no leave to send one.
          return fail('memory cannot be shared with it: a frame needs allow="cross-origin-isolated"');
        }
        state = 'running';
        clearTimeout(patience);
        greeted(event.data.svmlabTasks);
      });
    } catch (error) {
      queueMicrotask(() => fail((error as Error).message));
    }
    return { post: (message) => port1.postMessage(message), stop: sharesMemory ? undefined : stop };
  };
}
