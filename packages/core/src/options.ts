import { showValue, SvmlabError } from './errors.js';

/** A test of one option's value, and what a message says it must be. */
export type Rule = readonly [accepts: (value: unknown) => boolean, expected: string];

const numberThat = (test: (value: number) => boolean, expected: string): Rule => [
  (value) => Number.isFinite(value) && test(value as number),
  expected,
];

const nonNegative = numberThat((value) => value >= 0, 'a number, 0 or more');

export const rules = {
  number: numberThat(() => true, 'a finite number'),
  positive: numberThat((value) => value > 0, 'a positive number'),
  nonNegative,
  fraction: numberThat((value) => value > 0 && value <= 1, 'above 0 and at most 1'),
  whole: (least: number, most = Number.MAX_SAFE_INTEGER): Rule =>
    numberThat(
      (value) => Number.isInteger(value) && value >= least && value <= most,
      most === Number.MAX_SAFE_INTEGER
        ? `a whole number, ${least} or more`
        : `a whole number from ${least} to ${most}`,
    ),
  boolean: [(value) => typeof value === 'boolean', 'true or false'] as Rule,
  text: [(value) => typeof value === 'string', 'text'] as Rule,
  function: [(value) => typeof value === 'function', 'a function'] as Rule,
  object: [(value) => typeof value === 'object' && value !== null, 'an object'] as Rule,
  having: (method: string, expected: string): Rule => [
    (value) => typeof (value as Record<string, unknown> | null)?.[method] === 'function',
    expected,
  ],
  oneOf: (...choices: readonly string[]): Rule => [
    (value) => choices.includes(value as string),
    `one of ${choices.join(', ')}`,
  ],
  classWeights: [
    (value) =>
      value === 'balanced' ||
      (Object.prototype.toString.call(value) === '[object Object]' &&
        Object.values(value as object).every(nonNegative[0])),
    '"balanced", or a plain object that gives a class a weight of 0 or more',
  ] as Rule,
};

/** Refuses unknown and senseless options. Gives back those that are not `undefined`, ready to spread over defaults. */
export function checkOptions<Options extends object>(
  owner: string,
  options: Options,
  schema: { readonly [Name in keyof Options]-?: Rule },
): Options {
  const refuse = (message: string) => new SvmlabError('invalid-option', `${owner}: ${message}`);
  if (!rules.object[0](options)) throw refuse(`the options are ${showValue(options)}. Pass an object.`);
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    if (!Object.hasOwn(schema, name)) {
      throw refuse(
        `there is no option ${showValue(name)}. The options are ${Object.keys(schema).join(', ')}.`,
      );
    }
    const [accepts, expected] = schema[name as keyof Options];
    if (!accepts(value)) throw refuse(`${name} is ${showValue(value)}. It must be ${expected}.`);
  }
  return Object.fromEntries(given) as Options;
}
