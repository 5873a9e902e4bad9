/** The text after a flag, as a value. Whether the value makes sense is the library's to say. */
import { InvalidArgumentError } from 'commander';
import { solverOptions, type SolverOptions } from '../options.js';

const DECIMAL = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const POWER = /^2\^([-+]?\d+)$/;

/** NaN for anything else. `Number` alone would take "" for 0 and "0x10" for 16. */
export const decimal = (text: string) => (DECIMAL.test(text.trim()) ? Number(text) : NaN);

export function number(text: string): number {
  const power = POWER.exec(text);
  const value = power ? 2 ** Number(power[1]) : decimal(text);
  if (Number.isFinite(value)) return value;
  throw new InvalidArgumentError('Write a number, such as 0.5, 1e-6 or 2^-5.');
}

export function count(text: string): number {
  const value = number(text);
  if (Number.isSafeInteger(value) && value >= 1) return value;
  throw new InvalidArgumentError(
    value >= 2 ** 53 ? 'Write a smaller one.' : 'Write a whole number, 1 or more.',
  );
}

export function share(text: string): number {
  const value = number(text);
  if (value > 0 && value < 1) return value;
  throw new InvalidArgumentError('Write a share between 0 and 1, such as 0.25.');
}

/** Items between commas, added to those of the same flag earlier. `\,` is a comma within an item. */
export function list(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(/(?<!\\),/).map((item) => item.replaceAll('\\,', ',').trim())];
}

/** `--cluster` is one letter from `--clusters`. */
export function server(text: string): string {
  if (Number.isNaN(decimal(text))) return text;
  throw new InvalidArgumentError(`Write redis://HOST:PORT. For DC-SVM's clusters, write --clusters ${text}.`);
}

/** A tab is hard to type. */
const character = (text: string) => (['tab', '\\t'].includes(text) ? '\t' : text);

function weights(text: string, earlier?: unknown): 'balanced' | Record<string, number> {
  if (text === 'balanced' && !earlier) return text;
  const pairs = list(text).map((item) => {
    // A class can have "=" in its name, as "<=50K" does.
    const at = item.lastIndexOf('=');
    if (at <= 0 || earlier === 'balanced')
      throw new InvalidArgumentError('Write either balanced, or CLASS=WEIGHT pairs such as yes=5,no=1.');
    return [item.slice(0, at).trim(), number(item.slice(at + 1).trim())];
  });
  return { ...(earlier as object), ...Object.fromEntries(pairs) };
}

/** By the way that an option's rule says its value is written. */
export const parsers = {
  number,
  count,
  counts: (text: string) => list(text).map(number),
  character,
  text: (text: string) => text,
  texts: list,
  weights,
};

const camelCase = (name: string) => name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());

/** The flag of an option, or the one that turns it off. */
export function flagName(option: string, on = true): string {
  if (option.length === 1) return `-${option}`;
  return `--${on ? '' : 'no-'}${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** A metric's name, or NAME=NUMBER pairs. */
export function goal(text: string): string | Record<string, number> {
  if (!text.includes('=')) return text;
  const pairs = list(text).map((item) => item.split(/\s*=\s*/));
  return Object.fromEntries(pairs.map(([name, ...value]) => [camelCase(name), number(value.join('='))]));
}

/** A solver's option in a grid or in a list of solvers. Commas are taken there, so a list is written `256/64`. */
function optionValue(name: string, item: string): unknown {
  const written = solverOptions[name as keyof SolverOptions]?.rule?.[2];
  if (written === 'counts') return item.split('/').map(number);
  if (name === 'name' || written === 'text' || Array.isArray(written)) return item;
  if (item === 'true' || item === 'false') return item === 'true';
  return /^[a-z]/i.test(item) ? item : number(item);
}

/** Solvers, each with any options of its own: `block,llsvm:landmarks=500`. */
export function entrants(text: string, earlier: readonly object[] = []): object[] {
  const toOption = (pair: string) => {
    const [, flag, value] = /^([\w-]+)=(.+)$/.exec(pair) ?? [];
    if (!flag)
      throw new InvalidArgumentError('Write SOLVER or SOLVER:NAME=VALUE, such as block,llsvm:landmarks=500.');
    return [camelCase(flag), optionValue(camelCase(flag), value)];
  };
  const items = list(text).map((item) => item.split(':'));
  return [
    ...earlier,
    ...items.map(([solver, ...pairs]) => ({ ...Object.fromEntries(pairs.map(toOption)), solver })),
  ];
}

/** One axis of a grid, `NAME=VALUES`, added to the earlier ones. */
export function gridAxis(text: string, earlier: Record<string, unknown[]> = {}): Record<string, unknown[]> {
  const [, flag, values] = /^([\w-]+)=([^=]+)$/.exec(text) ?? [];
  if (!flag)
    throw new InvalidArgumentError('Write NAME=VALUES, such as C=1,10,100, with one --grid for each name.');
  const name = camelCase(flag);
  if (Object.hasOwn(earlier, name))
    throw new InvalidArgumentError(`List all the values of ${flag} in one --grid.`);

  return { ...earlier, [name]: list(values).map((item) => optionValue(name, item)) };
}
