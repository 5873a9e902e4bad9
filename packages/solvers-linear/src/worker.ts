/** The script of a page's worker. */
import { serveTasks } from '@svmlab/engine/worker';
import * as fitting from './contracts/fitting.js';
import * as library from './index.js';

serveTasks(library, fitting);
