/** A threshold, abstention and a coverage, as the model's rule applies them. */
import type { ClassHead, Rule } from '@svmlab/model/forms';
import { classScores, marked, most } from './onnx-classes.js';
import type { Graph } from './onnx-graph.js';
import { elementTypes } from './onnx-proto.js';

/** An edge is often a value that many rows have, such as a step of an isotonic curve. Rounding must not put them under it. */
const ROUNDING = { float64: 1e-13, float32: 1e-6 };
/** How near a confidence is to that of a blank row, when it counts as the same. */
const BLANK = { float64: 1e-9, float32: 1e-5 };

interface Answers {
  readonly scores: string;
  readonly probabilities?: string;
  /** Among the classes, [rows]. */
  readonly place: string;
}

/** A row that gets no answer has the place after the last class. `set` is [rows, k], and `confidence` [rows]. */
export function ruled(g: Graph, { threshold, abstain, coverage }: Rule, head: ClassHead, given: Answers) {
  const k = head.classes.length;
  const { values, best: highest } = classScores(g, head, given.scores);
  const merits = given.probabilities ?? values;
  const reaches = (value: string, edge: number, size = edge) =>
    g.op('Not', [g.op('Less', [value, edge - ROUNDING[g.precision] * Math.abs(size)])]);
  const one = (place: number) => g.integers([place], []);
  let best = highest;
  let confidence = g.sum(most(g, values), 1);
  if (threshold) {
    const c = head.classes.indexOf(threshold.positive);
    const merit = g.op('Gather', [merits, one(c)], { axis: 1 });
    const passes = reaches(merit, threshold.at);
    best = g.op('Cast', [c === 1 ? passes : g.op('Not', [passes])], { to: elementTypes.int64 });
    confidence = g.op('Abs', [g.op('Sub', [merit, threshold.at])]);
  }
  let place = threshold || abstain ? best : given.place;
  if (abstain) {
    const { below, blank } = abstain;
    let answered = reaches(confidence, below, Math.abs(below) + Math.abs(threshold?.at ?? 0));
    if (blank !== undefined) {
      const apart = g.op('Greater', [g.op('Abs', [g.op('Sub', [confidence, blank])]), BLANK[g.precision]]);
      answered = g.op('And', [answered, apart]);
    }
    place = g.op('Where', [answered, best, one(k)]);
  }
  const set = coverage && g.op('Or', [marked(g, best, k), reaches(merits, coverage.cut)]);
  return { place, confidence, set };
}
