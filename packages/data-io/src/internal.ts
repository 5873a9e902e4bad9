/** For svmlab's other packages alone. Any release may change it. */
export { toCsv } from './to-csv.js';
export { writeFile } from './write.js';
