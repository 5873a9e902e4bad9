/**
 * `node test/models/generate.js` pins each model below that has no file yet in the folder of today's format.
 * It never changes a file that is there. Beside NAME.svm, NAME.json has rows and what the model made of them.
 */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { toMatrix, toSparse } from '@svmlab/core';
import { deserialize, serialize } from '@svmlab/model';
import { plugins } from './plugins.js';
import { recipes } from './recipes.js';

function answers(model, given) {
  const x = given.sparse ? toSparse(toMatrix(given.rows)) : given.rows;
  const found = { ...given, labels: model.predict(x), scores: [...model.decision(x).values] };
  try {
    return { ...found, probabilities: [...model.probabilities(x).values] };
  } catch (error) {
    if (error.code === 'unavailable') return found;
    throw error;
  }
}

for (const [name, recipe] of Object.entries(recipes)) {
  const { model, cases } = await recipe();
  const bytes = Buffer.from(serialize(model));
  const folder = new URL(`format-${bytes.readUInt32LE(8)}/`, import.meta.url);
  if (existsSync(new URL(`${name}.svm`, folder))) continue;
  const loaded = deserialize(bytes, { plugins });
  const lines = cases.map((given) => JSON.stringify(answers(loaded, given)));
  mkdirSync(folder, { recursive: true });
  writeFileSync(new URL(`${name}.json`, folder), `[\n${lines.join(',\n')}\n]\n`, { flag: 'wx' });
  writeFileSync(new URL(`${name}.svm`, folder), bytes, { flag: 'wx' });
  console.log(`Pinned ${name}, ${bytes.length} bytes`);
}
