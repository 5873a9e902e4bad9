/** The models that `generate.js` pins. Each recipe gives a model, and the cases to try it on. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRandom, toMatrix, toSparse } from '@svmlab/core';
import { calibrated, mapped, pipeline } from '@svmlab/workflow';
import { block, load, nystrom as nystromMap, read, train } from 'svmlab';
import { plugins } from './plugins.js';

const [laplace] = plugins;
const pickColumns = plugins.find(({ step }) => step);
const times = (length, make) => Array.from({ length }, (_, i) => make(i));

/** Rows that lean towards their class, with some zeros. Wide ones are mostly zeros, so that a solver keeps them sparse. */
function draw(rows, classes, seed, columns = 3) {
  const random = createRandom(seed);
  const cell = (i, j) => Math.round(100 * (random.normal() + 2 * Math.sin((i % classes) * 2 + j))) / 100;
  return times(rows, (i) =>
    times(columns, (j) => ((columns > 6 ? (i + j) % 5 > 1 : (i + j) % 7 === 6) ? 0 : cell(i, j))),
  );
}

const labelSets = {
  two: [-1, 1],
  booleans: [false, true],
  three: ['a', 'b', 'c'],
  four: [-2.5, 0, 7, 1e21],
  odd: ['__proto__', '$array', '', 'naïve\r\n"\\', '\ud800🐧'],
};

const forms = {
  dense: (rows) => rows,
  sparse: (rows) => toSparse(toMatrix(rows)),
  float32: (rows) => ({ ...toMatrix(rows), values: Float32Array.from(rows.flat()) }),
  sparse32: (rows) => toSparse(forms.float32(rows)),
};

/** `labels` names a set of them, or is `quantity` or `none`. `options` are those of `train`, or a learner. */
const fitted =
  (labels, options, { form = 'dense', rows = 24, absent, wider = true } = {}) =>
  async () => {
    const classes = labelSets[labels] ?? [0, 1, 2];
    const columns = form.startsWith('sparse') ? 8 : 3;
    const x = draw(rows, classes.length, 1, columns);
    const y = x.map(([a, b], i) =>
      labels === 'quantity' ? 50 + 9 * a - b * b : classes[i % classes.length],
    );
    const data = {
      x: forms[form](x),
      ...(labels !== 'none' && { y }),
      ...(absent && { weights: y.map((label) => +(label !== absent)) }),
    };
    const cases = [
      {
        rows: [
          ...draw(8, classes.length, 2, columns),
          times(columns, () => 0),
          times(columns, (j) => 9 * (-1) ** j),
        ],
      },
      { sparse: true, rows: draw(3, classes.length, 3, 2) },
      ...(wider ? [{ sparse: true, rows: draw(3, classes.length, 4, columns + 2) }] : []),
    ];
    const task = labels === 'quantity' ? 'svr' : 'svc';
    if (options.fit) return { model: await options.fit(data, { seed: 1, threads: 1 }), cases };
    return { model: await train(data, { task, seed: 1, threads: 1, ...options }), cases };
  };

async function readText(name, text, options) {
  const folder = mkdtempSync(join(tmpdir(), 'svmlab-pin-'));
  writeFileSync(join(folder, name), text);
  return read(join(folder, name), options).finally(() => rmSync(folder, { recursive: true }));
}

const header = 'size;seen;__proto__;$array;grade;answer\n';
const colours = ['red', 'Red', 'true', '1.0'];

