/** From file to model file in a process of its own: node once.js TRAIN TEST TARGET VERB. Prints JSON. */
import { deserialize } from '@svmlab/model/predict';
import { evaluate, read, serialize, train, tune } from 'svmlab';

const [trainPath, testPath, target, verb] = process.argv.slice(2);

const began = performance.now();
const data = await read(trainPath, { target });
// Accuracy is what is compared, and among unbalanced classes the search would go by F1.
const model = verb === 'tune' ? (await tune(data, { metric: 'accuracy' })).model! : await train(data);
const bytes = serialize(model);
const seconds = (performance.now() - began) / 1000;

const [{ name }] = data.source.layout.columns!;
const test = await read(testPath, { like: model, keep: [name] });
const predictor = deserialize(bytes);
const times = test.kept![name].slice(0, 100).map((text) => {
  const start = performance.now();
  predictor.predict([{ [name]: text }]);
  return (performance.now() - start) / 1000;
});
const { accuracy } = await evaluate(model, test);
const latency = times.sort((a, b) => a - b)[50];
console.log(JSON.stringify({ accuracy, seconds, bytes: bytes.length, latency }));
