/** The script of a page's worker. */
import { serveTasks } from '@svmlab/engine/worker';
import * as library from './index.js';
import * as internal from './internal.js';

serveTasks(library, internal);
