/** The flags that several commands share, with the values that they give. */
import type { FitRun } from '@svmlab/core';
import type { Option as Declared, OptionTable } from '@svmlab/core/specs';
import type { ReadOptions } from '@svmlab/data-io';
import { columnOptions, labelOptions, spellingOptions, tableOptions } from '@svmlab/data-io/specs';
import { Option, type Command } from 'commander';
import { decisionOptions } from '../decision-options.js';
import {
  checkpointOptions,
  choiceOptions,
  runOptions,
  solverOptions,
  trialOptions,
  wrapperOptions,
  type TrainOptions,
} from '../options.js';
import { forms, formsTaking, namesOf } from '../solver-table.js';
import type { CrossValidateOptions } from '../train.js';
import * as value from './values.js';

export function flag<T>(
  usage: string,
  description: string,
  parse?: readonly string[] | ((text: string, earlier: T) => T),
): Option {
  const option = new Option(usage, description);
  if (!parse) return option;
  return typeof parse === 'function' ? option.argParser(parse) : option.choices(parse);
}

/** The name of a flag's value, where its help opens with one. */
const PLACEHOLDER = /^<\w+>(?= )/;
const PLACEHOLDERS: Record<string, string> = { number: '<x>', count: '<n>' };

function helpOf({ help = '', default: usual }: Declared): string {
  const text = help.replace(PLACEHOLDER, '').trim();
  if (usual === undefined || usual === false || text.includes('(default')) return text;
  return usual === true ? `${text} (default)` : `${text} (default: ${usual})`;
}

/** The flags of declared options. None has a value of its own, so leaving one out keeps the library's default. */
export function flagsOf(table: OptionTable, describe = (name: string) => helpOf(table[name])): Option[] {
  return Object.entries(table).flatMap(([name, { rule, help, off, default: usual }]) => {
    const [, , written] = rule;
    if (!help || !written) return [];
    const on = value.flagName(name);
    if (written === 'boolean')
      return [
        flag(on, describe(name)),
        ...(off || usual ? [flag(value.flagName(name, false), off ?? 'do not')] : []),
      ];
    const choices = typeof written !== 'string';
    const shown =
      PLACEHOLDER.exec(help)?.[0] ?? (choices ? '<name>' : (PLACEHOLDERS[written] ?? `<${written}>`));
    return flag<never>(
      `${on} ${shown}`,
      describe(name),
      choices ? written : (value.parsers[written] as never),
    );
  });
}

/** An option that most solvers have is described once. Any other is described for each solver that has it. */
function bySolver(name: string): string {
  const takers = formsTaking(name);
  if (takers.length > forms.length / 2) return helpOf({ ...takers[0].options[name], default: undefined });
  const helps = takers.map(({ options }) => helpOf(options[name]));
  const withHelp = (help: string) => namesOf(takers.filter((_, k) => helps[k] === help));
  return Array.from(new Set(helps), (help) => `${withHelp(help).join(', ')}: ${help}`).join('; ');
}

/** The solvers' options that pose the problem, or those that say how to solve it. */
const posing = (wanted: boolean) =>
  Object.fromEntries(Object.entries(solverOptions).filter(([, { poses = false }]) => poses === wanted));

export function addFlags(command: Command, groups: Readonly<Record<string, readonly Option[]>>): Command {
  for (const [heading, options] of Object.entries(groups))
    for (const option of options) command.addOption(option.helpGroup(`${heading}:`));
  return command;
}

export type ReadFlags = Omit<ReadOptions, 'like' | 'signal' | 'keep' | 'target' | 'labels'> & {
  readonly labels?: string;
  readonly target?: string;
};

export const fileFlags = () => flagsOf({ rows: tableOptions.rows, ...spellingOptions });

export const labelFlags = () => flagsOf(labelOptions);

export type RunFlags = Pick<FitRun, 'engine' | 'threads' | 'seed' | 'timeLimit'>;

const shared = { ...tableOptions, ...runOptions, ...trialOptions };

/** The flags of some options that several commands take. */
export const sharedFlags = (...names: (keyof typeof shared)[]) =>
  names.flatMap((name) => flagsOf({ [name]: shared[name] as Declared }));

export const jsonFlag = () => flag('--json', 'print one JSON object');

/** What `train` and `tune` share. */
export interface FitFlags
  extends ReadFlags, Omit<CrossValidateOptions, 'start' | 'stopAt' | 'solver' | 'kernel' | 'groups'> {
  readonly solver?: Extract<TrainOptions['solver'], string>;
  readonly kernel?: Extract<TrainOptions['kernel'], string>;
  readonly output?: string;
  readonly json?: boolean;
  readonly cluster?: string;
  readonly report?: string;
  readonly test?: string;
  readonly testLabels?: string;
  readonly holdout?: number;
  readonly group?: string;
  readonly sample?: number;
  readonly weights?: string;
  readonly weightsFile?: string;
}

export const fitFlags = () => ({
  Output: [
    flag('-o, --output <model>', 'save the model to this file'),
    jsonFlag(),
    flag('--report <file.html>', 'write the scores and figures as one page that works offline'),
  ],
  Model: flagsOf({ ...choiceOptions, ...posing(true), ...wrapperOptions }),
  Decisions: [
    ...flagsOf(decisionOptions),
    flag('--choose-threshold <goal>', decisionOptions.chooseThreshold.help!, value.goal),
  ],
  Scoring: [
    flag('--test <file>', 'score the model on this file'),
    flag('--test-labels <file>', 'its answers, if they are in a file of their own'),
    flag('--holdout <share>', 'train without this share of the rows, and score on it', value.share).conflicts(
      'test',
    ),
    ...sharedFlags('folds'),
    flag('--group <column>', 'keep rows that share this value on one side of a fold or holdout').conflicts(
      'ordered',
    ),
    ...sharedFlags('ordered', 'metric', 'positive'),
  ],
  Data: [
    ...flagsOf(columnOptions),
    ...labelFlags(),
    flag('--sample <n>', 'a seeded, stratified sample of this many rows', value.count),
    flag('--weights <column>', 'how many times each row counts'),
    flag('--weights-file <file>', 'the same, as one number a line').conflicts('weights'),
    ...fileFlags(),
  ],
  Solver: flagsOf(posing(false), bySolver),
  Running: [
    ...sharedFlags('timeLimit', 'engine', 'threads', 'seed'),
    ...flagsOf(checkpointOptions),
    flag(
      '--cluster <url>',
      'run on the workers of this Redis server, such as redis://HOST:6379',
      value.server,
    ),
  ],
});
