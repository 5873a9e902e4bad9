/** The program that Jupyter starts, with a connection file as its argument: tslab, mended in two places. */
import { createRequire } from 'node:module';
import type * as Zeromq from 'zeromq';

interface TslabJupyter {
  lastWriteDisplayData(content: { data: object; metadata: object; transient: object }, update: boolean): void;
}

// These are tslab's private modules, which is why its version is pinned.
const fromTslab = createRequire(createRequire(import.meta.url).resolve('tslab/package.json'));
const zeromq = fromTslab('zeromq') as { Publisher: typeof Zeromq.Publisher };
const jupyter = fromTslab('./dist/jupyter.js') as TslabJupyter;
const { startKernel } = fromTslab('./dist/main.js') as { startKernel(options: object): void };

// tslab never waits for a send. After some 500 quick writes zeromq defers one and refuses the next, so that output is
// lost and the cell never ends. With no time-out and no limit on the queue, it defers none.
zeromq.Publisher = class extends zeromq.Publisher {
  constructor() {
    super({ sendTimeout: 0, sendHighWaterMark: 0 });
  }
};

// tslab's own `display` sends one MIME type at a time. @svmlab/viz looks here for a way to send several.
Reflect.set(globalThis, Symbol.for('svmlab.display'), (data: object) =>
  jupyter.lastWriteDisplayData({ data, metadata: {}, transient: {} }, false),
);

// A kernel that the runner started ends with it, however the runner ends.
process.on('disconnect', () => process.exit());

// Left to itself, tslab would hand over to any other copy in the notebook's folder, which has none of the above.
startKernel({ configPath: process.argv[2], enableFindLocal: false });
