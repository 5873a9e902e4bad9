import {
  addRow,
  checkOptions,
  denseRow,
  dotRow,
  rules,
  SvmlabError,
  toSparse,
  withJob,
  type AnyModel,
  type Features,
  type Label,
  type Matrix,
  type Model,
  type Run,
} from '@svmlab/core';
import { areRowObjects } from '@svmlab/core/checks';
import { isPrecomputed, kernelRows } from '@svmlab/core/kernel-traits';
import { range, sum } from '@svmlab/core/numerics';
import {
  createModel,
  inputWarnings,
  partsOf,
  pipelineOf,
  type ExpansionData,
  type Head,
  type LinearData,
  type ModelData,
  type SvmModel,
} from '@svmlab/model';
import { encodeRows, featureOwners, stepsOf } from '@svmlab/model/encoding';
import { alwaysAnswering, trendAt, untransformed } from '@svmlab/model/forms';
import { rowCount } from '../data.js';
import { sliceRows } from '../inner-model.js';
import { labelRule } from '../judge/label-scores.js';
import { cellFinder } from './cells.js';
import { labelToExplain } from './label.js';
import { openParts, outputNames } from './layers.js';
import { namesBehind } from './linear-weights.js';
import { byChanges, byWholeRows, type Game } from './paths.js';
import { shapleyValues } from './shapley.js';
import { wordCredits, type WordCredit } from './words.js';

/**
 * In a classification, whatever is above 0 speaks for the prediction, and in a one-class model for an inlier. In a
 * regression, all is in the target's units.
 */
export interface PredictionExplanation {
  readonly prediction: Label;
  /** With several labels a row, `prediction` is their list, and this is the one whose score is explained. */
  readonly label?: Label;
  /** The nearest rival. Absent in a regression, and when the score is against all other classes. */
  readonly against?: Label;
  /** Before any calibration. */
  readonly score: number;
  /** The score of the reference row. The contributions of all features sum to `score − reference`, to float32 accuracy. */
  readonly reference: number;
  /** By column, largest in size first. `value` is the row's cell: null if it is missing, and ISO text for a date. */
  readonly features: readonly {
    readonly name: string;
    readonly value: Label | null;
    readonly contribution: number;
  }[];
  /** Of a linear model with text: the words, largest in size first. Those of a column sum to its contribution. */
  readonly words?: readonly WordCredit[];
  /** The contributions of all training rows sum to `score − intercept`. A trend in time is counted here. */
  readonly intercept: number;
  /** Largest in size first. `similarity` is the kernel's value. A linear model keeps no rows. */
  readonly trainingRows: readonly {
    readonly row: number;
    readonly similarity: number;
    readonly contribution: number;
  }[];
  readonly warnings: readonly string[];
}

type Scorer = LinearData | ExpansionData;

/** The score to explain, and the sign that turns it towards the prediction. Among pairs, it is the closest contest. */
function chooseOutput(head: Head, scores: Float64Array, prediction: Label, asked?: Label) {
  const about = labelToExplain(head, scores, asked);
  if (about) return { ...about, sign: 1, against: undefined };
  if (head.kind === 'regression') return { output: 0, sign: 1, against: undefined };
  if (head.kind === 'one-class') return { output: 0, sign: 1, against: -prediction };
  return outputNames(head)
    .flatMap(({ label, against }, output) => {
      if (label === prediction) return { output, sign: 1, against };
      return against === prediction ? { output, sign: -1, against: label } : [];
    })
    .reduce((a, b) => (b.sign * scores[b.output] < a.sign * scores[a.output] ? b : a));
}

function expertFor(core: ModelData, x: Matrix): Scorer {
  return core.kind === 'routed'
    ? core.experts[createModel(core.router).predict(x)[0] as number]
    : (core as Scorer);
}

function coefficientsOf({ coefficients, intercepts }: ExpansionData, output: number): Float64Array {
  const pick = new Float64Array(intercepts.length);
  pick[output] = 1;
  return new Float64Array(coefficients.rows).map((_, v) => dotRow(coefficients, v, pick));
}

/**
 * The mean support vector, which lies among the rows that the model finds hard. Sparse rows are compared with the empty
 * row instead, so that only what they hold gets credit, and a linear model's with the origin of its features.
 */
function referenceRow(scorer: Scorer, x: Matrix, isTable: boolean, output: number): Float64Array {
  const reference = new Float64Array(x.columns);
  if (scorer.kind === 'linear' || (x.kind === 'sparse' && !isTable)) return reference;
  const coefficients = coefficientsOf(scorer, output);
  const used = range(coefficients.length).filter((v) => coefficients[v] !== 0);
  for (const v of used) addRow(reference, scorer.vectors, v, 1 / used.length);
  return reference;
}

/** The features that are in play, and their places by the user's column. Columns equal to the reference are left out. */
function groupFeatures(owners: readonly string[] | undefined, row: Float64Array, reference: Float64Array) {
  const features = range(row.length).filter((j) => row[j] !== 0 || reference[j] !== 0);
  const groups = new Map<string, number[]>();
  features.forEach((j, place) => {
    const name = owners?.[j] ?? String(j);
    if (row[j] !== reference[j] && !groups.get(name)?.push(place)) groups.set(name, [place]);
  });
  return { features, groups };
}

/** Features that do not interact get the same credit in every order. The reference is the origin. */
function linearCredits(model: LinearData, output: number, { features, row, groups }: Game): number[] {
  const weights = model.weights.subarray(output * model.features, (output + 1) * model.features);
  return groups.map((places) => sum(places.map((place) => (weights[features[place]] ?? 0) * row[place])));
}

