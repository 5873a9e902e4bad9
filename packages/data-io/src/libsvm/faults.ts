/** Says what is wrong with a word that the parser stopped at. None of this is on the fast path. */
import { SvmlabError } from '@svmlab/core';
import { limits, named, showValue } from '@svmlab/core/checks';
import { whole } from '@svmlab/core/wording';
import { badFile } from '../errors.js';

function hiddenCharacter(word: string): string | undefined {
  if (word.includes('\uFEFF'))
    return 'there is a stray byte-order mark (U+FEFF), as when files are joined. Remove it.';
  if (/[\0\uFFFD]/.test(word)) return 'this is not UTF-8 text. Save the file as UTF-8.';
  const odd = /[\p{C}\p{Z}\u2212]/u.exec(word)?.[0].codePointAt(0);
  if (odd === undefined) return undefined;
  const code = odd.toString(16).toUpperCase().padStart(4, '0');
  return `${showValue(word)} holds the character U+${code}. Use plain spaces and minus signs.`;
}

function numberFault(text: string): string {
  if (/^[+-]?(nan|inf|infinity)$/i.test(text))
    return 'is not finite. Write a number; a feature that is left out counts as 0.';
  if (/^[+-]?[\d.]*,\d/.test(text)) return 'has a comma. Write decimals with a dot, and no thousands marks.';
  if (Math.abs(Number(text)) === Infinity) return 'is too large for a float64. Rescale it.';
  return 'is not a number. Write one like -1.5 or 2e-3.';
}

export function labelFault(place: string, word: string): SvmlabError {
  let problem = `the label ${showValue(word)} ${numberFault(word)}`;
  if (word.includes(':'))
    problem = `there is no label before ${showValue(word)}. Begin each line with one; or if a row may have none or several, train on the whole file with ${named('labelSeparator', ',')}.`;
  if (/^[+-]?\d+,[-+,\d]+$/.test(word)) {
    problem =
      `the label ${showValue(word)} is several labels, or has a decimal comma. Write decimals with a dot, or train on ` +
      `the whole file with ${named('labelSeparator', ',')}.`;
  }
  return badFile(place, hiddenCharacter(word) ?? problem);
}

/** `previous` is the index before this word on its line, or −1. */
export function pairFault(place: string, word: string, previous: number): SvmlabError {
  const fault = (problem: string) => badFile(place, hiddenCharacter(word) ?? problem);
  const [, name, value] = /^([^:]*):(.*)$/s.exec(word) ?? [];
  if (name === undefined)
    return fault(`${showValue(word)} is not a pair. Write index:value, with no spaces.`);
  if (name === 'qid') return fault(`${showValue(word)} must be a whole number, straight after the label.`);
  if (!/^\d+$/.test(name)) return fault(`the index in ${showValue(word)} must be a whole number, 0 or more.`);
  const index = Number(name);
  if (index >= limits.columns) {
    return new SvmlabError(
      'too-large',
      `${place}: the index in ${showValue(word)} is past the limit of ${whole(limits.columns - 1)}. Renumber or hash the features.`,
    );
  }
  if (index === previous) return fault(`index ${index} is there twice. Give each feature one value.`);
  if (index < previous) return fault(`index ${index} comes after ${previous}. Sort each line by index.`);
  if (value === '') return fault(`index ${index} has no value. Write index:value, with no spaces.`);
  return fault(`the value ${showValue(value)} of index ${index} ${numberFault(value)}`);
}
