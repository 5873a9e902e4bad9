/** The life of a cell: the runs that it starts, its interrupt, its last value and its errors. */
import type { Run } from '@svmlab/core';
import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { bundlesOf, type Bundle } from '../bundles.js';
import type { CellExecutor } from './executor.js';
import { createMonitor, type Monitor } from './monitor.js';
import type { Publish } from './server.js';
import { isSvmlabError, toFailure, type Failure } from './tracebacks.js';

interface Cell {
  readonly monitor: Monitor;
  interrupted: boolean;
}

interface Ending {
  readonly failure?: Failure;
  /** The forms of the cell's last value. */
  readonly result?: Bundle;
}

export type Cells = ReturnType<typeof createCells>;

const INTERRUPTED: Failure = { ename: 'Interrupted', evalue: '', traceback: ['Interrupted.'] };

/** Tiny fits never leave the thread, and a loop of them would otherwise keep the interrupt from being heard. */
const BREATHE_EVERY_MS = 50;

/** One output, drawn over and over. Its metadata tells it from those that do not depend on the machine's speed. */
function liveOutput(publish: Publish): (data: object) => void {
  const transient = { display_id: randomUUID() };
  let type = 'display_data';
  return (data) => {
    publish(type, { data, metadata: { svmlab: { progress: true } }, transient });
    type = 'update_display_data';
  };
}

export function createCells(executor: CellExecutor) {
  // Code that outlives its cell still belongs to it, so an interrupted cell cannot start another fit later.
  const owner = new AsyncLocalStorage<Cell>();
  const running = new Set<AbortController>();
  let current: Cell | undefined;
  let stopWaiting = () => {};
  let breathed = 0;

  function interrupt(): void {
    if (current) current.interrupted = true;
    for (const controller of running) controller.abort();
    running.clear();
    stopWaiting();
    executor.interrupt();
  }

  function failed(error: unknown): Ending {
    // Code that has not yet awaited anything is stopped by Node, and no listener hears the signal.
    if ((error as { code?: unknown } | null)?.code === 'ERR_SCRIPT_EXECUTION_INTERRUPTED') interrupt();
    return { failure: current?.interrupted ? INTERRUPTED : toFailure(error) };
  }

  async function execute(source: string, label: string, publish: Publish): Promise<Ending> {
    const outcome = await executor.run(source, label);
    if ('error' in outcome) return failed(outcome.error);
    if ('typeErrors' in outcome) {
      const { typeErrors: traceback } = outcome;
      return { failure: { ename: 'CompileError', evalue: traceback[0], traceback } };
    }
    const bundles = await Promise.race([
      Promise.resolve(outcome.value).then((value) =>
        value === undefined || value === null ? [] : bundlesOf(value),
      ),
      new Promise<never>((_, reject) => (stopWaiting = reject)),
    ]);
    if (bundles.length === 1) return { result: bundles[0] };
    for (const data of bundles) publish('display_data', { data, metadata: {} });
    return {};
  }

  return {
    interrupt,

    reportStray(kind: string, error: unknown): void {
      if (isSvmlabError(error) && error.code === 'aborted') return;
      console.error(`${kind}: ${toFailure(error).traceback.join('\n')}`);
    },

    /** `label` names the cell in stacks. */
    async run(source: string, label: string, publish: Publish): Promise<Ending> {
      const cell: Cell = (current = { monitor: createMonitor(liveOutput(publish)), interrupted: false });
      const ending = await owner.run(cell, () => execute(source, label, publish).catch(failed));
      cell.monitor.close(!ending.failure ? 'Done' : cell.interrupted ? 'Interrupted' : 'Failed');
      current = undefined;
      return ending;
    },

    /** Every `withJob` on this thread passes through here. */
    async supervise<T>(run: Run, start: (run: Run) => Promise<T>): Promise<T> {
      const cell = owner.getStore();
      const controller = new AbortController();
      const abort = () => controller.abort();
      if (cell?.interrupted || run.signal?.aborted) abort();
      run.signal?.addEventListener('abort', abort);
      running.add(controller);
      const track = cell?.monitor.track();
      const onProgress: Run['onProgress'] = (progress) => {
        track?.update(progress);
        run.onProgress?.(progress);
      };
      try {
        return await start({ ...run, signal: controller.signal, onProgress });
      } finally {
        track?.end();
        running.delete(controller);
        run.signal?.removeEventListener('abort', abort);
        if (Date.now() - breathed > BREATHE_EVERY_MS) {
          await nextTurn();
          breathed = Date.now();
        }
      }
    },
  };
}
