import { SvmlabError, type Label, type Scores } from '@svmlab/core';
import type { LoadedModel } from '@svmlab/data-io';
import { toCsv, writeFile } from '@svmlab/data-io/writing';
import { classPairs, inputWarnings } from '@svmlab/model';
import { describeModel, headOf } from '@svmlab/model/forms';
import { dateText, DAY_MS } from '@svmlab/model/spelling';
import { readForModel, readOptionsOf } from './inputs.js';
import type { ReadFlags, RunFlags } from './flags.js';
import { checkWritable } from './check-writable.js';
import { onProgress, warn, write } from './terminal.js';

interface PredictFlags extends ReadFlags, RunFlags {
  readonly probabilities?: boolean;
  readonly scores?: boolean;
  readonly keep?: readonly string[];
  readonly output?: string;
}

type NamedColumn = readonly [name: string, values: ArrayLike<Label>];

function columnsOf(names: readonly string[], { rows, columns, values }: Scores): NamedColumn[] {
  return names.map((name, c) => [name, new Float64Array(rows).map((_, i) => values[i * columns + c])]);
}

function scoreNames(model: LoadedModel): string[] {
  const { classes } = model;
  if (classes.length <= 2) return ['score'];
  if (headOf(model).kind === 'one-vs-rest') return classes.map((label) => `score_${label}`);
  return classPairs(classes.length).map(([a, b]) => `score_${classes[b]}_vs_${classes[a]}`);
}

/** A class such as +1 is learned as its number, and a target of dates as days since 1970. */
function asInTraining({ layout, task, classes }: LoadedModel, labels: Label[]): Label[] {
  const typed = new Map<Label, string>(layout.target?.spellings?.map((text) => [Number(text), text]));
  if (typed.size > 0 && classes.length > 0 && task !== 'one-class')
    return labels.map((label) => typed.get(label) ?? label);
  if (layout.target?.type !== 'date' || task === 'one-class') return labels;
  return labels.map((days) => dateText(new Date(Number(days) * DAY_MS)) ?? days);
}

/** A label with a line break in it is quoted as JSON, so that line i is still row i. */
const toLine = (label: Label) =>
  typeof label === 'string' && /\p{Cc}/u.test(label) ? JSON.stringify(label) : label;

export async function predictCommand(modelFile: string, file: string, flags: PredictFlags): Promise<void> {
  const { keep = [], output, engine, threads } = flags;
  checkWritable(output, [modelFile, file], '-o');
  const { model, data } = await readForModel(modelFile, file, {
    ...readOptionsOf(flags),
    target: false,
    keep,
  });
  if (flags.probabilities && !describeModel(model).calibration)
    throw new SvmlabError(
      'unavailable',
      `${modelFile} gives no probabilities. Train a classifier with --calibrate platt.`,
    );
  warn(inputWarnings(model, data.x));

  const run = { engine, threads, onProgress };
  const predictions = asInTraining(model, await model.predictBatch(data.x, run));
  const columns: NamedColumn[] = [...Object.entries(data.kept ?? {}), ['prediction', predictions]];
  if (flags.probabilities) {
    const names = model.classes.map((label) => `probability_${label}`);
    columns.push(...columnsOf(names, await model.probabilitiesBatch(data.x, run)));
  }
  if (flags.scores) columns.push(...columnsOf(scoreNames(model), await model.decisionBatch(data.x, run)));
  const text = columns.length > 1 ? await toCsv(columns) : `${predictions.map(toLine).join('\n')}\n`;
  if (output === undefined) write(text);
  else await writeFile(output, text);
}
