/** The program that Jupyter starts, with a connection file as its argument: tslab, with svmlab's cells. */
import { DISPLAY } from '../display.js';
import { createCells } from './cells.js';
import { mended } from './converter.js';
import { providePackages } from './packages.js';
import { createConverter, createExecutor, jupyter, type Converter } from './tslab.js';

providePackages(process.cwd());

const node = mended(createConverter({ isBrowser: false }));
let browser: Converter | undefined;
const converters = {
  node,
  get browser() {
    return (browser ??= createConverter({ isBrowser: true }));
  },
  close: () => [node, browser].forEach((converter) => converter?.close()),
};

const cells = createCells();
const executor = createExecutor(process.cwd(), converters, { log: cells.keep, error: cells.report });

async function execute(source: string): Promise<boolean> {
  if (source.trim() !== '%reset') return cells.run(() => executor.execute(source));
  executor.reset();
  return true;
}

Reflect.set(globalThis, Symbol.for('svmlab.supervisor'), cells.supervise);
Reflect.set(globalThis, DISPLAY, (data: object) =>
  jupyter.lastWriteDisplayData({ data, metadata: {}, transient: {} }, false),
);

process.on('SIGINT', () => {
  cells.interrupt();
  executor.interrupt();
});
process.on('uncaughtException', (error) => cells.reportStray('UncaughtException', error));
process.on('unhandledRejection', (error) => cells.reportStray('UnhandledPromiseRejection', error));
// A kernel that the runner started ends with it, however the runner ends.
process.on('disconnect', () => process.exit());

const handler = new jupyter.JupyterHandlerImpl({ ...executor, execute }, false);
await new jupyter.ZmqServer(handler, process.argv[2]).init();
