/** The one road from any table format to a data set. */
import { subset, type Column, type Label, type Matrix, type Table } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { leftOutOf, range } from '@svmlab/core/numerics';
import { counted } from '@svmlab/core/wording';
import { isTextColumn } from '@svmlab/model/encoding';
import { badFile, noRows } from '../errors.js';
import type { Settings } from '../options.js';
import type { ColumnSummary, LoadedData } from '../source.js';
import { findTwins, MOST_LEVELS } from './categories.js';
import { cellAt, cellReader, type RawTable } from './cells.js';
import { typeColumns, type TypedColumn } from './columns.js';
import { chooseGroup, repeatedAs } from './identifiers.js';
import { asOption } from './infer.js';
import { whyLeftOut } from './left-out.js';
import { assignRoles, type Role } from './roles.js';
import { standInWarnings } from './stand-ins.js';
import { toTarget } from './target.js';

const MOST_WARNINGS = 20;
/** More identifiers than this are not compared, as each is held against each. */
const MOST_IDENTIFIERS = 8;

function summarise(
  raw: RawTable,
  role: Role,
  typed: TypedColumn,
  j: number,
  settings: Settings,
): ColumnSummary {
  const { column, present, distinct } = typed;
  const type = isTextColumn(column) ? ('text' as const) : column.type;
  const summary = { name: role.name, type, missing: raw.cells.rows - present, distinct };
  if (role.part === 'target') return { ...summary, role: 'target' };
  if (role.part === 'unused')
    return {
      ...summary,
      role: 'left-out',
      reason: settings.like?.columns ? 'the model does not use it' : 'it was dropped',
    };
  const reason = role.wanted || type === 'text' ? undefined : whyLeftOut(raw, j, typed);
  return reason ? { ...summary, role: 'left-out', reason } : { ...summary, role: 'feature' };
}

function columnWarnings(
  { name, role, reason, type, distinct }: ColumnSummary,
  typed: TypedColumn,
  repeated: boolean,
): string[] {
  if (role === 'left-out') {
    const option = asOption(
      type === 'categorical' || (repeated && distinct <= MOST_LEVELS) ? 'categorical' : 'numeric',
      name,
    );
    const orWords =
      type === 'categorical' && !repeated ? `, or learn from its words with ${asOption('text', name)}` : '';
    const remedy = distinct > 0 ? ` Use it anyway with ${option}${orWords}.` : '';
    return [...typed.warnings, `Column ${showValue(name)} is left out: ${reason}.${remedy}`];
  }
  if (role === 'feature' && distinct === 0)
    return [`Column ${showValue(name)} has no values.`, ...typed.warnings];
  const twins = type === 'categorical' && 'levels' in typed.column && findTwins(typed.column.levels);
  if (!twins) return [...typed.warnings];
  const both = twins.map(showValue).join(' and ');
  return [
    ...typed.warnings,
    `Column ${showValue(name)} has both ${both}, which count as different. If they are one, spell them alike.`,
  ];
}

const toLayout = (column: Column) => ({
  name: column.name,
  type: column.type,
  ...(isTextColumn(column)
    ? { text: true as const }
    : 'levels' in column && column.levels.length <= MOST_LEVELS && { levels: column.levels.toSorted() }),
  reading: column.reading,
});

