/** Reads one file in a process of its own, and prints what that took. */
import { read } from '@svmlab/data-io';
import type { Table } from '@svmlab/core';

const before = process.memoryUsage.rss();
const began = performance.now();
const data = await read(process.argv[2], { target: 'y' });
const seconds = (performance.now() - began) / 1000;
const peak = 1024 * process.resourceUsage().maxRSS - before;
const { rows, columns } = data.x as Table;
// A category is a feature for each level, and any other column one at least.
const features = columns.reduce((sum, column) => sum + ('levels' in column ? column.levels.length : 1), 0);
console.log(JSON.stringify({ seconds, peak, matrix: 8 * rows * features }));
