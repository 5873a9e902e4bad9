/** The command line of every benchmark: a data folder, perhaps more words, and flags that each take a value. */
import { parseArgs } from 'node:util';
import { SvmlabError, type Rule } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';

export interface Command {
  readonly folder: string;
  readonly flags: Readonly<Record<string, string | undefined>>;
  /** The words after the folder. */
  readonly words: readonly string[];
  number(flag: string, rule: Rule): number | undefined;
  /** The names between the commas of a flag. */
  names(flag: string, known: readonly string[]): string[] | undefined;
}

/** The flags are those that open a line of `usage`. `takes` lists the words that may follow the folder. */
export async function runCommand(
  usage: string,
  main: (command: Command) => Promise<void>,
  takes: readonly string[] = [],
): Promise<void> {
  const refuse = (message: string) => new SvmlabError('invalid-option', `${message}\n\n${usage}`);
  function among<Names extends readonly string[] | undefined>(known: readonly string[], names: Names): Names {
    const unknown = names?.find((name) => !known.includes(name));
    if (unknown === undefined) return names;
    throw refuse(`There is no ${showValue(unknown)}. Choose from ${[...new Set(known)].join(', ')}.`);
  }
  const valued = Array.from(usage.matchAll(/^ +--([\w-]+)/gm), ([, flag]) => [flag, { type: 'string' }]);
  const options = { ...Object.fromEntries(valued), help: { type: 'boolean', short: 'h' } };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const flags = values as Command['flags'];
    if (flags.help) return console.log(usage);
    const [folder = process.env.SVMLAB_DATA, ...words] = positionals;
    if (!folder || (words.length > 0 && takes.length === 0))
      throw refuse('Give one data folder, or set SVMLAB_DATA.');
    await main({
      folder,
      flags,
      words: among(takes, words),
      names: (flag, known) => among(known, flags[flag]?.split(',')),
      number(flag, [accepts, expected]) {
        if (flags[flag] === undefined) return undefined;
        if (accepts(Number(flags[flag]))) return Number(flags[flag]);
        throw refuse(`--${flag} is ${showValue(flags[flag])}. It must be ${expected}.`);
      },
    });
  } catch (error) {
    // Our own errors, and Node's about arguments and files, have a code and say all that is needed.
    console.error(error instanceof Error && 'code' in error ? error.message : error);
    process.exitCode = 2;
  }
}
