/** The parts of `svmlab explain` that are pictures: as lines for a terminal, and as a page. */
import { aligned, columnName, counted, whole } from '@svmlab/core/wording';
import type { Anomalies, PartialDependence } from '@svmlab/workflow';
import type { ModelExplanation } from '../assess.js';
import { writePage } from './report.js';
import { figure, percent, section } from './text.js';

const MOST = { classes: 6, bar: 20 };

const MEANINGS = {
  prediction: 'the mean prediction',
  probability: 'the mean probability',
  score: 'the mean score',
  share: 'the share that is predicted as a class',
};

const span = (values: readonly number[]) => Math.max(...values) - Math.min(...values);

export function dependenceLines({ measure, rows, columns }: PartialDependence, top: number): string[] {
  const shown = columns.slice(0, top);
  const write = (mean: number) =>
    ['probability', 'share'].includes(measure) ? percent(mean, 1) : figure(mean);
  // One scale for all the bars, so that a weak column looks weak.
  const all = shown.flatMap(({ curves }) => curves[0].means);
  const lowest = Math.min(...all);
  const widest = span(all);
  const bar = (mean: number) =>
    '#'.repeat(1 + Math.round(((MOST.bar - 1) * (mean - lowest)) / (widest || 1)));
  const tables = shown.flatMap(({ name, by, texts, shares, curves }) => {
    const liveliest = curves.toSorted((a, b) => span(b.means) - span(a.means)).slice(0, MOST.classes);
    const listed = curves.filter((curve) => liveliest.includes(curve));
    const [head, ...lines] = aligned([
      [by ? `${name}, by ${by}` : columnName(name), 'rows', ...listed.map(({ label }) => label ?? measure)],
      ...texts.map((text, k) => [text, percent(shares[k], 0), ...listed.map(({ means }) => write(means[k]))]),
    ]);
    return [
      ' ',
      head,
      ...lines.map((line, k) => (curves.length > 1 ? line : `${line}  ${bar(curves[0].means[k])}`)),
      listed.length < curves.length &&
        `and ${counted(curves.length - listed.length, 'class', 'classes')} that move less (--positive)`,
    ];
  });
  return section(
    'Dependence',
    `${MEANINGS[measure]} when each of ${counted(rows, 'row')} is given one value, and keeps its others`,
    ...tables,
    columns.length > top && `and ${counted(columns.length - top, 'weaker one')} (--top)`,
  ).map((line) => line.trimEnd());
}

export function anomalyLines({ scores, outliers, rows }: Anomalies): string[] {
  const keyName = rows.find(({ key }) => key)?.key?.name;
  const [head, ...lines] = aligned(
    [
      ['row', ...(keyName === undefined ? [] : [keyName]), 'score'],
      ...rows.map(({ row, key, score }) => [
        row,
        ...(keyName === undefined ? [] : [[...(key?.value ?? '')].slice(0, 24).join('')]),
        figure(score),
      ]),
    ],
    keyName === undefined ? 1 : 2,
  );
  return section(
    'Anomalies',
    `${whole(outliers)} of ${counted(scores.length, 'row')} score below 0; usual is what nine in ten of the accepted rows have`,
    `${head}  why`,
    ...rows.flatMap(({ reasons }, k) =>
      reasons.length === 0
        ? `${lines[k]}  no reason found`
        : reasons.map(
            ({ name, text }, r) =>
              `${r === 0 ? lines[k] : ' '.repeat(head.length)}  ${columnName(name)} ${text}`,
          ),
    ),
  );
}

/** `--report`: what was printed, with a figure for each part. */
export async function writeExplanation(
  path: string,
  title: string,
  lines: readonly string[],
  { weights, words, importance, prediction, dependence, anomalies }: ModelExplanation,
  top: number | undefined,
): Promise<void> {
  const viz = await import('@svmlab/viz');
  const upTo = (most: number) => ({ top: top && Math.min(top, most) });
  const figures = [
    words && viz.plotWords(words, upTo(25)),
    ...[weights, prediction].map((part) => !!part?.features.length && viz.plotImportance(part, upTo(100))),
    !!importance?.columns.length && viz.plotImportance(importance, upTo(100)),
    dependence && viz.plotDependence(dependence, upTo(12)),
    anomalies && viz.plotAnomalies(anomalies, upTo(25)),
  ];
  await writePage(
    path,
    title,
    lines,
    figures.filter((figure) => !!figure),
  );
}
