/** Runs in workerd, and in Node for comparison. */
import { deserialize } from '@svmlab/model/predict';
import { plugins } from '../models/plugins.js';
import { sparse } from '../support/samples.js';

function attempt(work) {
  try {
    return work();
  } catch (error) {
    return { thrown: error.code ?? error.name };
  }
}

/** For each case, what every method of the predictor gives, as JSON. */
export function answersOf(bytes, cases) {
  const model = deserialize(bytes, { plugins });
  const methods = Object.keys(model).filter((name) => typeof model[name] === 'function');
  const answers = cases.map((given) => {
    const x = given.sparse ? sparse(given.rows) : given.rows;
    return Object.fromEntries(methods.map((name) => [name, attempt(() => model[name](x))]));
  });
  return JSON.stringify(answers, (_, value) => (ArrayBuffer.isView(value) ? [...value] : value));
}

export const powers = () => ({
  threads: typeof Worker,
  node: typeof process,
  javascript: attempt(() => new Function('return 1')()),
  webAssembly: attempt(() => new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0))),
});
