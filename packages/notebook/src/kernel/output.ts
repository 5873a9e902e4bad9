/** Sends what code prints and displays to the latest cell. */
import { StringDecoder } from 'node:string_decoder';
import { DISPLAY } from '../display.js';
import type { Publish } from './server.js';
import { jupyter } from './tslab.js';

type Done = () => void;

/** Gives the way to name the cell that output goes to. */
export function captureOutput(): (publish: Publish) => void {
  let latest: Publish = () => {};
  for (const name of ['stdout', 'stderr'] as const) {
    const decoder = new StringDecoder();
    process[name].write = (chunk: string | Uint8Array, second?: BufferEncoding | Done, third?: Done) => {
      const encoding = typeof second === 'string' ? second : undefined;
      const text = decoder.write(Buffer.from(chunk as string, encoding));
      if (text) latest('stream', { name, text });
      const done = typeof second === 'function' ? second : third;
      if (done) process.nextTick(done);
      return true;
    };
  }
  console.clear = () => latest('clear_output', { wait: false });
  jupyter.lastWriteDisplayData = (content, update) =>
    latest(update ? 'update_display_data' : 'display_data', content);
  Reflect.set(globalThis, DISPLAY, (data: object) => latest('display_data', { data, metadata: {} }));
  return (publish) => void (latest = publish);
}
