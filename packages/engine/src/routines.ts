/**
 * The interface of the two CPU engines. The build generates its C and AssemblyScript side from this file, which
 * therefore imports nothing.
 *
 * A routine's arguments are a record with one float64 a field, so that one layout serves 32-bit and 64-bit addresses.
 * An address is a byte offset into the arena, and 0 means "none".
 */

/** Target rows are swept this many at a time. */
export const TILE = 64;
/** Source rows are staged, and skipped, this many at a time. */
export const GROUP = 16;

/** Stored kernel values are summed by the cache line, of this many. */
export const LINE = 16;
/** How many lines one chunk of that takes. */
export const CHUNK_LINES = 64;

export const forms = { dense: 0, sparse: 1, wide: 2 } as const;

/** The linear routine takes one of these in place of a chunk. */
export const linearOperations = {
  score: 0,
  scoreSquares: 1,
  add: 2,
  addSquares: 3,
  addOuterProducts: 4,
  sweepCoordinates: 5,
  sweepClasses: 6,
} as const;

export const lassoOperations = { gatherColumns: 0, sweepTerms: 1 } as const;
export const rivalOperations = { sweepRivals: 0, sweepAll: 1, measureRivals: 2 } as const;

/** What a kernel is a function of: u·v, −‖u − v‖², or −Σ (u − v)²/(u + v). */
export const measures = { dotProduct: 0, euclidean: 1, chiSquared: 2 } as const;

/** `sweepClasses` serves this many classes, whose float32 weights for a column fill a cache line. */
export const JOINT_CLASSES = 16;
/** `sweepCoordinates` goes back over its long steps at most this many times. */
const MOST_REVISITS = 8;
const MOST_NEWTON_STEPS = 200;

/** What the `eliminate` routine can do. */
export const eliminations = { factor: 0, forward: 1, innerProducts: 2, solve: 3 } as const;

/**
 * The routines know these in upper case, as `ADD_SQUARES`.
 * @public to the build
 */
export const constants = {
  TILE,
  GROUP,
  LINE,
  CHUNK_LINES,
  JOINT_CLASSES,
  MOST_REVISITS,
  MOST_NEWTON_STEPS,
  ...forms,
  ...linearOperations,
  ...lassoOperations,
  ...rivalOperations,
  ...measures,
  ...eliminations,
};

const sweep = {
  name: 'Sweep',
  fields: [
    'values', // float64: the rows, one after another
    'single', // 1 if they are float32 instead, which only wide tiles allow
    'indices', // int32: each value's column; none if the rows are dense
    'offsets', // int32: where each sparse row begins
    'columns',
    'origin', // float64: subtracted from rows as they go into wide tiles, or from sparse rows into dense ones
    'scale', // and the factor applied after that
    'norms', // float64: for sparse and wide tiles, what each row takes from the dot product
    'unit', // for sparse tiles, the product of any two values, if they are all the same and no row has over 255
    'integers', // for wide tiles in float32: the rows as int16 multiples of `step`, if they are such
    'integerNorms', // int32
    'step',
    'form',
    'kernel', // its `routine` in the table of kernels
    'gamma',
    'coef0',
    'degree',
    'targets', // int32 row numbers
    'targetCount',
    'sources', // int32 row numbers
    'sourceCount',
    'staged', // the sources in groups, column by column
    'boxes', // each group's lowest and highest values
    'cutoff', // groups whose squared distances are all over this are skipped; 0 skips none
    'coefficients', // float64: one a source, or the values of a CSR matrix
    'coefficientOffsets', // int32
    'coefficientOutputs', // int32
    'outputs', // 0 stores the kernel values instead of summing them
    'out', // sums: float64 [tile][output][lane]; values: [source][target]
    'stride', // between the stored rows
    'slots', // int32: which of those rows is each source's; none for the rows in order
    'mirror', // 1 if the targets are the sources, and half the values are to be copied from the other half
    'firstTile', // the tile that chunk 0 stands for
    'distances', // one of `measures`
  ],
} as const;

const reading = {
  name: 'Reading',
  fields: [
    'values', // float32: rows of kernel values
    'stride',
    'targets', // int32: places in a row, or for a sum, lines of it
    'targetCount',
    'sources', // int32: which rows
    'sourceCount',
    'coefficients', // float64
    'out',
    'outStride',
  ],
} as const;

