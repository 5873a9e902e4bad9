/** What the plots read from inside a model. These shapes are @svmlab/model's, which lies in a later layer. */
import type { Matrix, ResolvedKernel, Table } from '@svmlab/core';
import { rowStart } from '@svmlab/core/internal';

interface Encoding {
  readonly columns?: readonly {
    readonly name: string;
    readonly levels?: readonly string[];
    readonly fill: number;
  }[];
  readonly scaling?: { readonly centres: Float64Array; readonly scales: Float64Array };
  readonly target?: string;
}

interface Layer extends Encoding {
  readonly kind: string;
  readonly model?: Layer;
  readonly curves?: readonly { readonly slope?: number; readonly intercept?: number }[];
  readonly experts?: readonly Layer[];
  readonly kernel?: ResolvedKernel;
  readonly vectors?: Matrix;
  readonly trainingRows?: Int32Array;
}

export interface ModelParts {
  /** The pipeline that rows go through first. */
  readonly front?: Encoding;
  readonly kernel?: ResolvedKernel;
  readonly expansions: readonly Layer[];
  /** What `decision` gives on the two margins. Absent where calibration has blurred them. */
  readonly margins?: readonly [number, number];
}

export function partsOf(model: object): ModelParts {
  const layers: Layer[] = [];
  for (let layer = (model as { data?: Layer }).data; layer; layer = layer.model) layers.push(layer);
  const find = (kind: string) => layers.find((layer) => layer.kind === kind);
  const expansions = find('routed')?.experts ?? layers.filter(({ kind }) => kind === 'expansion');
  const { slope, intercept = 0 } = find('calibrated')?.curves?.[0] ?? { slope: 1 };
  return {
    front: find('pipeline'),
    kernel: find('mapped') ? undefined : expansions[0]?.kernel,
    expansions,
    margins: slope ? [intercept - slope, intercept + slope] : undefined,
  };
}

/** A row's features by their place. One that is absent is 0. */
export type Row = Map<number, number>;

/** Row i as the model behind a pipeline sees it. */
export function encodedRow(x: Matrix | Table, i: number, { columns, scaling }: Encoding = {}): Row {
  const row: Row = new Map();
  const scaled = (j: number, value: number) =>
    scaling ? (value - scaling.centres[j]) / scaling.scales[j] : value;
  if (x.kind !== 'table') {
    for (let start = rowStart(x, i), k = start; k < rowStart(x, i + 1); k++)
      row.set(x.kind === 'dense' ? k - start : x.indices[k], x.values[k]);
    scaling?.centres.forEach((centre, j) => (centre || row.has(j)) && row.set(j, scaled(j, row.get(j) ?? 0)));
    return row;
  }
  const byName = new Map(x.columns.map((column) => [column.name, column]));
  let j = 0;
  for (const { name, levels, fill } of columns ?? []) {
    const column = byName.get(name);
    if (levels && column?.type === 'categorical') {
      const place = column.codes[i] < 0 ? fill : levels.indexOf(column.levels[column.codes[i]]);
      if (place >= 0) row.set(j + place, 1);
    } else if (column && column.type !== 'categorical') {
      row.set(j, scaled(j, Number.isNaN(column.values[i]) ? fill : column.values[i]));
    }
    j += levels ? Math.max(levels.length, fill + 1) : 1;
  }
  return row;
}

const CHECKED_VECTORS = 8;

function sameRow(a: Row, b: Row): boolean {
  return [...a.keys(), ...b.keys()].every((j) => {
    const [u, v] = [a.get(j) ?? 0, b.get(j) ?? 0];
    return Math.abs(u - v) <= 1e-5 * (1 + Math.abs(u));
  });
}

/** The rows of x that are the model's support vectors. A model knows them by number, so none if x is other data. */
export function supportRows({ front, expansions }: ModelParts, x: Matrix | Table): number[] {
  const fromX = expansions.every(({ vectors, trainingRows }) =>
    Array.from({ length: Math.min(CHECKED_VECTORS, vectors!.rows) }).every((_, k, checked) => {
      const v = Math.floor((k * vectors!.rows) / checked.length);
      const i = trainingRows![v];
      return i < 0 || (i < x.rows && sameRow(encodedRow(vectors!, v), encodedRow(x, i, front)));
    }),
  );
  return fromX
    ? expansions.flatMap(({ trainingRows }) => Array.from(trainingRows!).filter((i) => i >= 0))
    : [];
}
