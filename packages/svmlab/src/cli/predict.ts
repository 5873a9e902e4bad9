import {
  subset,
  SvmlabError,
  type Features,
  type Label,
  type Progress,
  type Run,
  type Scores,
} from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { range } from '@svmlab/core/numerics';
import { plain, plainJson } from '@svmlab/core/wording';
import type { LoadedModel } from '@svmlab/data-io';
import { toCsv, writeFile } from '@svmlab/data-io/writing';
import { classPairs, inputWarnings, type RowAnswer } from '@svmlab/model';
import { describeModel, headOf } from '@svmlab/model/forms';
import { dateText, DAY_MS } from '@svmlab/model/spelling';
import { readForModel, readOptionsOf } from './inputs.js';
import type { ReadFlags, RunFlags } from './flags.js';
import { checkWritable } from './check-writable.js';
import { labelSetSpeller } from './label-sets.js';
import { onProgress, warn, write } from './terminal.js';

interface PredictFlags extends ReadFlags, RunFlags {
  readonly probabilities?: boolean;
  readonly scores?: boolean;
  readonly pairScores?: boolean;
  readonly top?: number;
  readonly keep?: readonly string[];
  readonly output?: string;
}

/** On the way to its line, a row takes many times the memory that it and the line do. */
const ROWS_AT_ONCE = 2 ** 16;

type NamedColumn = readonly [name: string, values: ArrayLike<Label>];

function columnsOf(names: readonly string[], { rows, columns, values }: Scores): NamedColumn[] {
  return names.map((name, c) => [name, new Float64Array(rows).map((_, i) => values[i * columns + c])]);
}

async function scoreColumns(model: LoadedModel, x: Features, run: Run): Promise<NamedColumn[]> {
  if (model.classes.length <= 2 && model.task !== 'multilabel')
    return columnsOf(['score'], await model.decisionBatch(x, run));
  const names = model.classes.map((label) => `score_${label}`);
  return columnsOf(names, await model.classScoresBatch(x, run));
}

function pairNames(model: LoadedModel): string[] {
  const { classes } = model;
  if (classes.length > 2 && headOf(model).kind === 'one-vs-one')
    return classPairs(classes.length).map(([a, b]) => `score_${classes[b]}_vs_${classes[a]}`);
  throw new SvmlabError(
    'unavailable',
    'Only an uncalibrated kernel model of three classes or more has a score for each pair. Use --scores.',
  );
}

/** A class such as +1 is learned as its number, and a target of dates as days since 1970. */
function speller({ layout, task, classes }: LoadedModel): (label: Label) => Label {
  if (task === 'multilabel') return labelSetSpeller(layout, classes);
  const typed = new Map<Label, string>(layout.target?.spellings?.map((text) => [Number(text), text]));
  if (typed.size > 0 && classes.length > 0 && task !== 'one-class')
    return (label) => typed.get(label) ?? label;
  if (layout.target?.type !== 'date' || task === 'one-class') return (label) => label;
  return (days) => dateText(new Date(Number(days) * DAY_MS)) ?? days;
}

/** A column for each part that the answers have. A row with no answer has an empty cell. */
function answerColumns(model: LoadedModel, answers: readonly RowAnswer<Label | null>[]): NamedColumn[] {
  const spell = speller(model);
  const column = (name: string, cell: (answer: (typeof answers)[0]) => Label | null): NamedColumn => [
    name,
    answers.map(cell) as Label[],
  ];
  const { top = [], set, interval } = answers[0] ?? {};
  // A set that began with a sign would be taken for a formula.
  const barred = !!set && model.classes.some((label) => /^[-+=@]|\|/.test(`${spell(label)}`));
  const setText = (labels: Label[]) => (barred ? plainJson(JSON.stringify(labels)) : labels.join('|'));
  return [
    column('prediction', ({ prediction }) => (prediction === null ? null : spell(prediction))),
    ...(set ? [column('set', (answer) => setText(answer.set!.map(spell)))] : []),
    ...(interval ? ['low', 'high'] : []).map((name, k) =>
      column(name, (answer) => spell(answer.interval![k])),
    ),
    ...top.flatMap(({ probability }, k) => {
      const measure = probability === undefined ? 'score' : 'probability';
      return [
        column(`top${k + 1}`, (answer) => spell(answer.top![k].label)),
        column(`top${k + 1}_${measure}`, (answer) => answer.top![k][measure]!),
      ];
    }),
  ];
}

