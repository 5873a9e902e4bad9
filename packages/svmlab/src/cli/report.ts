/** `--report FILE.html`: what `train` or `tune` found, as one page with figures. */
import { resolve } from 'node:path';
import { showValue } from '@svmlab/core/internal';
import { writeFile } from '@svmlab/data-io/internal';
import type { toHtml } from '@svmlab/viz';
import { badOption } from '../options.js';
import { choiceLines, type Choices } from './fit-report.js';
import type { FitFlags } from './flags.js';
import { checkWritable } from './check-writable.js';
import type { Findings, ReportFlags } from './report-figures.js';
import { plain, print, warningsSoFar } from './terminal.js';
import { section } from './text.js';

type OutputFlags = Pick<FitFlags, 'report' | 'output' | 'json'>;
type Inputs = readonly (string | undefined)[];
type Figures = Parameters<typeof toHtml>[0];

interface Report {
  /** Prints lines, unless the output is JSON, and keeps them for the page. */
  say(lines: readonly string[]): void;
  /** Does nothing without `--report`. */
  write(choices: Choices, findings: Omit<Findings, 'flags'>): Promise<void>;
}

/** Refuses `-o` and `--report` if they cannot be written, or are among the `inputs`. */
export function checkOutputs({ report, output }: OutputFlags, inputs: Inputs): void {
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
export function openReport(flags: ReportFlags & OutputFlags, inputs: Inputs): Report {
  const { report: path, json } = flags;
  checkOutputs(flags, inputs);
  const said: string[] = [];
  return {
    say(lines) {
      said.push(...lines);
      if (!json) print(lines);
    },
    async write(choices, findings) {
      if (path === undefined) return;
      const { reportFigures } = await import('./report-figures.js');
      const { figures, notes } = await reportFigures({ ...findings, flags });
      const lines = [
        ...choiceLines(choices),
        ...said,
        ...section('Warnings', ...warningsSoFar()),
        ...section('Figures', ...notes),
      ];
      const title = `svmlab ${findings.tuning ? 'tune' : 'train'}: ${choices.source.name}`;
      await writePage(path, title, lines, figures);
      if (!json) print(section('Report', path));
    },
  };
}