/** With `matrix`, that is x, and the table gives only the answers. */
export function buildData(raw: RawTable, settings: Settings, matrix?: Matrix): LoadedData {
  const path = raw.source.name;
  const { rows } = raw.cells;
  if (rows === 0) throw noRows(path);
  const warnings = [...raw.warnings];
  const warn = (message: string) => void warnings.push(message);
  const { roles: given, order } = assignRoles(raw, settings, warn);
  const roles = given.map((role): Role =>
    matrix && role.part === 'feature' ? { ...role, part: 'unused' } : role,
  );
  const texts = roles.flatMap(({ keptAs }, j) => {
    const column = raw.cells.column(j);
    return keptAs === undefined
      ? []
      : [[keptAs, Array.from(column.forms, (_, i) => String(cellAt(column, i) ?? ''))] as const];
  });
  const typed = typeColumns(raw, roles, settings);
  const repeats = roles.map(({ part, wanted }, j) =>
    part === 'feature' && !wanted && !isTextColumn(typed.columns[j].column) && !raw.index?.includes(j)
      ? repeatedAs(typed.columns[j].column, { header: raw.names[j], ...typed.columns[j] })
      : undefined,
  );
  // A few numbered sites are read again as text, so that a later file's 01 is this one's.
  const retyped = roles.map((role, j): Role =>
    repeats[j] === 'category' ? { ...role, type: 'categorical' } : role,
  );
  const { columns, marks } = repeats.includes('category') ? typeColumns(raw, retyped, settings) : typed;
  const summaries = roles.map((role, j) => summarise(raw, role, columns[j], j, settings));
  const identifiers = [...roles.keys()].filter((j) => repeats[j] === 'group');
  for (const j of identifiers) {
    const reason = `it looks like an ID (${counted(columns[j].distinct, 'different value')} in ${counted(columns[j].present, 'cell')})`;
    summaries[j] = { ...summaries[j], role: 'left-out', reason };
  }
  const features = order.filter((j) => summaries[j].role === 'feature').map((j) => columns[j].column);

  const t = roles.findIndex(({ part }) => part === 'target');
  const labelled = t >= 0 && columns[t].present > 0;
  if (t >= 0 && !labelled && !settings.like)
    throw badFile(
      path,
      `the target ${showValue(roles[t].name)} is empty. Name another column with ${named('target')}.`,
    );
  if (features.length === 0 && !matrix) {
    const left = summaries.find(({ reason }) => reason);
    const why = left
      ? `${showValue(left.name)} is left out, as ${left.reason}. Use it anyway with ${named('text')}, ${named('categorical')} or ${named('numeric')}`
      : `Give it one besides the target${raw.source.format === 'csv' ? ', or name what is between its cells with `separator`' : ''}`;
    throw badFile(path, `there is no column to learn from. ${why}.`);
  }
  const target = labelled ? toTarget(columns[t], settings.like?.target, warn) : undefined;
  const candidates = identifiers.slice(0, MOST_IDENTIFIERS).map((j) => columns[j].column);
  const grouping = chooseGroup(candidates, target?.labels, target?.task === 'regression');
  const g = summaries.findIndex(({ name }) => name === grouping?.group);
  if (g >= 0)
    summaries[g] = { ...summaries[g], reason: `${summaries[g].reason}, so its rows stay together in folds` };
  const hasLabel = (i: number) =>
    !target || (target.labels[i] !== undefined && !Number.isNaN(target.labels[i]));
  const taken = target && columns[t].present < rows ? range(rows).filter(hasLabel) : range(rows);
  if (taken.length < rows) {
    const first = `${raw.unit} ${raw.cells.place(range(rows).find((i) => !hasLabel(i))!)}`;
    const words = columns[t].missingWords.map(showValue).join(' or ');
    const cause =
      words && ` There, ${words} counts as missing; if it is a label, use ${named('missing', [''])}.`;
    warn(
      `Left out ${counted(rows - taken.length, 'row')} with no ${showValue(roles[t].name)} (the first is ${first}).${cause}`,
    );
  }
  if (!settings.like) {
    const used = columns.filter((_, j) => summaries[j].role !== 'left-out');
    const numbers = used.flatMap(({ column, distinct }) =>
      column.type === 'numeric' ? { ...column, distinct } : [],
    );
    standInWarnings(
      numbers,
      settings.missing ?? [...new Set(used.flatMap(({ missingWords }) => missingWords))],
    ).forEach(warn);
  }
  summaries.forEach(
    (summary, j) =>
      roles[j].part !== 'unused' && columnWarnings(summary, columns[j], repeats[j] === 'group').forEach(warn),
  );
  if (warnings.length > MOST_WARNINGS)
    warn(
      `There are ${counted(warnings.splice(MOST_WARNINGS).length, 'more warning')}; svmlab inspect lists every column.`,
    );

  const x: Matrix | Table = matrix ?? { kind: 'table', rows, columns: features };
  const leftOut = summaries.flatMap(({ name, role }, j) =>
    role === 'left-out' ? { name, cell: cellReader(raw.cells.column(j)) } : [],
  );
  if (!matrix && leftOut.length > 0) leftOutOf.set(x, { columns: leftOut });
  const all = { x, ...grouping, ...(target && { y: target.labels as ArrayLike<Label> }) };
  const kept = texts.map(([name, cells]) => [name, Array.from(taken, (i) => cells[i])]);
  const missing = settings.missing ?? settings.like?.missing;
  const ofTarget = target && { target: target.layout };
  const spelling = {
    names: roles.map(({ name }) => name),
    ...marks,
    ...(missing && { missing: [...missing] }),
  };
  return {
    ...(taken.length < rows ? subset(all, taken) : all),
    ...(target && { target: target.layout.name }),
    ...(kept.length > 0 && { kept: Object.fromEntries(kept) }),
    source: {
      ...raw.source,
      rows: taken.length,
      features: matrix?.columns ?? features.length,
      ...(target && { task: target.task, taskReason: target.taskReason }),
      warnings: warnings.map((warning) => `${path}: ${warning}`),
      ...(!matrix && { columns: summaries }),
      droppedRows: rows - taken.length,
      layout: matrix
        ? { features: matrix.columns, ...ofTarget }
        : { columns: features.map(toLayout), ...ofTarget, ...spelling },
    },
  };
}
