import { defineTask } from '@svmlab/engine';
import { read, train } from 'svmlab';

/** A whole job from a file, which as a task leaves nothing to the caller's thread. */
export const retrain = defineTask(import.meta.url, 'retrain', async (path: string, { executor }) => {
  await train(await read(path, { target: 'y' }), { kernel: 'linear', executor });
});
