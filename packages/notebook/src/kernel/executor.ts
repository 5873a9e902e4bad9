/** Runs a cell's source. tslab checks it, remembers its types and loads its imports. The JavaScript is made here. */
import { format } from 'node:util';
import { plainer } from './diagnostics.js';
import { KEEP, SCOPE, shareNames } from './share-names.js';
import { nameScript } from './tracebacks.js';
import { createConverter, createExecutor, typescript as ts, type Converter, type Executor } from './tslab.js';
import { createVariables } from './variables.js';

type Outcome = { readonly value: unknown } | { readonly error: unknown } | { readonly typeErrors: string[] };

export interface CellExecutor extends Executor {
  /** `label` names the cell in stacks. One that fails declares nothing. */
  run(source: string, label: string): Promise<Outcome>;
}

/** Where a cell's code finds its scope as it starts. */
const STARTING = 'svmlab.cell';

const compilerOptions = {
  module: ts.ModuleKind.CommonJS,
  target: ts.ScriptTarget.ES2022,
  esModuleInterop: true,
  experimentalDecorators: true,
  sourceMap: true,
};

export function createCellExecutor(folder: string): CellExecutor {
  const variables = createVariables();
  const checker = createConverter({ isBrowser: false });
  let cell: { label: string; outcome: Outcome; close?: (failed: boolean) => void };

  function toJavaScript(source: string): string {
    const own = cell;
    const { code, declared, used } = shareNames(source, variables.has);
    const { scope, close } = variables.open(declared, used);
    own.close = close;
    Reflect.set(globalThis, Symbol.for(STARTING), [scope, (value: unknown) => (own.outcome = { value })]);
    const opening = `const [${SCOPE}, ${KEEP}] = this[this.Symbol.for('${STARTING}')];`;
    const { outputText, sourceMapText } = ts.transpileModule(`${code}\nexport {};`, { compilerOptions });
    // The first line is the "use strict" of a module, which a cell is not held to.
    const body = outputText.replace(/^.*/, () => opening).replace(/\/\/# sourceMappingURL=.*$/, '');
    return body + nameScript(own.label, source, sourceMapText!);
  }

  const node: Converter = {
    ...checker,
    convert(declarations, source) {
      const checked = checker.convert(declarations, source);
      if (checked.diagnostics.length > 0) return { ...checked, diagnostics: plainer(checked.diagnostics) };
      return {
        ...checked,
        output: toJavaScript(source),
        hasToplevelAwait: true,
        lastExpressionVar: undefined,
      };
    },
  };
  let browser: Converter | undefined;
  const converters = {
    node,
    get browser() {
      return (browser ??= createConverter({ isBrowser: true }));
    },
  };

  const executor = createExecutor(folder, converters, {
    error(...values) {
      const earlier = 'typeErrors' in cell.outcome ? cell.outcome.typeErrors : [];
      cell.outcome =
        values.length > 1 ? { typeErrors: [...earlier, format(...values)] } : { error: values[0] };
    },
  });

  return {
    ...executor,
    async run(source, label) {
      cell = { label, outcome: { value: undefined } };
      if (source.trim() === '%reset') {
        executor.reset();
        variables.clear();
      } else {
        const succeeded = await executor.execute(source);
        cell.close?.(!succeeded);
      }
      const { outcome } = cell;
      // The cell's functions live on, and should not keep its last value in memory.
      cell.outcome = { value: undefined };
      return outcome;
    },
  };
}
