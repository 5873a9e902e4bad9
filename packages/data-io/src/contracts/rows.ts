/** `fromRows` for a caller that cannot wait. Importing this loads the whole reader of tables. */
export { readRows } from '../table/rows.js';
