/** The one parser of cells, for the readers of files, and the way that dates are written. */
export {
  expectedOf,
  foldUnit,
  foldWord,
  isMissing,
  normalised,
  readAmount,
  speller,
  takesNumber,
  unquoted,
} from '../columns/reading.js';
export {
  dateText,
  DAY_MS,
  fitsEither,
  readDate,
  readNumber,
  unitOf,
  type Readings,
} from '../columns/spelling.js';
export { reading as readingSchema } from '../schemas.js';
