/** `tune` on LIBSVM files: what it costs, how near it comes to the best cell, and a whole grid. */
import { evaluate, libsvmGrid, train } from 'svmlab';
import { locate } from '../data-files.js';
import { count, percent, table } from '../present.js';
import { readSet, type Experiment, type Lab } from '../study.js';
import { runPeer, runTune } from './runners.js';

const SETS = ['ijcnn1', 'a9a', 'cod-rna'];
/** Each cell of the grid is fitted to all the rows, so only those this many steps from the winner are. */
const REACH = 1;

function filesOf({ folder }: Lab, name: string): [train: string, test: string] {
  const at = (part: 'train' | 'test') => locate({ name }, part, { data: folder, mnist: folder });
  return [at('train'), at('test')];
}

const tuned = (lab: Lab, name: string) =>
  lab.piece(`tune ${name}`, async () => runTune(...filesOf(lab, name)));

export const cost: Experiment = async (lab) => {
  const rows = [];
  for (const name of SETS) {
    const ours = await tuned(lab, name);
    const { C, gamma } = ours.parameters;
    const [train, test] = filesOf(lab, name);
    const peer = await lab.piece(`onedal ${name}`, async () =>
      runPeer(lab, { peer: 'onedal', train, test, C, gamma }),
    );
    const times = [ours.seconds, ours.fitSeconds, peer.seconds, ours.seconds / peer.seconds];
    rows.push([
      name,
      `${C}, ${gamma}`,
      ...times.map((each) => count(each)),
      percent(ours.score),
      percent(peer.score),
    ]);
  }
  const head = [
    'Set',
    'C, γ',
    'tune s',
    'of which its fit',
    'One oneDAL fit s',
    'Ratio',
    'tune %',
    'oneDAL %',
  ];
  return {
    text: `Default \`tune\` with its final fit, over one oneDAL fit at the winner.\n\n${table(head, rows)}`,
  };
};

/** The best test accuracy among the cells around one, and around each cell that beats it. */
async function bestCell(lab: Lab, name: string, from: { C: number; gamma: number }) {
  const steps = Array.from({ length: 2 * REACH + 1 }, (_, k) => 4 ** (k - REACH));
  const scoreAt = (C: number, gamma: number) =>
    lab.piece(`cell ${name} ${C} ${gamma}`, async () => {
      const { train: rows, test } = await readSet(lab, name);
      return (await evaluate(await train(rows, { C, gamma }), test)).accuracy!;
    });
  const tried = new Set<string>();
  for (let best = { ...from, score: 0 }; ;) {
    const centre = best;
    for (const C of steps.map((step) => step * centre.C).filter((each) => libsvmGrid.C.includes(each))) {
      for (const gamma of steps
        .map((step) => step * centre.gamma)
        .filter((each) => libsvmGrid.gamma.includes(each))) {
        const score = await scoreAt(C, gamma);
        tried.add(`${C} ${gamma}`);
        if (score > best.score) best = { C, gamma, score };
      }
    }
    if (best.C === centre.C && best.gamma === centre.gamma) return { ...best, cells: tried.size };
  }
}

export const accuracy: Experiment = async (lab) => {
  const rows = [];
  for (const name of SETS) {
    const ours = await tuned(lab, name);
    const { C = 1, gamma = 1 } = ours.parameters;
    const best = await bestCell(lab, name, { C, gamma });
    rows.push([
      name,
      percent(ours.score),
      `${best.C}, ${best.gamma}`,
      percent(best.score),
      percent(best.score - ours.score),
      best.cells,
    ]);
  }
  const head = ['Set', 'tune %', 'Best C, γ', 'Its %', 'Points behind', 'Cells fitted'];
  const about =
    "The best cell of LIBSVM's grid is chosen on the test rows, by climbing from the winner until no neighbour is better.";
  return { text: `${about}\n\n${table(head, rows)}` };
};

export const grid: Experiment = async (lab) => {
  const [train, test] = filesOf(lab, 'svmguide1');
  const axes = Object.entries(libsvmGrid).flatMap(([name, values]) => ['--grid', `${name}=${values.join()}`]);
  const ours = (method: string) =>
    lab.piece(`grid ${method}`, async () => runTune(train, test, [...axes, '--method', method]));
  const peer = await lab.piece('grid peer', async () =>
    runPeer(lab, { peer: 'grid', train, test, ...libsvmGrid }),
  );
  const results = [
    ['GridSearchCV', peer],
    ['tune, every cell on every fold', await ours('grid')],
    ['tune, dropping hopeless cells', await ours('adaptive')],
    ['tune, with no grid', await tuned(lab, 'svmguide1')],
  ] as const;
  const rows = results.map(([name, { seconds, score }]) => [
    name,
    count(seconds),
    count(peer.seconds / seconds),
    percent(score),
  ]);
  return {
    text: `110 cells and 5 folds on svmguide1, with the final fit.\n\n${table(['Search', 'Seconds', 'Speed-up', 'Test %'], rows)}`,
  };
};
