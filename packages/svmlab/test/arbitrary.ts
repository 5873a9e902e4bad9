/** Small, awkward data sets and options for the verbs. */
import { toMatrix, toSparse } from '@svmlab/core';
import fc from 'fast-check';

const { array, constant, constantFrom, integer, oneof, option, record, tuple } = fc;
const exactly = (length, item) => array(item, { minLength: length, maxLength: length });
const seldom = (item, odds = 4) =>
  oneof({ arbitrary: constant(undefined), weight: odds }, { arbitrary: item, weight: 1 });

const names = ['__proto__', 'constructor', 'toString', 'length', 'kind', 'a b', '0', 'é=1'];
const small = integer({ min: -20, max: 20 }).map((value) => value / 8);

const numberCells = constantFrom(1, 1, 1, 1e-9, 1e9).chain((unit) =>
  constantFrom(
    small.map((value) => unit * value),
    small.map((value) => unit * (100 + value)),
    constantFrom(0, 0, 0, unit),
    constantFrom(0, 1),
    constant(7 * unit),
    constant(0),
  ),
);
const tableCells = oneof(
  numberCells,
  numberCells.map((cell) => option(cell)),
  constantFrom(
    constant(null),
    constantFrom(...names.slice(0, 3)),
    option(constantFrom(...names)),
    fc.boolean(),
    integer({ min: 0, max: 9 }).map((day) => new Date(day * 864e5)),
  ),
);

const classLabels = constantFrom([-1, 1], [7, 0, -3], [true, false], ['b', 'a'], names.slice(0, 4), [
  'a',
  'a',
  'a',
  'a',
  'a',
  'a',
  'a',
  'b',
  'b',
  'b',
  'b',
  'rare',
]).map((labels) => constantFrom(...labels));
const quantities = constantFrom(1, 1, 1e-9, 1e9, 0).map((unit) => small.map((value) => unit * value + 0.5));

const columnsOf = (rows, cells, count) =>
  exactly(
    count,
    cells.chain((cell) => exactly(rows, cell)),
  );

/** `{ x, y, weights }`, where x is rows of numbers, a sparse matrix or row objects. Rows repeat, often with other labels. */
function dataset(answers) {
  const shape = tuple(
    oneof(integer({ min: 1, max: 40 }), integer({ min: 20, max: 40 })),
    integer({ min: 1, max: 4 }),
    constantFrom('dense', 'sparse', 'table'),
    fc.shuffledSubarray(names, { minLength: 4 }),
  );
  return shape.chain(([rows, count, form, keys]) =>
    record({
      x: columnsOf(rows, form === 'table' ? tableCells : numberCells, count).map((columns) => {
        const cells = columns[0].map((_, i) => columns.map((column) => column[i]));
        if (form !== 'table') return form === 'dense' ? cells : toSparse(toMatrix(cells));
        return cells.map((row) => Object.fromEntries(row.map((cell, j) => [keys[j], cell])));
      }),
      y: answers.chain((label) => exactly(rows, label)),
      weights: seldom(
        constantFrom([0, 1, 1, 2], [0, 0, 0, 1], [1e-9, 1, 1e6], [1e-12], [0.5]).chain((some) =>
          exactly(rows, constantFrom(...some)),
        ),
        2,
      ),
    }),
  );
}

const C = seldom(constantFrom(1e-12, 1e-3, 30, 1e5), 1);
const gamma = seldom(constantFrom(1e-12, 0.01, 3, 1e12), 1);
const scale = seldom(constantFrom('none', 'standard', 'minmax'), 1);
const classWeights = seldom(constant('balanced'));
const options = (fields) => record({ ...fields, scale, seed: integer({ min: 0, max: 9 }) });

const rivals = ['subsample', 'lasvm', 'cascade', 'llsvm', 'spsvm', 'ltpu', 'aesvm', 'dcsvm', 'dcsvm-early'];

export const classifications = tuple(
  dataset(classLabels),
  oneof(
    options({ C, gamma, classWeights, kernel: constantFrom('rbf', 'rbf', 'sigmoid'), bias: fc.boolean() }),
    options({ C, classWeights, kernel: constant('linear'), solver: constantFrom('auto', 'block', 'newton') }),
    options({ task: constant('nu-svc'), nu: constantFrom(1e-6, 0.1, 0.3), gamma }),
    options({ C, gamma, solver: constantFrom('smo', 'interior-point', ...rivals) }),
    options({ C, solver: constant('pegasos'), steps: constant(200), kernel: constantFrom('rbf', 'linear') }),
    options({ C, gamma, map: constant('nystrom'), landmarks: constant(8) }),
  ),
);

const regressions = tuple(
  dataset(quantities),
  options({
    C,
    task: constantFrom('svr', 'nu-svr', undefined),
    kernel: constantFrom('rbf', 'linear'),
    scaleTarget: seldom(fc.boolean()),
  }),
);

const oneClasses = tuple(
  dataset(constant(constantFrom(1, 1, -1))),
  options({ task: constant('one-class'), nu: constantFrom(1e-6, 0.3, 1), gamma }),
);

export const problems = oneof({ arbitrary: classifications, weight: 4 }, regressions, oneClasses);
