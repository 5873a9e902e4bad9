/** Several labels by any classifier: a fit for each, joined into one model that holds each support vector once. */
import {
  selectRows,
  shareMatrix,
  SvmlabError,
  toDataset,
  withJob,
  type Dataset,
  type FitReport,
  type FittedModel,
  type Learner,
  type Matrix,
  type Run,
} from '@svmlab/core';
import { named } from '@svmlab/core/checks';
import { overall } from '@svmlab/core/jobs';
import { isPrecomputed } from '@svmlab/core/kernel-traits';
import { onlySign, signsOf, toMemberships } from '@svmlab/core/label-sets';
import { concatenate, oneInEachRow, union } from '@svmlab/core/numerics';
import { threadCount } from '@svmlab/engine/threads';
import { createModel, type ExpansionData, type Head, type LinearData, type ModelData } from '@svmlab/model';
import { distinctWarnings, runEach } from '../lanes.js';

/** One label's function. Support vectors are known by their rows, so that no label keeps a copy of them. */
type Piece = LinearData | Omit<ExpansionData, 'vectors'> | { kind: 'constant'; intercepts: Float64Array };

function pieceOf({ data }: FittedModel, { name }: Learner): Piece {
  const own = data as ModelData | undefined;
  if (own?.kind === 'linear') return own;
  if (own?.kind === 'expansion' && !own.trainingRows.includes(-1)) {
    const { kind, head, kernel, trainingRows, coefficients, intercepts } = own;
    return { kind, head, kernel, trainingRows, coefficients, intercepts };
  }
  throw new SvmlabError(
    'invalid-option',
    `The models of ${name} are neither weights nor training rows, so those of several labels cannot be joined. Use ${named('solver', 'auto')}, with ${named('map', 'nystrom')} to approximate the kernel.`,
  );
}

function joinWeights(pieces: readonly Piece[], features: number) {
  const weights = new Float64Array(pieces.length * features);
  pieces.forEach((piece, c) => piece.kind === 'linear' && weights.set(piece.weights, c * features));
  return { features, weights };
}

function joinVectors(pieces: readonly Piece[], x: Matrix, kernel: ExpansionData['kernel']) {
  const trainingRows = union(
    pieces.flatMap((piece) => (piece.kind === 'expansion' ? [piece.trainingRows] : [])),
  );
  const uses = new Map(
    Array.from(trainingRows, (row) => [row, { labels: [] as number[], values: [] as number[] }]),
  );
  pieces.forEach((piece, c) => {
    if (piece.kind !== 'expansion') return;
    const { offsets, values } = piece.coefficients;
    piece.trainingRows.forEach((row, j) => {
      if (offsets[j] === offsets[j + 1]) return;
      uses.get(row)!.labels.push(c);
      uses.get(row)!.values.push(values[offsets[j]]);
    });
  });
  const lists = [...uses.values()];
  const offsets = new Int32Array(lists.length + 1);
  lists.forEach(({ labels }, j) => (offsets[j + 1] = offsets[j] + labels.length));
  const coefficients = {
    kind: 'sparse',
    rows: lists.length,
    columns: pieces.length,
    values: Float64Array.from(lists.flatMap(({ values }) => values)),
    indices: Int32Array.from(lists.flatMap(({ labels }) => labels)),
    offsets,
  } as const;
  const vectors = isPrecomputed(kernel)
    ? oneInEachRow(trainingRows.slice(), x.columns)
    : selectRows(x, trainingRows);
  return { kernel, vectors, coefficients, trainingRows };
}

function join(pieces: readonly Piece[], x: Matrix, head: Head): LinearData | ExpansionData {
  const intercepts = concatenate(
    Float64Array,
    pieces.map((piece) => piece.intercepts),
  );
  const expansion = pieces.find((piece) => piece.kind === 'expansion');
  if (!expansion) return { kind: 'linear', head, ...joinWeights(pieces, x.columns), intercepts };
  const { trainingRows, ...rest } = joinVectors(pieces, x, expansion.kernel);
  return { kind: 'expansion', head, ...rest, intercepts, trainingRows };
}

/** The report of a fit in which no label had two sides. */
const idle = ({ name, options }: Learner): FitReport => ({
  ...overall([]),
  solver: name,
  engine: 'js',
  threads: 1,
  options,
  supportVectors: null,
  seconds: 0,
  warnings: [],
});

export function fitOneByOne(learner: Learner, given: Dataset, run: Run): Promise<FittedModel> {
  return withJob(run, async (job) => {
    const data = toDataset(given);
    const x = shareMatrix(data.x);
    const { labels, members } = toMemberships(data.y);
    const work = { count: labels.length, phase: 'solving each label' };
    const fits = await runEach(job, run.signal, work, async (c, lane) => {
      const y = signsOf(members[c], x.rows);
      const sign = onlySign(y, data.weights);
      if (sign) return { piece: { kind: 'constant', intercepts: Float64Array.of(sign) } as const };
      const model = await learner.fit({ ...data, x, y }, { ...lane, seed: job.seed });
      return { piece: pieceOf(model, learner), report: model.report };
    });
    const joined = join(
      fits.map(({ piece }) => piece),
      x,
      { kind: 'multilabel', labels },
    );
    const reports = fits.flatMap(({ report }) => report ?? []);
    const ending = overall(reports.map((each) => ({ ...each, gap: each.gap ?? 0 })));
    const report = {
      ...(reports[0] ?? idle(learner)),
      ...ending,
      gap: reports.some(({ gap }) => gap === null) ? null : ending.gap,
      threads: Math.max(
        1,
        Math.min(reports.length, threadCount(job)),
        ...reports.map(({ threads }) => threads),
      ),
      supportVectors: joined.kind === 'expansion' ? joined.vectors.rows : null,
      levels: undefined,
      warnings: distinctWarnings(reports.flatMap(({ warnings }) => warnings)),
    };
    return createModel(joined, { report });
  });
}