/** A CSV file with every type of column, missing cells, decimal commas and days before months. */
const table = (answer, options) => async () => {
  const lines = draw(36, 3, 5).map(([a, b], i) =>
    [
      i === 4 ? '?' : `${a}`.replace('.', ','),
      i === 7 ? '' : `${13 + (i % 9)}/0${1 + (i % 3)}/2024`,
      i % 8 === 5 ? '' : colours[i % 4],
      `${b}`.replace('.', ','),
      'xy'[i % 2],
      answer(i, a),
    ].join(';'),
  );
  const data = await readText('table.csv', header + lines.join('\n'), { target: 'answer', missing: ['?'] });
  const rows = (...lists) =>
    lists.map((cells) => Object.fromEntries(cells.map((cell, j) => [header.split(';')[j], cell])));
  const cases = [
    {
      rows: rows(
        [0.5, '2024-02-14', 'red', -1, 'x'],
        [' -1.5e0 ', '2024-03-20T18:30:00+02:00', ' Red ', '+.5', 'y'],
        [null, null, null, null, null],
        ['', '2024-01-15 06:00', true, false, ''],
        [true, '2024-01-15T06:00:30.5Z', 1, 2, 'X'],
        [2, '2024-03-01', 'RED', 0],
        [-2, '2024-01-20', '1', 3, 'y'],
      ),
    },
    {
      text: `${header}1,250;02/03/2024;red;?;x;\n?;01/02/2024;1.0;-2,125;y;\n`,
      rows: rows([1.25, '2024-03-02', 'red', null, 'x'], [null, '2024-02-01', '1.0', -2.125, 'y']),
    },
  ];
  return { model: await train(data, { seed: 1, threads: 1, ...options }), cases };
};

/** Sentences, with a number after them if `size` is set. */
const sentences = (options, size) => async () => {
  const topics = ["i don't see my refund", 'the parcel is late 📦', 'lost my café password 密码'];
  const row = (note, i) => ({ note, ...(size && { size: i % 5 }) });
  const rows = times(12, (i) => ({ ...row(`${topics[i % 3]}, order ${i}`, i), answer: i % 3 }));
  const notes = ["DON'T refund, refund my refunds!", 'Cafe\u0301 密码📦', 'xyzzy', '', null];
  const model = await train(rows, { target: 'answer', seed: 1, threads: 1, ...options });
  return { model, cases: [{ rows: notes.map(row) }] };
};

const libsvmLines = (rows, first, label) =>
  rows.map((row, i) => `${label(i)} ${row.map((value, j) => `${j + first}:${value}`).join(' ')}\n`).join('');

const indexedFrom = (first) => async () => {
  const data = await readText(
    'data.libsvm',
    libsvmLines(draw(20, 2, 1), first, (i) => i % 2),
  );
  const cases = [{ text: `0 ${first + 1}:2 ${first + 2}:-1\n`, sparse: true, rows: [[0, 2, -1]] }];
  return { model: await train(data, { solver: 'newton' }), cases };
};

async function precomputed() {
  const x = draw(12, 3, 1);
  const gram = (rows) =>
    rows.map((u) => x.map((v) => u.reduce((sum, a, j) => sum + a * v[j], 0).toFixed(4) * 1));
  const numbered = (rows) =>
    libsvmLines(
      rows.map((row, i) => [i + 1, ...row]),
      0,
      (i) => i % 3,
    );
  const data = await readText('kernel.libsvm', numbered(gram(x)), { precomputed: true });
  const rows = gram(draw(4, 3, 2));
  return {
    model: await train(data, { kernel: 'precomputed' }),
    cases: [{ rows }, { text: numbered(rows), rows }],
  };
}

/** So many categories that the rows are encoded sparsely. */
async function manyCategories() {
  const rows = times(280, (i) => ({ place: `p${i % 140}`, size: i % 11, big: i % 140 < 70 }));
  const model = await train(rows, { target: 'big', solver: 'newton' });
  return { model, cases: [{ rows: ['p3', 'p139', 'q', null].map((place, size) => ({ place, size })) }] };
}

/** A column in each unit and spelling that a model keeps. */
async function spelled() {
  const lines = draw(24, 2, 7).map(([a, b], i) =>
    [
      `${5 + i}%`,
      i % 2 ? `${1 + i}.200,5 kg` : `${850 + i} kg`,
      `${i}:30`,
      `${1 + (i % 12)}/${13 + (i % 9)}/2024`,
      i % 5 ? a.toFixed(2) : 'NA',
      i % 7 ? ['Dream', 'Biscoe'][i % 2] : '?',
      a + b > 0 ? 'yes' : 'no',
    ].join('\t'),
  );
  const names = ['rate', 'mass', 'time', 'day', 'size', 'island'];
  const data = await readText('table.tsv', `${names.join('\t')}\tanswer\n${lines.join('\n')}`, {
    target: 'answer',
  });
  const lists = [
    ['6%', '1.100 kg', '09:15', '7/5/2024', '1.5', 'dream'],
    ['22 %', '900', '23:59:30', '2024-02-01', 'NA', 'NA'],
    ['?', '2.000,25kg', '', '12/1/2024', '-0.25', 'BISCOE'],
  ];
  const rows = lists.map((cells) => Object.fromEntries(cells.map((cell, j) => [names[j], cell])));
  const text = [names, ...lists].map((cells) => `${cells.join('\t')}\n`).join('');
  return { model: await train(data, { seed: 1, threads: 1, calendar: false }), cases: [{ text, rows }] };
}

