/** A pool thread, from the bundle. */
import { parentPort } from 'node:worker_threads';
import { openBundle, url } from './open.js';

const { threads, tasks, used, save } = openBundle('thread');
const found = new Map<string, (typeof tasks)[number] | undefined>();

function find(module: string) {
  if (!found.has(module))
    found.set(
      module,
      tasks.find(({ name, path }) => module.endsWith(path) && module === url(name, path)),
    );
  return found.get(module)?.load;
}

function finished(task: string): void {
  used(task);
  save();
}

void threads().then(({ serveBundle }) => {
  const importOriginal = () => import('@svmlab/engine/node-threads');
  parentPort!.on('message', serveBundle({ find, importOriginal, finished }));
});
