export { dcsvm, dcsvmEarly, type DcsvmEarlyOptions, type DcsvmOptions } from './learners.js';