/** A time of day, where the answer is the same on both sides of midnight. */
async function nightly() {
  const lines = draw(96, 1, 7).map(([size], i) => {
    const hour = (7 * i) % 24;
    return `${hour}:${10 + (i % 50)},${size.toFixed(2)},${hour < 5 || hour > 19 ? 'night' : 'day'}`;
  });
  const data = await readText('table.csv', `time,size,answer\n${lines.join('\n')}`, { target: 'answer' });
  const rows = ['23:59', '0:01', '12:30', null].map((time) => ({ time, size: 0.5 }));
  return { model: await train(data, { seed: 1, threads: 1 }), cases: [{ rows }] };
}

/** A time with a trend and every cycle, a birth date, and a column that never changes. */
const dated = (options) => async () => {
  const at = (hours) => new Date(Date.UTC(2021, 0, 1) + 3_600_000 * hours).toISOString();
  const rows = times(150, (i) => {
    const hours = 125 * i;
    const weekend = new Date(at(hours)).getUTCDay() % 6 === 0;
    const sold = i / 30 + Math.sin(hours / 1395) + Math.sin((Math.PI * hours) / 12) + 2 * weekend;
    return { time: at(hours), born: at(-7919 * ((i * 37) % 50)).slice(0, 10), rate: 3, sold };
  });
  const later = [
    { time: at(500), born: '1990-05-05', rate: 3 },
    { time: at(30_001), born: '1900-01-01', rate: 4 },
    { time: '1969-12-25T06:00:00Z', born: '2024-01-01', rate: -1 },
    { time: null, born: null, rate: null },
  ];
  return { model: await train(rows, { target: 'sold', threads: 1, ...options }), cases: [{ rows: later }] };
};

/** Whole numbers, for scores that are exactly 0 and votes that are exactly level. */
const grid = [{ rows: times(25, (i) => [(i % 5) - 2, Math.floor(i / 5) - 2]) }];
const imported = (text) => async () => ({ model: await load(Buffer.from(text)), cases: grid });
const libsvmModel = (more) =>
  `svm_type c_svc\nkernel_type linear\nnr_class 3\ntotal_sv 3\nrho 1 -1 0\nlabel 3 1 2\n${more}nr_sv 1 1 1\nSV\n1 1 1:1\n-1 1 2:1\n-1 -1 1:-1 2:2\n`;

const byHand = (head, weights, intercepts) => () => {
  const parts = { weights: Float64Array.from(weights), intercepts: Float64Array.from(intercepts) };
  return { model: { data: { kind: 'linear', head, features: 2, ...parts } }, cases: grid };
};

function ownKind() {
  const stump = {
    kind: 'stump',
    classes: ['low', 'high'],
    threshold: Float32Array.of(0.5),
    notes: [null, {}],
  };
  const scaling = { centres: Float64Array.of(-1, 0), scales: Float64Array.of(2, 1) };
  return { model: { data: { kind: 'pipeline', features: 2, scaling, model: stump } }, cases: grid };
}

const early = { solver: 'dcsvm-early', clusters: 3 };
const fastfood = { map: 'fastfood', features: 12 };
const nystrom = { map: 'nystrom', landmarks: 5 };

/** A column and a target with long tails, and a weight for each column. */
async function reshaped() {
  const skewed = (rows) => rows.map(([a, b, c]) => [Math.exp(a), b, c]);
  const x = skewed(draw(40, 2, 1));
  const y = x.map(([a, b]) => a * Math.exp(b / 2));
  const options = { scale: 'standard', compressTails: true, compressTarget: true, weighColumns: true };
  return { model: await train({ x, y }, options), cases: [{ rows: skewed(draw(8, 2, 2)) }] };
}

