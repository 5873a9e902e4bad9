/** The checker's errors: made plainer, and without those that would refuse a cell which runs well. */
import type * as TypeScript from '@tslab/typescript-for-tslab';
import type { Node, Type, TypeChecker } from '@tslab/typescript-for-tslab';
import { createRequire, isBuiltin } from 'node:module';
import { typescript as ts, type Diagnostic } from './tslab.js';

const MISUSED_PROMISE =
  /(^Type|^Argument of type|exist on type) 'Promise<(?!.* to (parameter of )?type 'Promise<)/;

/** tslab gives each error twice. A forgotten await also gives several lines about a promise's members, which hide it. */
export function plainer(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const placeOf = ({ start }: Diagnostic) => JSON.stringify(start);
  const told = diagnostics.map((found) => {
    const cause = diagnostics.find(
      (other) => placeOf(other) === placeOf(found) && MISUSED_PROMISE.test(other.messageText),
    );
    return cause ? { ...cause, messageText: `${cause.messageText} Did you forget an await?` } : found;
  });
  return [...new Map(told.map((found) => [JSON.stringify(found), found])).values()];
}

/** TypeScript's codes. */
const NOT_ASSIGNABLE = [2322, 2345, 2769];
const NOT_DECLARED = [2304, 2305, 2307, 2339, 2550, 2551, 2552, 2583, 2584, 2693, 2724];

const NOT_A_NUMBER = [2362, 2363, 2365];

const MOST_DEPTH = 4;

type Checker = TypeChecker & { isTypeAssignableTo(source: Type, target: Type): boolean };

const membersOf = (type: Type) => (type.isUnion() ? type.types : [type]);

/** A prediction is a number, a string or a boolean. Its user knows which. */
const isLabel = (type: Type) =>
  [ts.TypeFlags.Number, ts.TypeFlags.String, ts.TypeFlags.BooleanLiteral].every((kind) =>
    membersOf(type).some(({ flags }) => flags & kind),
  );

function couldBeNumbers(checker: Checker, node: Node): boolean {
  const operands = ts.isBinaryExpression(node) ? [node.left, node.right] : [node];
  const types = operands.map((operand) => checker.getTypeAtLocation(operand));
  return types.every((type) => isLabel(type) || type.flags & ts.TypeFlags.NumberLike);
}

/** Such as the `map` of `data.x.columns`, which is a list in a table and a count in a matrix. */
const isOfSomeMember = (checker: Checker, node: Node) =>
  ts.isPropertyAccessExpression(node.parent) &&
  node.parent.name === node &&
  membersOf(checker.getTypeAtLocation(node.parent.expression)).some((member) =>
    checker.getApparentType(member).getProperty(node.getText()),
  );

/** Whether a value could be right, but for the widening of `'rbf'` to a string, `false` to a boolean or a pair to a list. */
function couldFit(checker: Checker, at: Node, source: Type, target: Type, depth = 0): boolean {
  if (checker.isTypeAssignableTo(source, target)) return true;
  if (depth > MOST_DEPTH) return false;
  const fits = (from: Type, to: Type) => couldFit(checker, at, from, to, depth + 1);
  const itemOf = (list: Type) => list.getNumberIndexType();
  const typeOf = (property: TypeScript.Symbol) => checker.getTypeOfSymbolAtLocation(property, at);
  if (membersOf(target).some((member) => checker.getBaseTypeOfLiteralType(member) === source)) return true;
  if (isLabel(source)) return membersOf(source).some((member) => checker.isTypeAssignableTo(member, target));
  if (source.isUnion()) return source.types.every((member) => couldFit(checker, at, member, target, depth));
  if (!(source.flags & ts.TypeFlags.Object) || source.getCallSignatures().length > 0) return false;
  return membersOf(target).some((wanted) => {
    if (!(wanted.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return false;
    if (itemOf(source) || itemOf(wanted))
      return !!itemOf(source) && !!itemOf(wanted) && fits(itemOf(source)!, itemOf(wanted)!);
    const properties = source.getProperties();
    const lacks = (needed: TypeScript.Symbol) =>
      !(needed.flags & ts.SymbolFlags.Optional) && !source.getProperty(needed.name);
    return (
      properties.length > 0 &&
      !wanted.getProperties().some(lacks) &&
      properties.every((given) => {
        const known = wanted.getProperty(given.name);
        const place = known ? typeOf(known) : wanted.getStringIndexType();
        return !!place && fits(typeOf(given), place);
      })
    );
  });
}

function isOnlyWidened(checker: Checker, node: Node): boolean {
  const { parent } = node;
  const isName =
    (ts.isPropertyAssignment(parent) || ts.isVariableDeclaration(parent)) && parent.name === node;
  const value = (isName ? parent.initializer : node) as TypeScript.Expression | undefined;
  const target = value && checker.getContextualType(value);
  if (!target) return false;
  const source = checker.getTypeAtLocation(value);
  return !checker.isTypeAssignableTo(source, target) && couldFit(checker, value, source, target);
}

const builtIn = (name: string): unknown => isBuiltin(name) && createRequire(import.meta.url)(name);

/** What a type of the standard library or of Node stands for in this process. */
function realOf(type: Type): unknown {
  const { name = '', declarations = [] } = type.getSymbol() ?? {};
  if (
    !declarations.some(
      (each) => each.getSourceFile().hasNoDefaultLib || /@types\/node\//.test(each.getSourceFile().fileName),
    )
  )
    return undefined;
  if (name.startsWith('"')) return builtIn(name.slice(1, -1));
  if (name === 'Process') return process;
  const global = Reflect.get(globalThis, name.replace(/^(Readonly|Iterable(?=Iterator))|Constructor$/g, ''));
  return typeof global === 'function' && !name.endsWith('Constructor') ? global.prototype : global;
}

/** Whether the running Node has a name that is newer than the checker. */
function existsHere(checker: Checker, node: Node): boolean {
  const { parent } = node;
  if (ts.isStringLiteral(node)) return isBuiltin(node.text);
  if (!ts.isIdentifier(node)) return false;
  const has = (owner: unknown) => !!owner && node.text in Object(owner);
  if (ts.isImportSpecifier(parent))
    return has(builtIn((parent.parent.parent.parent.moduleSpecifier as TypeScript.StringLiteral).text));
  if (ts.isPropertyAccessExpression(parent) && parent.name === node)
    return has(realOf(checker.getApparentType(checker.getTypeAtLocation(parent.expression))));
  return has(globalThis);
}

/** The outermost node that spans just what an error marks. */
function nodeOf({ file, start = 0, length = 0 }: TypeScript.Diagnostic): Node | undefined {
  const find = (node: Node): Node | undefined => {
    if (node.pos > start || node.end < start + length) return undefined;
    const exact = node.getStart() === start && node.end === start + length;
    return exact && ts.isExpression(node) ? node : ts.forEachChild(node, find);
  };
  return file && ts.forEachChild(file, find);
}

export function isRealError(program: TypeScript.Program, diagnostic: TypeScript.Diagnostic): boolean {
  const checker = program.getTypeChecker() as Checker;
  const node = nodeOf(diagnostic);
  if (node && NOT_ASSIGNABLE.includes(diagnostic.code)) return !isOnlyWidened(checker, node);
  if (node && NOT_DECLARED.includes(diagnostic.code))
    return !existsHere(checker, node) && !isOfSomeMember(checker, node);
  if (node && NOT_A_NUMBER.includes(diagnostic.code)) return !couldBeNumbers(checker, node);
  return true;
}
