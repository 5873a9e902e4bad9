/** The outputs of a model that gives a row any number of labels. Each has a column for each label. */
import type { Head } from '@svmlab/model';
import type { Graph } from './onnx-graph.js';
import { logistic } from './onnx-probabilities.js';

/** Gives the file's metadata. */
export function labelOutputs(
  g: Graph,
  { kind, labels, sigmoids }: Extract<Head, { labels: unknown }>,
  scores: string,
  rows: string,
) {
  const shape = [rows, labels.length];
  g.output({ name: 'prediction', type: 'bool', shape }, g.op('Greater', [scores, 0]));
  g.output({ name: 'scores', type: g.precision, shape }, scores);
  if (sigmoids) {
    const [slopes, offsets] = (['slope', 'offset'] as const).map((key) =>
      g.reals(
        [labels.length],
        sigmoids.map((each) => each[key]),
      ),
    );
    const odds = g.op('Add', [g.op('Mul', [scores, slopes]), offsets]);
    g.output({ name: 'probabilities', type: g.precision, shape }, logistic(g, odds));
  }
  return { task: kind, classes: JSON.stringify(labels), scores: JSON.stringify(labels.map(String)) };
}
