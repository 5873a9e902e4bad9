import { runStudy } from '../study.js';
import { accuracy, cost, grid } from './sets.js';
import { housing, tables } from './tables.js';

await runStudy({
  name: 'tuning',
  experiments: { cost, accuracy, grid, tables, housing },
  figurePrefix: 'tuning-',
});
