/** A command line as LIBSVM and LIBLINEAR read one: the flags come first, and only a flag's first letter counts. */
import { rules, SvmlabError, type Rule } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { withoutPasswords } from '../terminal.js';
import { decimal } from '../values.js';

export interface Syntax {
  readonly command: string;
  /** How many values each letter takes. */
  readonly flags: Readonly<Record<string, 0 | 1 | 2>>;
  /** The names of the files, with brackets round one that may be left out. */
  readonly files: readonly string[];
}

export type Arguments = ReturnType<typeof readArguments>;

/** No multiplier of scaled rows that a margin parts comes near this, and float64 still resolves their objective. */
const HARD_MARGIN = 1e8;

export const zeroOrOne = rules.whole(0, 1);

export function readArguments(args: readonly string[], { command, flags, files: names }: Syntax) {
  const refuse = (problem: string) => new SvmlabError('invalid-option', `${command}: ${problem}`);
  // Before it is quoted, which may cut it short.
  const shown = (word: string) => showValue(withoutPasswords(word));
  const given: { word: string; values: readonly string[] }[] = [];
  let at = 0;
  while (args[at]?.startsWith('-')) {
    const word = args[at++];
    if (!Object.hasOwn(flags, word[1] ?? ''))
      throw refuse(`there is no option ${shown(word)}. See svmlab ${command} --help.`);
    const values = args.slice(at, (at += flags[word[1]]));
    if (at > args.length) throw refuse(`${word} lacks its value. See svmlab ${command} --help.`);
    given.push({ word, values });
  }
  const files = args.slice(at);
  const usage = `Usage: svmlab ${command} [options] ${names.join(' ')}`;
  const late = files.find((file) => /^-[a-z]/i.test(file));
  if (late) throw refuse(`${shown(late)} comes after a file, and the options come first. ${usage}`);
  if (files.length > names.length) throw refuse(`${shown(files[names.length])} is a file too many. ${usage}`);
  if (files.length < names.length && !names[files.length].startsWith('['))
    throw refuse(`there is no ${names[files.length]}. ${usage}`);

  function toNumber(what: string, text: string, [accepts, expected]: Rule): number {
    const value = decimal(text);
    if (accepts(value)) return value;
    throw refuse(`${what} is ${showValue(text)}. It must be ${expected}.`);
  }
  const last = (letter: string) => given.findLast(({ word }) => word[1] === letter);
  return {
    files,
    refuse,
    has: (letter: string) => !!last(letter),
    text: (letter: string) => last(letter)?.values[0],
    /** The flag's last value. The peers read one that is no number as 0; here it is refused. */
    number(letter: string, fallback: number, rule: Rule = rules.number, place = 0) {
      const found = last(letter);
      return found ? toNumber(`-${letter}`, found.values[place], rule) : fallback;
    },
    /** `-c`, which may be `inf`. */
    cost() {
      const text = last('c')?.values[0] ?? '1';
      return /^\+?inf(inity)?$/i.test(text) ? HARD_MARGIN : toNumber('-c', text, rules.positive);
    },
    /** From the flags `-wLABEL x`. Those for one label multiply. */
    classWeights() {
      const weights = new Map<number, number>();
      for (const { word, values } of given.filter(({ word }) => word[1] === 'w')) {
        const label = toNumber(`the label in ${word}`, word.slice(2), [
          Number.isInteger,
          'a whole number, as in -w1 or -w-1',
        ]);
        weights.set(label, (weights.get(label) ?? 1) * toNumber(word, values[0], rules.positive));
      }
      return weights;
    },
  };
}

export const countsFromZero = (path: string) =>
  new SvmlabError(
    'invalid-file',
    `${path} uses index 0, for which a LIBLINEAR model has no place. Number the features from 1, or use svmlab train.`,
  );