/** A row object may leave out a cell that other rows have. Alone, it would seem to lack the column. */
function oneRow(model: AnyModel, x: Features, row: number): Features {
  if (!areRowObjects(x)) return sliceRows(x, row, row + 1);
  const known = (pipelineOf(model)?.columns ?? []).filter(({ name }) =>
    x.some((other) => other?.[name] !== undefined),
  );
  return [{ ...Object.fromEntries(known.map(({ name }) => [name, null])), ...x[row] }];
}

const largest = <Item extends { contribution: number }>(items: Item[], count: number) =>
  items.sort((a, b) => Math.abs(b.contribution) - Math.abs(a.contribution)).slice(0, count);

/** The columns and the training rows that drove the prediction for one row of x. */
export function explainPrediction(
  model: AnyModel,
  x: Features,
  options: { readonly row?: number; readonly top?: number; readonly label?: Label } = {},
  run: Run = {},
): Promise<PredictionExplanation> {
  return withJob(run, async (job) => {
    const { pipeline: front, encoding, scorer: core, features: width = 0 } = openParts(model);
    const count = rowCount(x);
    if (count === 0) throw new SvmlabError('invalid-data', 'There are no rows. Give one to explain.');
    const {
      row = 0,
      top = 10,
      label,
    } = checkOptions('explainPrediction', options, {
      row: rules.whole(0, count - 1),
      top: rules.whole(1),
      label: labelRule,
    });
    const given = oneRow(model, x, row);
    const [prediction] = alwaysAnswering(model as Model).predict(given);
    const narrow = encodeRows(encoding ?? { features: width }, given, (model as SvmModel).plugins);
    const encoded = { ...narrow, columns: Math.max(width, narrow.columns) };
    const scorer = expertFor(core, encoded);
    const inner = createModel({ ...scorer, bounds: undefined });
    const scores = inner.decision(encoded).values;
    const { output, sign, against } = chooseOutput(scorer.head, scores, prediction, label);
    const { centre, scale } = front?.targetScaling ?? { centre: 0, scale: sign };

    const values = denseRow(encoded, 0);
    const reference = referenceRow(scorer, encoded, !!front?.columns, output);
    const hasFeatures = scorer.kind === 'linear' || !isPrecomputed(scorer.kernel);
    const owners =
      front && stepsOf(front, (model as SvmModel).plugins).some(({ kind }) => kind.names)
        ? namesBehind(model, width)
        : front?.columns && featureOwners(front.columns).map(({ name }) => name);
    const { features, groups } = groupFeatures(owners, hasFeatures ? values : reference, reference);
    const { signal, threads, engine, executor } = run;
    const score = async (rows: Matrix) => {
      const all = await inner.decisionBatch(rows, { signal, threads, engine, executor });
      return new Float64Array(all.rows).map((_, i) => all.values[i * all.columns + output]);
    };
    const [own, base] = [values, reference].map((all) => Float64Array.from(features, (j) => all[j]));
    const game = {
      width: encoded.columns,
      features,
      row: own,
      reference: base,
      groups: [...groups.values()],
    };
    const credits =
      scorer.kind === 'linear'
        ? linearCredits(scorer, output, game)
        : await shapleyValues(
            groups.size,
            byChanges(game, scorer, coefficientsOf(scorer, output), job) ?? byWholeRows(game, score),
            job.seed,
          );

    const trainingRows = [];
    if (scorer.kind === 'expansion') {
      const similarities = kernelRows(scorer.kernel, encoded, scorer.vectors)(0);
      for (const [v, coefficient] of coefficientsOf(scorer, output).entries()) {
        const similarity = similarities[v];
        const contribution = scale * coefficient * similarities[v];
        // A centre, or a vector merged from several, is no training row.
        const row = scorer.trainingRows[v];
        if (coefficient !== 0 && row >= 0) trainingRows.push({ row, similarity, contribution });
      }
    }
    const referenceMatrix = toSparse({
      kind: 'dense',
      rows: 1,
      columns: reference.length,
      values: reference,
    });
    const trend = trendAt(front ?? {}, encoded, 0);
    const referenceTrend = trendAt(front ?? {}, referenceMatrix, 0);
    const time = front?.trend && owners![front.trend.feature];
    const cellOf = cellFinder(given, front ?? {});
    const total = centre + scale * scores[output] + trend;
    const ofReference = centre + scale * inner.decision(referenceMatrix).values[output] + referenceTrend;
    const intercept = centre + scale * scorer.intercepts[output] + trend;
    const inUnits = (value: number) => untransformed(front ?? {}, value);
    // The contributions to a compressed target are all stretched alike, so that they still add up.
    const stretch = (from: number) =>
      total === from ? 1 : (inUnits(total) - inUnits(from)) / (total - from);
    const words =
      scorer.kind === 'linear' &&
      wordCredits(
        front,
        cellOf,
        (j) => stretch(ofReference) * scale * scorer.weights[output * width + j] * values[j],
      );
    return {
      prediction,
      ...(model.task === 'multilabel' && { label: model.classes[output] }),
      ...(against !== undefined && { against }),
      score: inUnits(total),
      reference: inUnits(ofReference),
      features: largest(
        [...groups.keys()].map((name, g) => ({
          name,
          value: cellOf(name),
          contribution:
            stretch(ofReference) * (scale * credits[g] + (name === time ? trend - referenceTrend : 0)),
        })),
        top,
      ),
      ...(words && { words: largest(words, top) }),
      intercept: inUnits(intercept),
      trainingRows: largest(trainingRows, top).map((each) => ({
        ...each,
        contribution: stretch(intercept) * each.contribution,
      })),
      warnings: [
        ...(partsOf(model).rule?.abstain && model.predict(given)[0] === null
          ? ['The model gives this row no answer. What is explained is its best guess.']
          : []),
        ...inputWarnings(model, given),
      ],
    };
  });
}
