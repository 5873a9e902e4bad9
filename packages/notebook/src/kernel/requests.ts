/** What the kernel answers to each of Jupyter's requests (messaging specification 5.3). */
import { createRequire } from 'node:module';
import type { Cells } from './cells.js';
import { editingHandlers } from './editing.js';
import { historyReply, type Entry, type HistoryRequest } from './history.js';
import { captureOutput } from './output.js';
import type { Handlers, Publish } from './server.js';
import { typescript, type Executor } from './tslab.js';
import { PROTOCOL_VERSION } from './wire.js';

interface ExecuteRequest {
  readonly code: string;
  readonly silent?: boolean;
  readonly store_history?: boolean;
  readonly user_expressions?: Readonly<Record<string, string>>;
  readonly stop_on_error?: boolean;
}

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

const kernelInfo = {
  protocol_version: PROTOCOL_VERSION,
  implementation: 'svmlab',
  implementation_version: version,
  language_info: {
    name: 'typescript',
    version: typescript.version,
    mimetype: 'text/typescript',
    file_extension: '.ts',
    codemirror_mode: { name: 'javascript', typescript: true },
  },
  banner: `svmlab ${version}: TypeScript ${typescript.version} on Node ${process.versions.node}`,
  help_links: [],
};

const unheard: Publish = () => {};

export function createHandlers(cells: Cells, executor: Executor): Handlers {
  const sendOutputTo = captureOutput();
  const history: Entry[] = [];
  let latest = unheard;

  async function run(code: string, label: string, publish: Publish) {
    if (publish !== unheard) latest = publish;
    sendOutputTo(publish);
    return cells.run(code, label, publish).finally(() => sendOutputTo(latest));
  }

  async function evaluate(expressions: Readonly<Record<string, string>>): Promise<object> {
    const values = [];
    for (const [name, code] of Object.entries(expressions)) {
      const { failure, result: data = { 'text/plain': 'undefined' } } = await run(code, 'In[]', unheard);
      values.push([name, failure ? { status: 'error', ...failure } : { status: 'ok', data, metadata: {} }]);
    }
    return Object.fromEntries(values);
  }

  return {
    ...editingHandlers(executor),

    async execute_request(content: ExecuteRequest, request) {
      const { code, silent = false, store_history = true, user_expressions, stop_on_error = true } = content;
      if (request.cancelled) return { status: 'aborted', execution_count: history.length };
      const entry: Entry = { line: history.length + 1, code, result: null };
      const stored = store_history && !silent;
      if (stored) history.push(entry);
      const execution_count = history.length;
      const publish = silent ? unheard : request.publish;
      publish('execute_input', { code, execution_count });
      const { failure, result } = await run(code, `In[${stored ? execution_count : ''}]`, publish);
      if (failure) {
        if (stop_on_error && !silent) await request.cancelQueued();
        publish('error', failure);
        return { status: 'error', execution_count, ...failure };
      }
      if (result) publish('execute_result', { execution_count, data: result, metadata: {} });
      entry.result = (result?.['text/plain'] as string | undefined) ?? null;
      return { execution_count, payload: [], user_expressions: await evaluate(user_expressions ?? {}) };
    },

    kernel_info_request: () => kernelInfo,
    history_request: (request: HistoryRequest) => historyReply(history, request),
    comm_info_request: () => ({ comms: {} }),
    // There is no target to open, and the other side must be told.
    comm_open: ({ comm_id }: { comm_id: string }, { publish }) =>
      publish('comm_close', { comm_id, data: {} }),
    interrupt_request: cells.interrupt,
    shutdown_request: ({ restart = false }: { restart?: boolean }) => ({ restart }),
  };
}
