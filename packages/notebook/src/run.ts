import { checkOptions, rules, SvmlabError } from '@svmlab/core';
import { dirname } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { readNotebook, writeNotebook, type Notebook, type NotebookOutput } from './notebook-file.js';
import { startSession, type Message, type Session } from './session.js';

export interface RunNotebookOptions {
  /** Save the new outputs in the file, if every cell succeeds. */
  readonly write?: boolean;
  /** The most seconds that one cell may take. Default 300. */
  readonly cellTimeLimit?: number;
  /** Hears the plain text of each cell's outputs, once the cell has succeeded. */
  readonly onText?: (text: string) => void;
}

const START_SECONDS = 60;
const CELL_SECONDS = 300;

/** How the kernel reports an error that no cell was waiting for. It still calls the cell a success. */
const STRAY_ERROR = /^(UncaughtException|UnhandledPromiseRejection):/;

type Display = Extract<NotebookOutput, { output_type: 'display_data' }>;

/** Adds to a cell's outputs as Jupyter does. `displays` are the outputs that a later message may replace. */
function record(outputs: NotebookOutput[], displays: Map<string, Display>, { type, content }: Message): void {
  if (type === 'stream') {
    const { name, text } = content as { name: string; text: string };
    const last = outputs.at(-1);
    if (last?.output_type === 'stream' && last.name === name) last.text += text;
    else outputs.push({ output_type: 'stream', name, text });
    return;
  }
  const { data, metadata, transient } = content as Omit<Display, 'output_type'> & {
    transient?: { display_id?: string };
  };
  const id = transient?.display_id;
  if (type === 'clear_output') outputs.length = 0;
  if (type === 'execute_result')
    outputs.push({ output_type: type, data, metadata, execution_count: content.execution_count as number });
  if (type === 'update_display_data') Object.assign(displays.get(id!) ?? {}, { data, metadata });
  if (type !== 'display_data') return;
  const display: Display = { output_type: 'display_data', data, metadata };
  outputs.push(display);
  if (id) displays.set(id, display);
}

function plainText(output: NotebookOutput): string {
  if (output.output_type === 'stream') return stripVTControlCharacters(output.text);
  return `${output.data['text/plain'] ?? `[${Object.keys(output.data).join(', ')}]`}\n`;
}

/** Gives what `work` gives, or else the reason that it never will. */
async function watched(
  session: Session,
  seconds: number,
  work: Promise<string | void>,
): Promise<string | void> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<string>((resolve) => {
    timer = setTimeout(
      resolve,
      Math.min(seconds * 1000, 2 ** 31 - 1),
      `it had not ended after ${seconds} s.`,
    );
  });
  return Promise.race([work, session.ended, late]).finally(() => clearTimeout(timer));
}

/** Replaces the outputs of each code cell with those that it gives now. `path` is for messages. */
export async function runCells(
  session: Session,
  path: string,
  { cells }: Notebook,
  { cellTimeLimit = CELL_SECONDS, onText }: RunNotebookOptions = {},
): Promise<void> {
  const silent = await watched(session, START_SECONDS, session.ready());
  if (silent) throw new SvmlabError('unavailable', `The kernel did not start: ${silent}`);
  const displays = new Map<string, Display>();
  let count = 0;
  for (const [index, cell] of cells.entries()) {
    if (cell.cell_type !== 'code') continue;
    const outputs: NotebookOutput[] = (cell.outputs = []);
    cell.execution_count = ++count;
    let errors = '';
    let stray = false;
    const executed = session.execute([cell.source].flat().join(''), (message) => {
      record(outputs, displays, message);
      if (message.type === 'error') errors += (message.content.traceback as string[]).join('\n');
      if (message.content.name !== 'stderr') return;
      errors += message.content.text;
      stray ||= STRAY_ERROR.test(stripVTControlCharacters(message.content.text as string));
    });
    const fault = executed.then((succeeded) =>
      succeeded && !stray ? undefined : stripVTControlCharacters(errors).trim() || 'it failed.',
    );
    const reason = await watched(session, cellTimeLimit, fault);
    if (reason) throw new SvmlabError('invalid-file', `${path}, cell ${index + 1}: ${reason}`);
    onText?.(outputs.map(plainText).join(''));
  }
}

/**
 * Runs every code cell in order on a new kernel, in the notebook's folder, and gives the notebook with its new outputs.
 * Rejects at the first cell that has a type error, throws, kills the kernel or runs past the time limit.
 */
export async function runNotebook(path: string, options: RunNotebookOptions = {}): Promise<Notebook> {
  const given = checkOptions('runNotebook', options, {
    write: rules.boolean,
    cellTimeLimit: rules.positive,
    onText: rules.function,
  });
  checkOptions('runNotebook', { path: path ?? null }, { path: rules.text });
  const notebook = await readNotebook(path);
  const session = await startSession(dirname(path));
  await runCells(session, path, notebook, given).finally(session.close);
  if (given.write) await writeNotebook(path, notebook);
  return notebook;
}