const descent = {
  name: 'Descent',
  fields: [
    'block',
    'stride',
    'places', // int32: which row of the block is each variable's; −1 until it is computed
    'stored', // how many rows the block holds
    'sweep', // the arguments that staged the rows, if the routine is to compute them
    'slack', // the variable whose kernel values are all 0, if it is not 0
    'size', // a multiple of 32, as is `split`
    'split',
    'beta', // float64, as are the next three
    'lower',
    'upper',
    'gradient',
    'work', // room for 4 × size + TILE values
    'tolerance',
    'mostSteps',
    'steps', // written by the routine
  ],
} as const;

const pairs = {
  name: 'Pairs',
  fields: [
    'sweep', // the arguments that give the rows, whose `sources` are the numbers of them all
    'squares', // float64: where the kernel within each group is, in float32. None if values are computed on demand
    'error', // the most that one kernel value can be out
    'starts', // int32: each class's first row, and the end of the last
    'groups', // int32: each group's first class, and the end of the last
    'bounds', // float64: each row's C
    'bias',
    'tolerance',
    'meetings', // int32: for each chunk two groups, the earlier first, and its first pair and first variable
    'beta', // float64: where to begin, and then the solutions
    'gradients', // float64: the solutions'
    'findings', // a `Finding` for each pair. A pair that is already `proven` is left alone
    'sweepBytes', // how much of the scratch area is for the `sweep` routine
  ],
} as const;

/** What the `solvePairs` routine says of each pair: a record like the others. */
export const finding = {
  name: 'Finding',
  fields: ['proven', 'objective', 'gap', 'multiplier', 'steps'],
} as const;

const elimination = {
  name: 'Elimination',
  fields: [
    'operation',
    'factor', // the lower triangle, in strips of TILE rows, each column by column
    'tiles', // how many strips it has
    'done', // and how many of them the operation has been through before
    'floor', // the least pivot that is trusted
    'sides', // right-hand sides, in strips
    'sideTiles', // the room that each of those has
    'starts', // int32: each one's first tile. Those before it stand for zeros
    'from', // the first strip to work on
    'to',
    'out', // a vector to solve for, or one tile of negated inner products for each pair of strips of sides
  ],
} as const;

const linear = {
  name: 'Linear',
  fields: [
    'values', // float32 or float64, as the routine is
    'indices', // int32; none if the rows are dense
    'offsets',
    'columns',
    'one', // the constant feature
    'list', // int32 row numbers; none for the rows in order
    'count', // a sweep writes how many rows it kept
    'w', // float64: the weights, or the matrix of outer products
    'numbers', // float64: a score or a factor for each listed row
    'beta', // float64; this and the rest are for a sweep
    'records', // float64: for each row y, cost, stiffness and a spare
    'regression',
    'squaredLoss',
    'epsilon',
    'seed',
    'dropAbove',
    'skipBelow',
    'revisitAbove',
    'revisited', // int32: room to list rows
    'positives', // float32: the y that each of the joint classes takes for +1
    'visits', // written by the routine, as are the next two
    'gap',
    'meanSquare', // of the violations
    'interceptRate', // how far a step moves the intercept, for each unit of β
    'cells', // for `lasso`: its columns' values, one column after another
    'cellRows', // int32: each one's place in the list of rows
    'cellRowCount',
    'cursors', // int32: where each column's cells end; −1 for a column that is left out
    'classes', // for `rivals`
    'loss', // written by it
    'giverCount', // for `exchange`
    'free', // for `newton`, as are the rest: 1 if the intercept has no penalty
    'positive',
    'factor',
    'positiveFactor',
    'tolerance',
  ],
} as const;

/**
 * Each is a function of that name in `assembly/FILE.ts`, and in snake case in the native engine's `c/FILE.h`. FILE is
 * its name in kebab case, unless `file` gives another. After its record it gets what it `takes`: the number of a `chunk`
 * of the work, and its thread's `scratch` area.
 */
export const routines = {
  stage: { record: sweep, takes: ['chunk', 'scratch'], file: 'sweep' },
  wideNorms: { record: sweep, takes: ['scratch'], file: 'wide-tile' },
  packIntegers: { record: sweep, file: 'integer-tile' },
  sweep: { record: sweep, takes: ['chunk', 'scratch'] },
  sumStored: { record: reading, takes: ['chunk'], file: 'stored' },
  pickStored: { record: reading, takes: ['chunk'], file: 'stored' },
  descend: { record: descent },
  solvePairs: { record: pairs, takes: ['chunk', 'scratch'] },
  eliminate: { record: elimination, takes: ['chunk'] },
  linear: { record: linear, takes: ['chunk'] },
  lasso: { record: linear, takes: ['chunk'] },
  rivals: { record: linear, takes: ['chunk'] },
  exchange: { record: linear },
  newton: { record: linear },
} as const;

export const roundUp = (count: number, multiple: number): number => Math.ceil(count / multiple) * multiple;
