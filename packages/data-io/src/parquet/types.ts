/** What a Parquet file says of its columns, in its schema and in the note that pandas leaves. */
import { clockText, type FrameColumn } from '@svmlab/model/frames';
import type { FileMetaData, SchemaElement } from 'hyparquet';
import * as v from 'valibot';

const PER_SECOND: Record<string, number> = {
  s: 1,
  ms: 1e3,
  us: 1e6,
  ns: 1e9,
  MILLIS: 1e3,
  MICROS: 1e6,
  NANOS: 1e9,
};

const pandasNote = v.object({
  /** A range is described, and not stored. */
  index_columns: v.array(v.unknown()),
  columns: v.array(
    v.object({
      field_name: v.nullish(v.string()),
      name: v.unknown(),
      pandas_type: v.string(),
      numpy_type: v.nullish(v.string()),
    }),
  ),
});

export function describeColumns({ key_value_metadata: notes }: FileMetaData) {
  const text = notes?.find(({ key }) => key === 'pandas')?.value;
  const note = text ? v.parse(pandasNote, JSON.parse(text), { abortEarly: true }) : undefined;
  const inPandas = new Map(note?.columns.map((column) => [column.field_name ?? column.name, column]));
  return {
    index: note?.index_columns.filter((name) => typeof name === 'string') ?? [],
    typed(
      { name, type, logical_type: logical, converted_type: converted }: SchemaElement,
      cells: ArrayLike<unknown>,
    ): FrameColumn {
      const { pandas_type: kind, numpy_type: stored } = inPandas.get(name) ?? {};
      const unit =
        logical?.type === 'TIME'
          ? logical.unit
          : /^(?:TIME_|timedelta64\[|duration\[)(\w+)/.exec(converted ?? stored ?? '')?.[1];
      if (unit && unit in PER_SECOND)
        return {
          cells: Array.from(cells, (cell) =>
            cell === null ? null : clockText(Number(cell) / PER_SECOND[unit]),
          ),
        };
      const isText = type === 'BYTE_ARRAY' && !['DECIMAL', 'JSON'].includes(converted ?? '');
      return { cells, type: isText || kind === 'categorical' ? 'categorical' : undefined };
    },
  };
}
