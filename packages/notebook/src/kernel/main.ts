/** The program that Jupyter starts, with a connection file as its argument. */
import { createCells } from './cells.js';
import { isRealError } from './diagnostics.js';
import { createCellExecutor } from './executor.js';
import { providePackages } from './packages.js';
import { createHandlers } from './requests.js';
import { serve } from './server.js';
import { provideStandardLibrary } from './standard-library.js';
import { mapStacks } from './tracebacks.js';
import { keepErrors } from './tslab.js';

providePackages(process.cwd());
provideStandardLibrary();
keepErrors(isRealError);
mapStacks();

const executor = createCellExecutor(process.cwd());
const cells = createCells(executor);
Reflect.set(globalThis, Symbol.for('svmlab.supervisor'), cells.supervise);

// A kernel that the runner started ends with it, however the runner ends.
process.on('disconnect', () => process.exit());
process.on('SIGINT', cells.interrupt);

await serve(process.argv[2], createHandlers(cells, executor));

process.on('uncaughtException', (error) => cells.reportStray('UncaughtException', error));
process.on('unhandledRejection', (error) => cells.reportStray('UnhandledPromiseRejection', error));
