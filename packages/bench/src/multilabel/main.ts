/** Several labels a row, beside scikit-learn's one against the rest. */
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { count, table } from '../present.js';
import { runStudy, type Experiment } from '../study.js';
import { runPython, runSvmlab } from '../tuning/runners.js';

const script = fileURLToPath(new URL('../../src/multilabel/peer.py', import.meta.url));

interface Result {
  readonly microF1: number;
  readonly macroF1: number;
  readonly fitSeconds: number;
}

/** With a `C`, the peer is `LinearSVC`, and svmlab also fits that loss at that C. */
const experiment =
  (name: string, targets: string, peer: { labels: number; C?: number }): Experiment =>
  async (lab) => {
    const [train, test] = ['train', 'test'].map((part) =>
      join(lab.folder, 'multilabel', `${name}.${part}.arff.gz`),
    );
    const ours =
      (...flags: string[]) =>
      () =>
        runSvmlab<Result>(['train', train, '--targets', targets, '--test', test, ...flags]);
    const runners = {
      'svmlab, by default': ours(),
      ...(peer.C && { [`svmlab, linear at C ${peer.C}`]: ours('--kernel', 'linear', '-C', String(peer.C)) }),
      [`scikit-learn, ${peer.C ? `LinearSVC at C ${peer.C}` : 'SVC'}`]: () =>
        runPython<Result>(lab, script, { train, test, ...peer }),
    };
    const rows = [];
    for (const [runner, measure] of Object.entries(runners)) {
      const { microF1, macroF1, fitSeconds } = await lab.piece(`${name}: ${runner}`, async () => measure());
      rows.push([runner, microF1.toFixed(3), macroF1.toFixed(3), count(fitSeconds)]);
    }
    const note =
      "From loaded data to a model, on every core. svmlab's time includes encoding, and the folds that choose its thresholds.";
    return { text: `${note}\n\n${table(['Runner', 'Micro F1', 'Macro F1', 'Fit s'], rows)}` };
  };

await runStudy({
  name: 'multilabel',
  experiments: {
    yeast: experiment('yeast', 'Class1..Class14', { labels: 14 }),
    bibtex: experiment('bibtex', 'TAG_2005..TAG_wiki', { labels: 159, C: 0.1 }),
  },
  figurePrefix: 'multilabel-',
});
