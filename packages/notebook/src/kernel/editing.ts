/** What an editor asks while a cell is being written. Jupyter counts code points, and TypeScript UTF-16 units. */
import type { Node, SourceFile } from '@tslab/typescript-for-tslab';
import { isCompleteCode, printQuickInfo, typescript as ts, type Executor } from './tslab.js';

interface Cursor {
  readonly code: string;
  readonly cursor_pos: number;
}

const offsetOf = ({ code, cursor_pos }: Cursor) => [...code].slice(0, cursor_pos).join('').length;

const parse = (code: string) => ts.createSourceFile('cell.ts', code, ts.ScriptTarget.Latest);

/** Where the function is named in each call whose brackets hold the cursor, from the innermost out. */
function calleesAround(file: SourceFile, offset: number): number[] {
  const places: number[] = [];
  function visit(node: Node): void {
    if ((ts.isCallExpression(node) || ts.isNewExpression(node)) && node.arguments) {
      const closed = node.end > node.arguments.end;
      const inside = node.arguments.pos <= offset && (!closed || offset < node.end);
      if (inside) places.unshift(node.expression.end - 1);
    }
    ts.forEachChild(node, visit);
  }
  visit(file);
  return places;
}

export const editingHandlers = (executor: Executor) => ({
  complete_request(cursor: Cursor) {
    const { start, end, candidates } = executor.complete(cursor.code, offsetOf(cursor));
    const [cursor_start, cursor_end] = [start, end].map((offset) => [...cursor.code.slice(0, offset)].length);
    return { matches: candidates, cursor_start, cursor_end, metadata: {} };
  },

  /** The name under the cursor, or else the call round it. At the end of an argument, the call is what is wanted. */
  inspect_request(cursor: Cursor) {
    const { code } = cursor;
    const offset = offsetOf(cursor);
    const calls = calleesAround(parse(code), offset);
    const onName = /^[\p{ID_Continue}$(]/u.test(code.slice(offset));
    for (const place of onName ? [offset, ...calls] : [...calls, offset]) {
      const info = executor.inspect(code, place);
      const text = info && printQuickInfo(info);
      if (text) return { found: true, data: { 'text/plain': text }, metadata: {} };
    }
    return { found: false, data: {}, metadata: {} };
  },

  is_complete_request({ code }: { code: string }) {
    const { completed, indent } = isCompleteCode(code);
    if (!completed) return { status: 'incomplete', indent };
    const { diagnostics = [] } = ts.transpileModule(code, { reportDiagnostics: true });
    return { status: diagnostics.length > 0 ? 'invalid' : 'complete' };
  },
});
