/** LIBSVM's model file: a header of keys, the line `SV`, and then a line for each support vector. */
import { SvmlabError, type BuiltInKernel, type Matrix, type PrecomputedKernel } from '@svmlab/core';
import { limits } from '@svmlab/core/checks';
import { isPrecomputed, parametersOf, type KernelParameter } from '@svmlab/core/kernel-traits';
import { allocate, rowStart, sum } from '@svmlab/core/numerics';
import { pairFault } from '../libsvm/faults.js';
import { takePair, type Pairs } from '../libsvm/pairs.js';
import { writeFile } from '../write.js';
import { requireFormat } from './detect.js';
import { classKeys, inPieces, readBytes, readHeader, requireEnd, wordsOf, type Words } from './text.js';

/** In the order of `svm-train -s`. */
export const libsvmTypes = ['c_svc', 'nu_svc', 'one_class', 'epsilon_svr', 'nu_svr'] as const;
/** In the order of `svm-train -t`. */
export const libsvmKernels = ['linear', 'poly', 'rbf', 'sigmoid', 'precomputed'] as const;
const kernelTypes = libsvmKernels.map((name) => (name === 'poly' ? 'polynomial' : name));
const PARAMETERS = ['gamma', 'coef0', 'degree'] as const;
const COLON = 58;
const MARKS = 10;

/** A model as LIBSVM holds it. Its k classes make pairs (0, 1), (0, 2), …, and above 0 is a vote for a pair's first. */
export interface LibsvmModel {
  readonly type: (typeof libsvmTypes)[number];
  readonly kernel: BuiltInKernel | PrecomputedKernel;
  /** Empty unless it classifies. */
  readonly labels: readonly number[];
  /** How many of the vectors are of each class. They come class by class. */
  readonly counts: readonly number[];
  /** With a precomputed kernel, each is a 1 in the column of its serial number. */
  readonly vectors: Matrix;
  /** The index that is the first column of `vectors`, and of any rows to predict. */
  readonly firstIndex: 0 | 1;
  /** For each vector, a coefficient against each other class; without classes, one. */
  readonly coefficients: Float64Array;
  /** A score is Σ coefficient × K − rho. */
  readonly rho: readonly number[];
  /** A pair's first class has the probability 1 / (1 + exp(A × score + B)). In regression, A is the Laplace scale. */
  readonly probA?: readonly number[];
  readonly probB?: readonly number[];
  /** One-class: the scores at which the probability of an inlier steps up. */
  readonly marks?: readonly number[];
}

export const classifies = (type: LibsvmModel['type']) => type === 'c_svc' || type === 'nu_svc';

export function hasProbabilities({ type, probA, probB, marks }: LibsvmModel): boolean {
  return type === 'one_class' ? !!marks : !!probA && (!classifies(type) || !!probB);
}

/** The kernel of this number. Only the parameters that it has are asked for. */
export function libsvmKernel(number: number, valueOf: (parameter: KernelParameter) => number) {
  const name = libsvmKernels[number];
  const own = PARAMETERS.filter((parameter) => parametersOf({ name }).includes(parameter));
  const parameters = own.map((parameter) => [parameter, valueOf(parameter)]);
  return { name, ...Object.fromEntries(parameters) } as LibsvmModel['kernel'];
}

/** The kernel as svmlab takes it. A polynomial of degree 0 is the constant 1, and so is this one in float64. */
export const usableKernel = (kernel: LibsvmModel['kernel']): LibsvmModel['kernel'] =>
  'degree' in kernel && kernel.degree === 0 ? { ...kernel, degree: 1, gamma: 1e-300, coef0: 1 } : kernel;

function parseHeader(words: Words) {
  const { classes, nr_class, label } = classKeys(words);
  const perPair = (key: string) => words.numbers((classes() * (classes() - 1)) / 2, key);
  const readers = {
    svm_type: (key: string) => words.choice(key, libsvmTypes),
    kernel_type: (key: string) => kernelTypes.indexOf(words.choice(key, kernelTypes)),
    degree: (key: string) => words.wholes(1, key, 0, 100)[0],
    gamma: words.single,
    coef0: words.single,
    nr_class,
    total_sv: (key: string) => words.wholes(1, key, 0, limits.rows)[0],
    rho: perPair,
    label,
    probA: perPair,
    probB: perPair,
    prob_density_marks: (key: string) => words.numbers(MARKS, key),
    nr_sv: (key: string) => words.wholes(classes(), key, 0, limits.rows),
  };
  return readHeader(words, readers, 'SV');
}

/** Replaces a line's `0:serial` with a 1 in that serial's column. */
function takeSerial(words: Words, pairs: Pairs, first: number): void {
  const serial = pairs.values[first];
  const given = pairs.count > first && pairs.indices[first] < 0;
  if (!given || !Number.isInteger(serial) || serial < 1 || serial >= limits.columns)
    throw words.fault('a vector of a precomputed kernel must be 0:N, with the serial number N from 1');
  pairs.indices[first] = serial - 1;
  pairs.values[first] = 1;
  pairs.count = first + 1;
  pairs.previous = serial;
}

