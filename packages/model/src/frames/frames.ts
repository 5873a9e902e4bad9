/** The tables of Apache Arrow, Arquero, Polars and DuckDB, column by column. Each is known by its shape. */
import type { Column, Features } from '@svmlab/core';
import { areRowObjects, invalidData } from '@svmlab/core/checks';
import { clockText, isWrapped, unwrapped } from './values.js';

export interface FrameColumn {
  readonly cells: ArrayLike<unknown>;
  /** Set if the table says that they are text or categories. */
  readonly type?: Column['type'];
}

interface Frame {
  readonly names: readonly string[];
  column(j: number): FrameColumn;
}

const typed = (cells: ArrayLike<unknown>, isText: boolean): FrameColumn => ({
  cells,
  type: isText ? 'categorical' : undefined,
});

interface ArrowType {
  readonly typeId: number;
  readonly unit: number;
  readonly scale: number;
  readonly dictionary: ArrowType;
  readonly children: readonly { readonly name: string; readonly type: ArrowType }[];
}

interface ArrowTable {
  readonly schema: { readonly fields: ArrowType['children'] };
  getChildAt(j: number): Iterable<unknown>;
}

/** From the format's Schema.fbs. */
const ARROW = {
  dictionary: -1,
  decimal: 7,
  struct: 13,
  dates: [8, 10],
  clocks: [9, 18],
  lists: [12, 16, 21],
  texts: [-1, 5, 20, 24],
};

function fromArrow(value: unknown, type: ArrowType): unknown {
  const { typeId, children } = type;
  if (value === null || value === undefined) return null;
  if (typeId === ARROW.dictionary) return fromArrow(value, type.dictionary);
  if (typeId === ARROW.decimal) return typeof value === 'number' ? value : Number(`${value}e${-type.scale}`);
  if (ARROW.dates.includes(typeId)) return new Date(Number(value));
  if (ARROW.clocks.includes(typeId)) return clockText(Number(value) / 1000 ** type.unit);
  if (ARROW.lists.includes(typeId))
    return Array.from(value as Iterable<unknown>, (item) => fromArrow(item, children[0].type));
  if (typeId !== ARROW.struct) return value;
  return new Map(
    children.map(({ name, type: inner }) => [
      name,
      fromArrow((value as Record<string, unknown>)[name], inner),
    ]),
  );
}

const arrowFrame = (table: ArrowTable): Frame => ({
  names: table.schema.fields.map(({ name }) => name),
  column(j) {
    const { type } = table.schema.fields[j];
    return typed(
      Array.from(table.getChildAt(j), (value) => fromArrow(value, type)),
      ARROW.texts.includes(type.typeId),
    );
  },
});

interface ArqueroTable {
  columnNames(): string[];
  /** In the table's order, and only the rows that its filter leaves. */
  array(name: string): unknown[];
}

/** It states no types. */
function arqueroFrame(table: ArqueroTable): Frame {
  const names = table.columnNames();
  return { names, column: (j) => ({ cells: table.array(names[j]) }) };
}

interface PolarsSeries {
  readonly dtype: { readonly variant: string; readonly timeUnit?: string };
  cast(type: object): PolarsSeries;
  toArray(): unknown[];
}

interface PolarsFrame {
  readonly columns: string[];
  getColumn(name: string): PolarsSeries;
}

const polarsFrame = (frame: PolarsFrame): Frame => ({
  names: frame.columns,
  column(j) {
    const series = frame.getColumn(frame.columns[j]);
    const { variant, timeUnit = 'ms' } = series.dtype;
    // Polars does not hand a decimal over.
    const cells = (variant === 'Decimal' ? series.cast({ variant: 'Float64', inner: [] }) : series).toArray();
    if (variant !== 'Duration')
      return typed(cells, ['String', 'Utf8', 'Categorical', 'Enum'].includes(variant));
    const perSecond = { ms: 1e3, us: 1e6 }[timeUnit] ?? 1e9;
    return { cells: cells.map((cell) => (cell === null ? null : clockText(Number(cell) / perSecond))) };
  },
});

interface DuckDbResult {
  columnNames(): string[];
  columnType(j: number): object;
  /** Of a reader. */
  readonly done?: boolean;
  getColumns(): unknown[][];
  /** Of a result that was run to its end. */
  readonly chunkCount?: number;
  getChunk(k: number): { getColumnValues(j: number): unknown[] };
}

function duckDbFrame(result: DuckDbResult): Frame {
  const { done, chunkCount } = result;
  if (!done && chunkCount === undefined)
    throw invalidData('This DuckDB result has not been read to its end. Get it with runAndReadAll().');
  const columns = done ? result.getColumns() : undefined;
  const chunks = Array.from({ length: done ? 0 : chunkCount! }, (_, k) => result.getChunk(k));
  return {
    names: result.columnNames(),
    column: (j) =>
      typed(
        columns?.[j] ?? chunks.flatMap((chunk) => chunk.getColumnValues(j)),
        /^(VARCHAR$|UUID$|ENUM\(.*\)$)/.test(String(result.columnType(j))),
      ),
  };
}

const adapters: readonly [methods: string[], adapt: (table: never) => Frame][] = [
  [['getChildAt', 'selectAt'], arrowFrame],
  [['columnNames', 'array', 'numRows'], arqueroFrame],
  [['getColumn', 'getColumns', 'toRecords'], polarsFrame],
  [['columnNames', 'columnType', 'getColumns'], duckDbFrame],
];

const adapterOf = (x: unknown) =>
  typeof x === 'object' && x !== null
    ? adapters.find(([methods]) =>
        methods.every((name) => typeof (x as Record<string, unknown>)[name] === 'function'),
      )?.[1]
    : undefined;

export const isFrame = (x: unknown): boolean => adapterOf(x) !== undefined;

export const toFrame = (x: unknown): Frame | undefined => adapterOf(x)?.(x as never);

function plain(given: unknown, depth = 0): unknown {
  const value = unwrapped(given);
  if (depth > 8 || (value === given && !(value instanceof Map) && !Array.isArray(value))) return value;
  if (Array.isArray(value)) return value.map((item) => plain(item, depth + 1));
  const isRecord = value instanceof Map || Object.prototype.toString.call(value) === '[object Object]';
  const entries = value instanceof Map ? [...value] : isRecord ? Object.entries(value as object) : undefined;
  return entries ? Object.fromEntries(entries.map(([key, item]) => [key, plain(item, depth + 1)])) : value;
}

/** Another library's table, or its rows, as plain row objects. Anything else stays as it is. */
export function asFeatures(x: Features): Features {
  const frame = toFrame(x);
  const holdsWrapped = (row: unknown) =>
    typeof row === 'object' && row !== null && Object.values(row).some(isWrapped);
  if (!frame) {
    if (!areRowObjects(x) || !x.some(holdsWrapped)) return x;
    // A cell that the model never reads can be at fault for nothing.
    const lazily = (cell: unknown) => (ArrayBuffer.isView(cell) ? cell : plain(cell));
    return x.map((row) =>
      holdsWrapped(row)
        ? Object.fromEntries(Object.entries(row).map(([key, cell]) => [key, lazily(cell)]))
        : row,
    );
  }
  const columns = frame.names.map((_, j) => frame.column(j).cells);
  return Array.from({ length: columns[0]?.length ?? 0 }, (_, i) =>
    Object.fromEntries(frame.names.map((name, j) => [name.trim(), plain(columns[j][i])])),
  );
}
