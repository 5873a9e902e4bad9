/** Any data by its columns, for whatever lists or draws it. */
export { binsOf, countIn } from '../looking/bins.js';
export { isMissing, toColumns, type AnyRows, type Columns } from '../looking/columns.js';