function parseVectors(words: Words, total: number, width: number, precomputed: boolean) {
  const { bytes } = words;
  // A coefficient takes two bytes at the least, so the header cannot ask for more than a few times the file's size.
  if (2 * total * Math.max(1, width) > bytes.length - words.end)
    throw words.fault(`it is too short for the ${total} vectors that total_sv claims`);
  let room = 0;
  for (let at = words.end; at < bytes.length; at++) room += Number(bytes[at] === COLON);
  room = Math.min(room, Math.ceil(bytes.length / 4));
  const pairs = {
    indices: allocate(Int32Array, room),
    values: allocate(Float64Array, room),
    count: 0,
    previous: -1,
  };
  const offsets = allocate(Int32Array, total + 1);
  const coefficients = new Float64Array(total * width);
  let highest = 1;
  for (let j = 0; j < total; j++) {
    if (!words.nextLine()) throw words.fault(`it ends after ${j} of its ${total} vectors`);
    for (let c = 0; c < width; c++) {
      if (!words.next()) throw words.fault(`a vector needs ${width} coefficients and has ${c}`);
      coefficients[j * width + c] = words.number();
    }
    for (pairs.previous = -1; words.next();) {
      if (takePair(bytes, words.start, words.end, pairs)) continue;
      throw new SvmlabError('invalid-model', pairFault(words.place(), words.text(), pairs.previous).message);
    }
    if (precomputed) takeSerial(words, pairs, offsets[j]);
    highest = Math.max(highest, pairs.previous);
    offsets[j + 1] = pairs.count;
  }
  requireEnd(words, `the ${total} vectors that total_sv claims`);
  const values = pairs.values.subarray(0, pairs.count);
  const indices = pairs.indices.subarray(0, pairs.count);
  const firstIndex = indices.includes(-1) ? 0 : 1;
  if (firstIndex === 0) for (let k = 0; k < indices.length; k++) indices[k]++;
  const columns = highest + 1 - firstIndex;
  const vectors = { kind: 'sparse', rows: total, columns, values, indices, offsets } as const;
  return { vectors, coefficients, firstIndex } as const;
}

export function parseLibsvmModel(path: string, bytes: Uint8Array): LibsvmModel {
  requireFormat(path, bytes, 'libsvm');
  const words = wordsOf(path, bytes, 'invalid-model');
  const { given, need } = parseHeader(words);
  const { probA, probB, prob_density_marks: marks } = given;
  const type = need('svm_type');
  const kernel = libsvmKernel(need('kernel_type'), need);
  if ('gamma' in kernel && kernel.gamma <= 0)
    throw words.fault(`gamma is ${kernel.gamma}, and must be above 0`);
  const total = need('total_sv');
  const rho = need('rho');
  const labels = classifies(type) ? need('label') : [];
  const counts = classifies(type) ? need('nr_sv') : [];
  if (!classifies(type) && given.nr_class !== 2) throw words.fault(`nr_class must be 2 for ${type}`);
  if (classifies(type) && sum(counts) !== total)
    throw words.fault(`nr_sv adds up to ${sum(counts)}, but total_sv is ${total}`);
  const body = parseVectors(words, total, need('nr_class') - 1, isPrecomputed(kernel));
  return { type, kernel, labels, counts, rho, probA, probB, marks, ...body };
}

/** A number is written with the fewest digits that read back as itself, where LIBSVM keeps 8 of a vector's. */
export function* libsvmLines(model: LibsvmModel): Generator<string> {
  const { type, kernel, labels, vectors, firstIndex, coefficients } = model;
  const classes = classifies(type) ? labels.length : 2;
  const header = {
    svm_type: [type],
    kernel_type: [kernelTypes[libsvmKernels.findIndex((name) => name === kernel.name)]],
    degree: 'degree' in kernel && [kernel.degree],
    gamma: 'gamma' in kernel && [kernel.gamma],
    coef0: 'coef0' in kernel && [kernel.coef0],
    nr_class: [classes],
    total_sv: [vectors.rows],
    rho: model.rho,
    label: classifies(type) && labels,
    probA: model.probA,
    probB: model.probB,
    prob_density_marks: model.marks,
    nr_sv: classifies(type) && model.counts,
    SV: [],
  };
  for (const [key, values] of Object.entries(header)) if (values) yield [key, ...values].join(' ');
  for (let j = 0; j < vectors.rows; j++) {
    let line = `${coefficients.subarray(j * (classes - 1), (j + 1) * (classes - 1)).join(' ')} `;
    for (let start = rowStart(vectors, j), k = start; k < rowStart(vectors, j + 1); k++) {
      if (vectors.values[k] === 0) continue;
      const index = (vectors.kind === 'dense' ? k - start : vectors.indices[k]) + firstIndex;
      line += isPrecomputed(kernel) ? `0:${index} ` : `${index}:${vectors.values[k]} `;
    }
    yield line;
  }
}

export const readLibsvmModel = async (path: string) => parseLibsvmModel(path, await readBytes(path));

export const writeLibsvmModel = (path: string, model: LibsvmModel) =>
  writeFile(path, inPieces(libsvmLines(model)));
