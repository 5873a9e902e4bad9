/** The programs in the docs, and the files that they may read. */
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRandom } from '@svmlab/core';
import { root } from '../../scripts/published.js';

/** The `js` blocks of a page that begin with an import, and so claim to be whole programs. */
export function examplesOf(page) {
  const text = readFileSync(join(root, page), 'utf8');
  return [...text.matchAll(/^```js\r?\n(import\b[^]*?)^```/gm)].map((match) => ({
    place: `${page}:${text.slice(0, match.index).split('\n').length}`,
    code: match[1],
  }));
}

/** Commands that need a server, a GPU or a browser, which have tests of their own, and benchmarks on public data. */
const NEEDS_MORE = /DATA\/|redis:|webgpu|svmlab lab\s*(#|$)/;

/** The lines of a page's `sh` blocks that run svmlab, as one script. */
export function commandsOf(page) {
  const blocks = [...readFileSync(join(root, page), 'utf8').matchAll(/^```sh\n([^]*?)^```/gm)];
  return blocks
    .flatMap(([, block]) => block.replaceAll('\\\n', '').split('\n'))
    .filter((line) => /^(npx )?svmlab /.test(line) && !NEEDS_MORE.test(line))
    .map((line) => line.replace(/^npx /, ''))
    .join('\n');
}

/** Two overlapping classes in five columns. */
function libsvmText(seed) {
  const random = createRandom(seed);
  const lines = Array.from({ length: 400 }, (_, row) => {
    const label = row % 2 === 0 ? 1 : -1;
    const cells = [1, 2, 3, 4, 5].map((j) => `${j}:${(random.normal() + label / j).toFixed(4)}`);
    return `${label} ${cells.join(' ')}\n`;
  });
  return lines.join('');
}

/** Three species, with numbers, a category and some missing cells. */
function tableText() {
  const random = createRandom(2);
  const lines = Array.from({ length: 150 }, (_, row) => {
    const kind = row % 3;
    const island = ['north', 'south'][random.normal() + kind > 1 ? 1 : 0];
    const length = (40 + 4 * kind + 2 * random.normal()).toFixed(1);
    const mass = row % 40 === 7 ? 'NA' : Math.round(4000 + 600 * (kind % 2) + 300 * random.normal());
    return `${['auk', 'gull', 'tern'][kind]},${island},${length},${mass}\n`;
  });
  return `species,island,length,mass\n${lines.join('')}`;
}

/** Rows with no tag, one or two. */
function taggedText() {
  const random = createRandom(4);
  const lines = Array.from({ length: 120 }, () => {
    const length = random.normal();
    const mass = random.normal();
    const tags = [length > 0.3 && 'long', mass > 0.5 && 'heavy'].filter(Boolean);
    return `${(44 + 3 * length).toFixed(1)},${Math.round(4000 + 400 * mass)},${tags.join('|')}\n`;
  });
  return `length,mass,tags\n${lines.join('')}`;
}

export function writeExampleData(folder) {
  writeFileSync(join(folder, 'tagged.csv'), taggedText());
  writeFileSync(join(folder, 'data.libsvm'), libsvmText(1));
  copyFileSync(join(root, 'notebooks/data/messages.csv'), join(folder, 'messages.csv'));
  writeFileSync(join(folder, 'table.csv'), tableText());
}

/** Also the files that commands name. */
export function writeCommandData(folder) {
  writeExampleData(folder);
  writeFileSync(join(folder, 'train.libsvm'), libsvmText(1));
  writeFileSync(join(folder, 'test.libsvm'), libsvmText(3));
  writeFileSync(join(folder, 'new.csv'), 'id,island,length,mass\na,north,41.5,4100\nb,south,47.2,\n');
  const cells = [{ cell_type: 'code', metadata: {}, source: 'console.log(1 + 1)' }];
  writeFileSync(
    join(folder, 'analysis.ipynb'),
    JSON.stringify({ nbformat: 4, nbformat_minor: 4, metadata: {}, cells }),
  );
}
