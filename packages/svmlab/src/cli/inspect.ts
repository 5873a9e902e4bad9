import { aligned, counted, some, whole } from '@svmlab/core/wording';
import type { ModelSummary } from '@svmlab/model';
import { inspect, type DataSummary } from '../inspect.js';
import { ruleLines } from './decision-lines.js';
import { readOptionsOf } from './inputs.js';
import { kernelText } from './fit-report.js';
import type { ReadFlags } from './flags.js';
import { print, printJson, warn } from './terminal.js';
import { figure, percent, section } from './text.js';

function readingLines({ separator, header, skippedLines, droppedRows, layout }: DataSummary): string[] {
  return section(
    'Read with',
    separator !== undefined &&
      `${separator === '\t' ? 'a tab' : `"${separator}"`} between cells (--separator)`,
    header !== undefined && (header ? 'a header (--no-header)' : 'no header (--header)'),
    !!skippedLines?.length && `line ${some(skippedLines)} skipped (--skip)`,
    layout?.decimal && `"${layout.decimal}" as the decimal mark (--decimal)`,
    layout?.dateOrder && `dates as ${layout.dateOrder} (--date-order)`,
    layout?.firstIndex !== undefined && `indices from ${layout.firstIndex}`,
    !!droppedRows && `${counted(droppedRows, 'row')} left out for want of a target`,
  );
}

function dataLines(summary: DataSummary): string[] {
  const { name, format, rows, features, task, taskReason, classes, range, values, columns } = summary;
  const units = new Map(summary.layout?.columns?.map((column) => [column.name, column.reading?.unit]));
  const columnRows = columns?.map((column) => [
    column.name,
    column.type + (units.get(column.name) ? ` (${units.get(column.name)})` : ''),
    column.reason ? `left out: ${column.reason}` : column.role,
    whole(column.missing),
    whole(column.distinct),
  ]);
  const other =
    task === 'regression' ? '--task svc' : summary.layout?.target?.type === 'text' ? '--task' : '--task svr';
  return [
    ...section('Data', `${name}: ${format}, ${counted(rows, 'row')}, ${counted(features, 'feature')}`),
    ...readingLines(summary),
    ...section(
      'Values',
      values &&
        `from ${figure(values.least)} to ${figure(values.greatest)}; ${figure(100 * values.density, 3)}% are not 0`,
    ),
    ...section(
      'Task',
      task
        ? `${task}, as ${taskReason}${task === 'multilabel' ? '' : ` (train ${other} changes it)`}`
        : 'none: there are no labels',
    ),
    ...section(
      task === 'multilabel' ? 'Labels' : 'Classes',
      classes &&
        some(
          classes.map((each) => `${each.label} (${percent(each.rows / rows, 1)})`),
          30,
        ),
    ),
    ...section(
      'Target',
      range && `from ${figure(range.least)} to ${figure(range.greatest)}, mean ${figure(range.mean)}`,
    ),
    ...(columnRows
      ? ['', ...aligned([['column', 'type', 'role', 'missing', 'distinct'], ...columnRows], 3)]
      : []),
  ];
}

function modelLines(summary: ModelSummary): string[] {
  const { task, classes, target, kernel, shape, features, supportVectors, clusters, columns, calibration } =
    summary;
  const size = [
    features !== undefined && counted(features, 'feature'),
    supportVectors !== undefined && counted(supportVectors, 'support vector'),
    clusters !== undefined && counted(clusters, 'cluster'),
  ];
  return [
    ...section('Task', `${task}${target === undefined ? '' : ` of ${target}`}`),
    ...section(task === 'multilabel' ? 'Labels' : 'Classes', some(classes, 30)),
    ...section(
      'Model',
      kernel ? kernelText(kernel) : shape,
      size.filter(Boolean).join(', '),
      summary.probabilities &&
        `${calibration ?? (task === 'multilabel' ? 'platt' : 'logistic')} probabilities`,
    ),
    ...ruleLines(summary),
    ...section(
      'Prepared',
      columns?.some(({ type }) => type === 'text') &&
        'text as TF-IDF of words, pairs of words and pieces of words',
      !columns?.every(({ type }) => type === 'text') &&
        `columns ${columns ? 'imputed, encoded and ' : ''}${summary.scaled ? 'scaled' : 'not scaled'}`,
      summary.scaledTarget && 'target standardised',
    ),
    ...(columns
      ? ['', ...aligned([['column', 'type'], ...columns.map(({ name, type }) => [name, type])], 2)]
      : []),
  ];
}

export async function inspectCommand(
  file: string,
  flags: ReadFlags & { readonly json?: boolean },
): Promise<void> {
  const summary = await inspect(file, readOptionsOf(flags));
  if (summary.kind === 'data') warn(summary.warnings ?? []);
  if (flags.json) printJson(summary);
  else print(summary.kind === 'data' ? dataLines(summary) : modelLines(summary));
}