/** Several labels a row, from a column for each or from one of tags. */
const tagged = (reading, options) => async () => {
  const lines = draw(30, 3, 6).map(([a, b, c]) => {
    const high = a > 0;
    const low = b < 0;
    return `${a},${b},${c},${reading.targets ? `${+high},${+low}` : [high && 'high', low && '__proto__'].filter(Boolean).join('|')}`;
  });
  const head = `a,b,c,${reading.targets ?? reading.target}\n`;
  const data = await readText('tagged.csv', head + lines.join('\n'), reading);
  const rows = draw(8, 3, 7).map(([a, b, c]) => ({ a, b, c }));
  return { model: await train(data, { seed: 1, threads: 1, ...options }), cases: [{ rows }] };
};

export const recipes = {
  'multilabel-expansion': tagged({ targets: ['high', 'low'] }, {}),
  'multilabel-linear': tagged({ target: 'tags', labelSeparator: '|' }, { kernel: 'linear' }),
  linear: fitted('two', { solver: 'dual-cd' }),
  'linear-one-vs-rest': fitted('four', { solver: 'newton' }),
  'linear-regression': fitted('quantity', { solver: 'newton' }),
  'linear-pegasos': fitted('three', { solver: 'pegasos', steps: 200 }),
  'linear-from-index-0': indexedFrom(0),
  'linear-from-index-1': indexedFrom(1),

  'expansion-linear': fitted('booleans', { solver: 'block', kernel: 'linear' }),
  'expansion-rbf': fitted('two', {}),
  'expansion-poly': fitted('three', { kernel: 'poly', degree: 2, coef0: 1 }),
  'expansion-sigmoid': fitted('two', { kernel: 'sigmoid', gamma: 0.1, coef0: -0.5 }),
  'expansion-chi2': fitted('two', { kernel: 'chi2', gamma: 0.5, scale: 'minmax' }),
  'linear-l1': fitted('three', { penalty: 'l1' }, { form: 'sparse' }),
  'expansion-laplacian': fitted('two', { kernel: 'laplacian', gamma: 0.5 }),
  'expansion-custom': fitted('three', { kernel: laplace }, { wider: false }),
  'expansion-precomputed': precomputed,
  'expansion-sparse': fitted('four', {}, { form: 'sparse' }),
  'expansion-sparse-poly': fitted('two', { kernel: 'poly' }, { form: 'sparse' }),
  'expansion-float32': fitted('odd', {}, { form: 'float32' }),
  'expansion-sparse-float32': fitted('two', {}, { form: 'sparse32' }),
  'expansion-regression': fitted('quantity', { C: 100 }),
  'expansion-one-class': fitted('none', { task: 'one-class', nu: 0.3 }),
  'expansion-on-centres': fitted('three', { solver: 'llsvm', landmarks: 5 }),

  'routed-nearest': fitted('three', early, { rows: 36 }),
  'routed-sparse': fitted('two', early, { rows: 36, form: 'sparse' }),
  'routed-naive': fitted('two', { ...early, prediction: 'naive' }, { rows: 36 }),

  'mapped-fastfood': fitted('three', fastfood),
  'mapped-fastfood-sparse': fitted('two', { ...fastfood, features: 22 }, { form: 'sparse' }),
  'mapped-nystrom-sparse': fitted('two', nystrom, { form: 'sparse' }),
  'mapped-nystrom': fitted('two', nystrom),
  'mapped-nystrom-custom': fitted('quantity', { ...nystrom, kernel: laplace }, { wider: false }),

  'pipeline-standard': fitted('two', { scale: 'standard' }),
  'pipeline-minmax-sparse': fitted('three', { scale: 'minmax' }, { form: 'sparse' }),
  'pipeline-one-class': fitted('none', { task: 'one-class', scale: 'standard' }),
  'pipeline-table': table((i) => labelSets.three[i % 3], { solver: 'newton' }),
  'pipeline-table-unscaled': table((i) => i % 3 === 0, { scale: 'none', solver: 'newton' }),
  'pipeline-table-regression': table((_, a) => `${100 + 7 * a}`.replace('.', ','), { scale: 'minmax' }),
  'pipeline-table-date-target': table((i) => `2024-05-${10 + (i % 20)}`, { solver: 'newton' }),
  'pipeline-many-categories': manyCategories,
  'pipeline-readings': spelled,
  'pipeline-time-of-day': nightly,
  'pipeline-calendar': dated({ epsilon: 0.5 }),
  'pipeline-calendar-extrapolating': dated({ solver: 'newton' }),
  'pipeline-bounds': fitted('two', { scale: 'standard' }, { form: 'sparse' }),
  'pipeline-own-step': fitted('two', pipeline(block(), { steps: [pickColumns] }), { wider: false }),
  'pipeline-reshaped': reshaped,
  'pipeline-text': sentences({}),
  'pipeline-text-and-numbers': sentences({ task: 'svr' }, true),
  'expansion-bounds': fitted('three', {}),
  'calibrated-keeping-labels': fitted('three', { calibrate: 'platt', classWeights: { a: 5 } }),

  'calibrated-platt': fitted('booleans', { calibrate: 'platt' }),
  'calibrated-isotonic': fitted('two', { calibrate: 'isotonic', solver: 'newton' }, { rows: 60 }),
  'calibrated-platt-one-vs-one': fitted('four', { calibrate: 'platt' }, { rows: 32 }),
  'calibrated-isotonic-one-vs-one': fitted('three', { calibrate: 'isotonic' }, { rows: 36 }),
  'calibrated-one-vs-rest': fitted('three', { calibrate: 'platt', solver: 'newton' }),
  'calibrated-absent-class': fitted('four', { calibrate: 'platt' }, { rows: 32, absent: 7 }),

  'calibrated-power': fitted('odd', { calibrate: 'platt', solver: 'newton' }, { rows: 200 }),
  'linear-logistic': fitted('two', { solver: 'newton' }),
  'linear-logistic-one-vs-rest': fitted('three', { solver: 'newton' }),

  'rule-abstain': fitted('four', { abstain: 0.3, coverage: 0.9 }, { rows: 32 }),
  'rule-calibrated': fitted('three', { calibrate: 'platt', abstain: 0.3, coverage: 0.95 }, { rows: 36 }),
  'rule-threshold': fitted('two', { threshold: 0.6, positive: -1 }),
  'rule-threshold-probability': fitted('booleans', { solver: 'newton', threshold: 0.9, abstain: 0.2 }),
  'rule-interval': fitted('quantity', { coverage: 0.8, scale: 'standard' }),

  'nested-mapped': table((i) => i % 3, { ...fastfood, calibrate: 'isotonic' }),
  'nested-routed': fitted('two', { ...early, scale: 'standard', calibrate: 'platt' }, { rows: 36 }),
  'nested-calibrated-outside': fitted('three', calibrated(pipeline(block()))),
  'nested-calibrated-inside': fitted(
    'two',
    pipeline(mapped(nystromMap({ landmarks: 4 }), calibrated(block()))),
  ),
  'nested-own-kind': ownKind,

  'ties-two-classes': byHand({ kind: 'one-vs-one', classes: [1, 2] }, [1, -1], [0]),
  'ties-one-vs-one': byHand({ kind: 'one-vs-one', classes: [1, 2, 3] }, [1, 0, 0, -1, 1, 1], [0, 0, 0]),
  'ties-one-vs-rest': byHand({ kind: 'one-vs-rest', classes: [1, 2, 3] }, [1, 0, 0, 1, -1, 0], [0, 0, 0]),
  'ties-one-class': byHand({ kind: 'one-class' }, [1, 1], [-1]),
  'ties-libsvm': imported(libsvmModel('')),
  'ties-liblinear': imported(
    'solver_type L2R_L2LOSS_SVC\nnr_class 3\nlabel 3 1 2\nnr_feature 2\nbias -1\nw\n1 0 -1\n0 1 0\n',
  ),
  'imported-probabilities': imported(libsvmModel('probA -2 -1 -3\nprobB 0.1 -0.2 0.3\n')),
};
