/** From a file and the flags of `train` or `tune` to the rows that are fitted, and those that score the fit. */
import { SvmlabError, type Column } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { isPrecomputed } from '@svmlab/core/kernel-traits';
import { counted } from '@svmlab/core/wording';
import { leftOutOf } from '@svmlab/core/numerics';
import { fromRows, read, type Layout, type LoadedData } from '@svmlab/data-io';
import type { Division } from '@svmlab/workflow';
import { badOption } from '../options.js';
import { readOptionsOf, readTest } from './inputs.js';
import { wantsFolds } from './fit-checks.js';
import type { FitFlags } from './flags.js';
import { warn } from './terminal.js';

interface TrainingRows {
  readonly data: LoadedData;
  /** From --test or --holdout. */
  readonly test?: LoadedData;
  /** How a holdout was made. */
  readonly division?: Division;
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

/** What the flags say of time and groups. Where they say nothing, the data decides. */
export const dependenceOf = ({ groups }: LoadedData, { group, ordered }: FitFlags) => ({
  groups: group === undefined ? undefined : groups,
  ordered,
});

async function readPart(file: string, flags: FitFlags, like?: Layout): Promise<LoadedData> {
  const aside = [flags.weights, flags.group].filter((name) => name !== undefined);
  // A one-class fit learns from no labels, but its folds are scored against them.
  const unnamed = flags.task === 'one-class' && flags.target === undefined && !flags.labels;
  const unlabelled = unnamed && !wantsFolds(flags);
  const options = {
    ...readOptionsOf(flags),
    like,
    precomputed: isPrecomputed({ name: flags.kernel }),
    ...(aside.length > 0 && { keep: aside, drop: [...(flags.drop ?? []), ...aside] }),
    ...(unlabelled && { target: false as const }),
  };
  const data = await read(file, options).catch((error: unknown) => {
    if (aside.length === 0 || !(error instanceof SvmlabError) || error.code !== 'invalid-option') throw error;
    // The reader knows these columns only as ones to keep and to drop.
    const mine = [flags.weights && '--weights', flags.group && '--group'].filter(Boolean).join(' or ');
    throw badOption(error.message.replace(/the option `(keep|drop)`|`keep`|(?<=`target` and )`drop`/, mine));
  });
  if (unnamed && !unlabelled && data.x.kind === 'table')
    throw badOption(
      `${file} has no labels to score a one-class model against. Name a column of 1 (inlier) and -1 (outlier) with --target. Without labels, use svmlab train, and choose the share to flag with --nu.`,
    );
  if (!data.y && !unlabelled && ['npy', 'npz'].includes(data.source.format))
    throw badOption(`${file} holds no answers. Name a file of them with --labels, or use --task one-class.`);
  warn(data.source.warnings);
  // No command shows them, so their memory is freed for the fit.
  leftOutOf.delete(data.x);
  const groups = flags.group === undefined ? data.groups : data.kept![flags.group];
  return { ...data, weights: await weightsOf(data, flags), groups };
}

export async function readTrainingRows(file: string, flags: FitFlags, like?: Layout): Promise<TrainingRows> {
  const { sample: rows, holdout, seed } = flags;
  const draws = rows !== undefined || holdout !== undefined;
  if (draws && isPrecomputed({ name: flags.kernel }))
    throw badOption(
      'The columns of a precomputed kernel are rows too, so it cannot be sampled or split. Use --folds or --test.',
    );
  if (flags.testLabels !== undefined && flags.test === undefined)
    throw badOption('--test-labels holds the answers for a test file. Name that with --test.');
  let data = await readPart(file, flags, like);
  const test =
    flags.test === undefined ? undefined : await readTest(flags.test, data, flags, flags.testLabels);
  if (!draws) return { data, test };

  const { sample } = await import('@svmlab/workflow');
  const { holdOut } = await import('@svmlab/workflow/trials');
  const stratify = flags.task?.endsWith('svr') ? false : undefined;
  if (rows !== undefined) data = sample(data, { rows, seed, stratify });
  if (holdout === undefined) return { data, test };
  const { seen, unseen, division } = holdOut(data, { holdout, seed, stratify, ...dependenceOf(data, flags) });
  return { data: seen, test: unseen, division };
}
