import { readdirSync, readFileSync } from 'node:fs';
import { sparse } from '../support/samples.js';

/** Every pinned file, of every format. */
export const pinned = readdirSync(import.meta.dirname, { recursive: true })
  .filter((name) => name.endsWith('.svm'))
  .sort()
  .map((name) => {
    const path = `${import.meta.dirname}/${name}`;
    const cases = JSON.parse(readFileSync(path.replace(/svm$/, 'json'), 'utf8'));
    return { name, path, bytes: readFileSync(path), format: Number(/\d+/.exec(name)[0]), cases };
  });

export const inputOf = (given) => (given.sparse ? sparse(given.rows) : given.rows);