/** A label with a line break in it is quoted as JSON, so that line i is still row i. */
const toLine = (label: Label) =>
  typeof label === 'string' && plain(label) !== label ? plainJson(JSON.stringify(label)) : label;

async function csvOf(columns: readonly NamedColumn[], headed: boolean): Promise<string> {
  const header = headed ? '' : await toCsv(columns.map(([name]) => [name, []] as const));
  return (await toCsv(columns)).slice(header.length);
}

/**
 * Predictions alone have no header. A file named as CSV may be opened in a spreadsheet, so it is written as one. There a
 * row with no answer is `""`, as readers skip an empty line.
 */
const aloneIn = async (output: string | undefined, [name, labels]: NamedColumn) =>
  /\.csv$/i.test(output ?? '')
    ? csvOf([[name, Array.from(labels, (label) => label ?? '')]], false)
    : `${Array.from(labels, toLine).join('\n')}\n`;

/** A reader by name would take one of two columns for the other, so a kept one gives way. */
function besideKept(kept: readonly NamedColumn[], own: readonly NamedColumn[]): NamedColumn[] {
  const taken = new Set([...kept, ...own].map(([name]) => name));
  const renamed = kept.map(([name, cells]): NamedColumn => {
    if (own.every(([other]) => other !== name)) return [name, cells];
    let free = name;
    while (taken.has(free)) free = `kept_${free}`;
    warn([`The output has its own ${showValue(name)}, so the kept column is named ${showValue(free)}.`]);
    return [free, cells];
  });
  return [...renamed, ...own];
}

async function ownColumns(model: LoadedModel, x: Features, flags: PredictFlags, run: Run) {
  const { top } = flags;
  const pairs = flags.pairScores && pairNames(model);
  const answers =
    top || describeModel(model).coverage
      ? await model.answersBatch(x, { top, ...run })
      : (await model.predictBatch(x, run)).map((prediction) => ({ prediction }));
  const columns = answerColumns(model, answers);
  if (flags.probabilities) {
    const names = model.classes.map((label) => `probability_${label}`);
    columns.push(...columnsOf(names, await model.probabilitiesBatch(x, run)));
  }
  if (flags.scores) columns.push(...(await scoreColumns(model, x, run)));
  if (pairs) columns.push(...columnsOf(pairs, await model.decisionBatch(x, run)));
  return columns;
}

export async function predictCommand(modelFile: string, file: string, flags: PredictFlags): Promise<void> {
  const { keep = [], output, engine, threads } = flags;
  checkWritable(output, [modelFile, file], '-o');
  const { model, data } = await readForModel(modelFile, file, {
    ...readOptionsOf(flags),
    target: false,
    keep,
  });
  if (flags.probabilities && !describeModel(model).probabilities)
    throw new SvmlabError(
      'unavailable',
      `${modelFile} gives no probabilities. Train a classifier with --calibrate platt.`,
    );
  warn(inputWarnings(model, data.x));

  const parts: Buffer[] = [];
  const { rows } = data.x;
  const places = range(rows);
  const started = performance.now();
  for (let from = 0; from === 0 || from < rows; from += ROWS_AT_ONCE) {
    const part = rows > ROWS_AT_ONCE ? subset(data, places.subarray(from, from + ROWS_AT_ONCE)) : data;
    const show = (progress: Progress) =>
      onProgress({
        ...progress,
        fraction: (from + (progress.fraction ?? 0) * part.x.rows) / rows,
        seconds: (performance.now() - started) / 1000,
      });
    const run = { engine, threads, onProgress: show };
    const own = await ownColumns(model, part.x, flags, run).catch(async (error) => {
      // A part counts its rows from its own start, so the refusal is drawn again from the whole.
      if (from > 0 && error?.code === 'invalid-data') await ownColumns(model, data.x, flags, run);
      throw error;
    });
    const all = besideKept(Object.entries(part.kept ?? {}), own);
    const text = all.length > 1 ? await csvOf(all, from === 0) : await aloneIn(output, all[0]);
    // Stdout may end at a terminal, also through a pipe. The tabs and line breaks of a quoted cell do no harm.
    parts.push(Buffer.from(output === undefined ? text.replace(/(?:[^\t\n\r -~]|\r(?!\n))+/g, plain) : text));
  }
  if (output === undefined) parts.forEach((part) => write(part));
  else await writeFile(output, parts);
}
