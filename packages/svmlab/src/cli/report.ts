/** `--report FILE.html`: what `train` or `tune` found, as one page with figures. */
import { resolve } from 'node:path';
import { showValue } from '@svmlab/core/checks';
import { plain } from '@svmlab/core/wording';
import { writeFile } from '@svmlab/data-io/writing';
import type { toHtml } from '@svmlab/viz';
import { badOption } from '../options.js';
import { choiceLines, type Choices } from './fit-report.js';
import type { FitFlags } from './flags.js';
import { checkWritable } from './check-writable.js';
import type { Findings } from './report-figures.js';
import { print, printSoon, reworded, warningsSoFar } from './terminal.js';
import { section } from './text.js';
import { verdictLines } from './verdict-lines.js';

type OutputFlags = Pick<FitFlags, 'report' | 'output' | 'json' | 'labels' | 'testLabels'>;
type Inputs = readonly (string | undefined)[];
type Figures = Parameters<typeof toHtml>[0];

interface Report {
  /** Says what was chosen. A long fit shows it at once. */
  begin(choices: Choices): void;
  /** Keeps lines for `close` and for the page. */
  say(lines: readonly string[]): void;
  /** Prints all that was said, unless the output is JSON. If the model is of no use, that comes first. */
  close(): void;
  /** Does nothing without `--report`. */
  write(choices: Choices, findings: Omit<Findings, 'flags'>): Promise<void>;
}

/** Refuses `-o` and `--report` if they cannot be written, or are among the `inputs`. */
export function checkOutputs({ report, output, labels, testLabels }: OutputFlags, files: Inputs): void {
  const inputs = [...files, labels, testLabels];
  checkWritable(output, inputs, '-o');
  if (report === undefined) return;
  if (!/\.html?$/i.test(report))
    throw badOption(`--report is ${showValue(report)}. Give a name that ends in .html.`);
  if (output !== undefined && resolve(output) === resolve(report))
    throw badOption('--report and -o name the same file. Give each its own.');
  checkWritable(report, inputs, '--report');
}

export async function writePage(
  path: string,
  title: string,
  lines: readonly string[],
  figures: Figures,
): Promise<void> {
  const { toHtml } = await import('@svmlab/viz');
  await writeFile(path, await toHtml(figures, { title: plain(title), text: lines.map(plain).join('\n') }));
}

/** Call it before the fit, since it checks the outputs. */
export function openReport(command: 'train' | 'tune', file: string, flags: FitFlags, inputs: Inputs): Report {
  const { report: path, json } = flags;
  checkOutputs(flags, [file, ...inputs]);
  const verdict = () => verdictLines(warningsSoFar(), command, file, flags);
  const said: string[] = [];
  return {
    begin(choices) {
      if (!json) printSoon(choiceLines(choices));
    },
    say: (lines) => void said.push(...lines),
    close() {
      if (!json) print(said, verdict());
    },
    async write(choices, findings) {
      if (path === undefined) return;
      const { reportFigures } = await import('./report-figures.js');
      const { figures, notes } = await reportFigures({ ...findings, flags });
      const lines = [
        ...verdict(),
        ...choiceLines(choices),
        ...said,
        ...section('Warnings', ...warningsSoFar().map(reworded)),
        ...section('Figures', ...notes),
      ];
      const title = `svmlab ${command}: ${choices.source.name}`;
      await writePage(path, title, lines, figures);
      if (!json) print(section('Report', path));
    },
  };
}
