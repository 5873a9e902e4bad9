/** From a file and the flags of `train` or `tune` to the rows that are fitted, and those that score the fit. */
import { subset, SvmlabError, type Column, type Dataset } from '@svmlab/core';
import { range, showValue } from '@svmlab/core/internal';
import { fromRows, read, type Layout, type LoadedData } from '@svmlab/data-io';
import { badOption } from '../options.js';
import { readAndWarn, readOptionsOf, readTest } from './inputs.js';
import { wantsFolds } from './fit-checks.js';
import type { FitFlags } from './flags.js';
import { counted } from './text.js';

export interface Part extends LoadedData {
  readonly groups?: readonly string[];
}

interface TrainingRows {
  readonly data: Part;
  /** From --test or --holdout. */
  readonly test?: LoadedData;
}

function toWeights(place: string, { x }: LoadedData, texts?: readonly string[]): Float64Array {
  const { values } = (x.columns as readonly Column[])[0] as Extract<Column, { type: 'numeric' }>;
  const bad = values.findIndex((weight) => !(weight >= 0));
  if (bad < 0) return values;
  const found = texts ? showValue(texts[bad]) : Number.isNaN(values[bad]) ? 'not a number' : values[bad];
  throw new SvmlabError(
    'invalid-data',
    `${place}: the weight of row ${bad + 1} is ${found}. A weight is a number, 0 or more.`,
  );
}

async function weightsOf(data: LoadedData, flags: FitFlags): Promise<Float64Array | undefined> {
  const { weights: column, weightsFile: file } = flags;
  const { name, layout, rows } = data.source;
  if (column !== undefined) {
    const texts = data.kept![column];
    const place = `${name}, column ${showValue(column)}`;
    const options = { target: false, numeric: ['weight'], decimal: flags.decimal ?? layout.decimal } as const;
    // A row that surely parses comes last, so that a column with no number at all is reported like any other.
    const cells = [...texts, '1'].map((weight) => ({ weight }));
    return toWeights(place, await fromRows(cells, options), texts).slice(0, -1);
  }
  if (file === undefined) return undefined;
  const listed = await read(file, {
    format: 'csv',
    header: false,
    target: false,
    numeric: ['1'],
    rows: flags.rows,
  });
  if (listed.source.rows === rows && listed.source.columns!.length === 1) return toWeights(file, listed);
  throw new SvmlabError(
    'invalid-file',
    `${file}: it has ${counted(listed.source.rows, 'row')} of ${counted(listed.source.columns!.length, 'value')}, and ${name} has ${counted(rows, 'row')} to train on. Give one weight a line for each.`,
  );
}

/** Draws are made on the rows' numbers, so that their groups can follow them. */
function numbered({ x, y, weights }: Part): Dataset {
  return {
    x: { kind: 'dense', rows: x.rows, columns: 1, values: Float64Array.from(range(x.rows)) },
    y,
    weights,
  };
}

function take(data: Part, drawn: Dataset): Part {
  const rows = drawn.x.values;
  return { ...subset(data, rows), groups: data.groups && Array.from(rows, (i) => data.groups![i]) };
}

async function readPart(file: string, flags: FitFlags, like?: Layout): Promise<Part> {
  const aside = [flags.weights, flags.group].filter((name) => name !== undefined);
  // A one-class fit learns from no labels, but its folds are scored against them.
  const unlabelled = flags.task === 'one-class' && flags.target === undefined && !wantsFolds(flags);
  const options = {
    ...readOptionsOf(flags),
    like,
    precomputed: flags.kernel === 'precomputed',
    ...(aside.length > 0 && { keep: aside, drop: [...(flags.drop ?? []), ...aside] }),
    ...(unlabelled && { target: false as const }),
  };
  const data = await readAndWarn(file, options).catch((error: unknown) => {
    if (aside.length === 0 || !(error instanceof SvmlabError) || error.code !== 'invalid-option') throw error;
    // The reader knows these columns only as ones to keep and to drop.
    const mine = [flags.weights && '--weights', flags.group && '--group'].filter(Boolean).join(' or ');
    throw badOption(error.message.replace(/--keep|the option (keep|drop)|(?<=--target and )--drop/, mine));
  });
  const groups = flags.group === undefined ? undefined : data.kept![flags.group];
  return { ...data, weights: await weightsOf(data, flags), groups };
}

export async function readTrainingRows(file: string, flags: FitFlags, like?: Layout): Promise<TrainingRows> {
  const { sample: rows, holdout, seed, ordered } = flags;
  const draws = rows !== undefined || holdout !== undefined;
  if (draws && flags.kernel === 'precomputed')
    throw badOption(
      'The columns of a precomputed kernel are rows too, so it cannot be sampled or split. Use --folds or --test.',
    );
  let data = await readPart(file, flags, like);
  const test = flags.test === undefined ? undefined : await readTest(flags.test, data, flags);
  if (!draws) return { data, test };

  const { sample, split } = await import('@svmlab/workflow');
  const stratify = flags.task?.endsWith('svr') ? false : undefined;
  if (rows !== undefined) data = take(data, sample(numbered(data), { rows, seed, stratify }));
  if (holdout === undefined) return { data, test };
  const [seen, unseen] = split(numbered(data), { holdout, seed, stratify, ordered, groups: data.groups });
  return { data: take(data, seen), test: take(data, unseen) };
}
