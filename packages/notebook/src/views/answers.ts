/** The view of a model's `answers`: ranked classes, sets and intervals. */
import type { RankedClass, RowAnswer } from '@svmlab/model';
import { table, type Block } from './blocks.js';
import { cellValue, figure, more, percent } from './format.js';

const MOST_ROWS = 50;
const MOST_RANKS = 5;

const predictionText = (prediction: unknown) =>
  typeof prediction === 'number'
    ? figure(prediction, 6)
    : prediction === null
      ? '(no answer)'
      : cellValue(prediction);

const rankText = ({ label, score, probability }: RankedClass) =>
  `${label} (${probability === undefined ? figure(score, 3) : percent(probability)})`;

/** Keys of the user's own, such as the text that was asked about, come first. */
export function answersView(answers: readonly RowAnswer<unknown>[]): Block[] {
  const lines = answers
    .slice(0, MOST_ROWS)
    .map(({ prediction, confidence, top = [], set, interval, ...own }) => {
      const cells: [string, unknown][] = [
        ...Object.entries(own).map(([name, cell]): [string, string] => [name, cellValue(cell)]),
        ['prediction', predictionText(prediction)],
        ['confidence', confidence === undefined ? undefined : figure(confidence, 3)],
        ...top.slice(0, MOST_RANKS).map((ranked, k): [string, string] => [`top ${k + 1}`, rankText(ranked)]),
        ['set', set?.join(', ')],
        ['interval', interval?.map((end) => figure(end, 6)).join(' to ')],
      ];
      return new Map(cells.filter(([, cell]) => cell !== undefined));
    });
  const names = [...new Set(lines.flatMap((line) => [...line.keys()]))];
  return [
    table(
      names,
      lines.map((line) => names.map((name) => String(line.get(name) ?? '–'))),
      { left: Infinity },
    ),
    ...more(answers.length, MOST_ROWS, 'row'),
    ...more(answers[0].top?.length ?? 0, MOST_RANKS, 'ranked class', 'ranked classes'),
  ];
}
