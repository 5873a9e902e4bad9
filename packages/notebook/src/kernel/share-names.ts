/**
 * Rewrites a cell so that its top-level names live in the notebook's scope. No line moves.
 *
 *   let C = 1; const f = () => C;
 *   let C = 1, {} = ($cell.C = C, 0); const f = () => $cell.C, {} = ($cell.f = f, 0);
 */
import type * as TypeScript from '@tslab/typescript-for-tslab';
import type { BindingName, Identifier, Node, SourceFile } from '@tslab/typescript-for-tslab';
import { typescript as ts } from './tslab.js';

export const SCOPE = '$cell';
/** The function that is given the cell's last value. */
export const KEEP = '$cellValue';

interface Resolver {
  resolveName(
    name: string,
    at: Node,
    meaning: number,
    excludeGlobals: boolean,
  ): TypeScript.Symbol | undefined;
}

/** The cell alone is enough to tell which names are shadowed. */
function bind(source: string): { file: SourceFile; isTopLevel(name: Identifier): boolean } {
  const file = ts.createSourceFile('/cell.ts', `${source}\nexport {};`, ts.ScriptTarget.Latest, true);
  const options = { noLib: true, noResolve: true, types: [], target: ts.ScriptTarget.Latest };
  const host = { ...ts.createCompilerHost(options), getSourceFile: () => file };
  const checker = ts.createProgram([file.fileName], options, host).getTypeChecker() as unknown as Resolver;
  const resolve = (name: string, at: Node) => checker.resolveName(name, at, ts.SymbolFlags.Value, true);
  return { file, isTopLevel: (name) => resolve(name.text, name) === resolve(name.text, file) };
}

const namesIn = (name: BindingName): string[] =>
  ts.isIdentifier(name)
    ? [name.text]
    : name.elements.flatMap((element) => (ts.isBindingElement(element) ? namesIn(element.name) : []));

function importedBy({ importClause: clause }: TypeScript.ImportDeclaration): Identifier[] {
  if (!clause || clause.isTypeOnly) return [];
  const { name, namedBindings: rest } = clause;
  const named = !rest ? [] : ts.isNamespaceImport(rest) ? [rest] : rest.elements.filter((e) => !e.isTypeOnly);
  return [...(name ? [name] : []), ...named.map((each) => each.name)];
}

const isAmbient = (node: Node) =>
  ts.canHaveModifiers(node) &&
  ts.getModifiers(node)?.some(({ kind }) => kind === ts.SyntaxKind.DeclareKeyword);

const isOnlyTypes = (node: Node) =>
  (ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node)) ||
  ts.isInterfaceDeclaration(node) ||
  ts.isTypeAliasDeclaration(node) ||
  ts.isExportDeclaration(node) ||
  isAmbient(node);

function isReference(node: Identifier): boolean {
  const { name, propertyName, label } = node.parent as { name?: Node; propertyName?: Node; label?: Node };
  return ts.isShorthandPropertyAssignment(node.parent) || ![name, propertyName, label].includes(node);
}

/** At the top, or a `var` in no function. */
function isShared(list: TypeScript.VariableDeclarationList): boolean {
  if (list.flags & ts.NodeFlags.BlockScoped)
    return ts.isVariableStatement(list.parent) && ts.isSourceFile(list.parent.parent);
  const isScope = (node: Node) => ts.isFunctionLike(node) || ts.isClassLike(node) || ts.isModuleBlock(node);
  return !ts.findAncestor(list, isScope);
}

export function shareNames(source: string, isEarlier: (name: string) => boolean) {
  const { file, isTopLevel } = bind(source);
  const insertions: [at: number, text: string][] = [];
  const references: Identifier[] = [];
  /** With the part of each declaration in which the name is not shared yet. */
  const declared = new Map<string, Node | undefined>();

  function share(names: readonly string[], unsharedIn?: Node): string {
    for (const name of names) declared.set(name, unsharedIn);
    return `(${names.map((name) => `${SCOPE}.${name} = ${name}, `).join('')}0)`;
  }

  function shareVariables({ declarations, parent }: TypeScript.VariableDeclarationList): void {
    for (const { name, end } of declarations) {
      const sharing = share(namesIn(name), name);
      if (ts.isForInStatement(parent) || ts.isForOfStatement(parent))
        insertions.push([parent.statement.pos, `if (${sharing}); else `]);
      else insertions.push([end, `, {} = ${sharing}`]);
    }
  }

  function shareStatement(node: Node): void {
    if (ts.isFunctionDeclaration(node) && node.name) insertions.unshift([0, `${share([node.name.text])};`]);
    // What was added after its last variable could run on into the next line.
    else if (ts.isVariableStatement(node)) insertions.push([node.end, ';']);
    else if (ts.isImportDeclaration(node))
      insertions.push([node.end, `;${share(importedBy(node).map(({ text }) => text))};`]);
    else if (
      ts.isClassDeclaration(node) ||
      ts.isEnumDeclaration(node) ||
      ts.isImportEqualsDeclaration(node) ||
      (ts.isModuleDeclaration(node) && ts.isInstantiatedModule(node, true))
    )
      insertions.push([node.end, `;${share(node.name ? [node.name.text] : [], node)};`]);
  }

  function visit(node: Node): void {
    if (isOnlyTypes(node)) return;
    if (ts.isIdentifier(node) && isReference(node) && isTopLevel(node)) references.push(node);
    if (!ts.isImportDeclaration(node)) ts.forEachChild(node, visit);
    if (ts.isVariableDeclarationList(node) && isShared(node)) shareVariables(node);
    if (node.parent === file) shareStatement(node);
  }
  visit(file);

  const last = file.statements.findLast(
    (node) => !ts.isExportDeclaration(node) && !ts.isEmptyStatement(node),
  );
  if (last && ts.isExpressionStatement(last))
    insertions.push([last.getStart(), `${KEEP}((`], [last.expression.end, '))']);

  const used = new Set<string>();
  for (const node of references) {
    const { text, parent } = node;
    if (!declared.has(text) && !isEarlier(text)) continue;
    if (ts.findAncestor(node, (outer) => outer === declared.get(text))) continue;
    const short = ts.isShorthandPropertyAssignment(parent) && parent.name === node;
    insertions.push([node.getStart(), `${short ? `${text}: ` : ''}${SCOPE}.`]);
    used.add(text);
  }

  let code = '';
  let copied = 0;
  for (const [at, text] of insertions.sort(([a], [b]) => a - b)) {
    code += source.slice(copied, at) + text;
    copied = at;
  }
  return { code: code + source.slice(copied), declared: new Set(declared.keys()), used };
}
