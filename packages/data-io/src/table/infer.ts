/** Decides what one column holds. */
import type { Column, Reading } from '@svmlab/core';
import { named, showValue } from '@svmlab/core/checks';
import { MOST_NUMBERED_CLASSES } from '@svmlab/core/tallies';
import { counted } from '@svmlab/core/wording';
import { fitsEither, readAmount, readDate, unitOf } from '@svmlab/model/spelling';
import { toCategories, type Categories } from './categories.js';
import { someEntries, type Entries } from './entries.js';
import { readQuantity, whyBad, type Convention, type Fault, type Quantity, type Scale } from './quantity.js';
import { findUnit, isAmount, servesAsName } from './units.js';

const LONGEST_SHOWN = 200;

/** So few different cells, each often repeated, may be names that happen to hold numbers. */
const FEW_LEVELS = 8;

interface ColumnRequest {
  readonly name: string;
  readonly entries: Entries;
  /** Set when the user, the file or the training data has decided. */
  readonly type?: Column['type'];
  readonly trained?: Reading;
  /** Unreadable cells become missing, and are not an error. */
  readonly lenient: boolean;
  readonly isTarget: boolean;
  readonly isMissingQuantity: (text: string) => boolean;
  readonly conventions: { readonly numeric?: Convention; readonly date?: Convention };
  readonly place: (i: number) => string;
  readonly fault: Fault;
  readonly warn: (message: string) => void;
}

/** An option on one column. */
export const asOption = (option: 'numeric' | 'categorical' | 'text' | 'drop', name: string) =>
  name.length > LONGEST_SHOWN ? `\`${option}: [NAME]\`` : named(option, [name]);

/** Words are the common case, and need not all be tried as numbers and then as dates. */
function mayHold(type: Quantity['type'], entries: Entries, unit?: string): boolean {
  const fits = (text: string) =>
    type === 'date'
      ? fitsEither(readDate(text))
      : isAmount(text) || fitsEither(readAmount(text, unit)) || isInfinite(text);
  return someEntries(entries).some(({ cell }) =>
    typeof cell === 'string' ? fits(cell) : type === 'numeric' && typeof cell === 'number',
  );
}

const isInfinite = (text: string) => /^[-+]?inf(inity)?$/i.test(text);

/** A column that is not used can be at fault for nothing, and settles nothing for the others. */
export function typeUnused(entries: Entries, isMissing: (text: string) => boolean): Quantity | Categories {
  const isWords = someEntries(entries).some(
    ({ cell }) => typeof cell === 'string' && !isAmount(cell) && !isMissing(cell),
  );
  const numbers = isWords
    ? undefined
    : readQuantity('numeric', entries, { isMissing, unit: findUnit(entries) });
  if (numbers?.bad !== 0) return toCategories(entries, { mayOnlyCount: true });
  return { ...numbers, proven: undefined, ambiguous: undefined };
}

function badCell({ name, type, isTarget, trained, fault }: ColumnRequest, quantity: Quantity): Error {
  const cell = String(quantity.entries.cellOfRow(quantity.firstBad));
  const { unit } = quantity;
  // Such a cell holds a true amount, which would be lost as a missing value.
  const inOtherUnit =
    quantity.type === 'numeric' && isAmount(cell, unit) && !fitsEither(readAmount(cell, unit));
  const excuse =
    quantity.type === 'numeric'
      ? `count such cells as missing with ${asOption('numeric', name)}`
      : `name it with ${named('missing')}`;
  const remedies = [
    ...(inOtherUnit ? ['Write them all in one unit'] : ['Fix the cell', excuse]),
    ...(type ? [] : [`read the column as categories with ${asOption('categorical', name)}`]),
    ...(type || isTarget ? [] : [`drop it with ${asOption('drop', name)}`]),
  ];
  return fault(quantity.firstBad, `${whyBad(quantity, trained)}. ${remedies.join(', or ')}.`);
}

function accept(request: ColumnRequest, quantity: Quantity): Quantity {
  const { name, lenient, trained, place, warn } = request;
  const { bad, firstBad } = quantity;
  if (bad === 0) return quantity;
  if (!lenient) throw badCell(request, quantity);
  const first = `${place(firstBad)}, ${whyBad(quantity, trained)}`;
  warn(`Column ${showValue(name)}: ${counted(bad, 'cell')} taken as missing (${first}).`);
  return quantity;
}

/** The training data's unit holds. Where it had none, a currency sign changes no scale and may be added. */
function scaleOf({ entries, trained }: ColumnRequest): Scale {
  if (trained?.unit) return trained;
  const unit = findUnit(entries);
  if (trained) return unit && unit !== '%' && unitOf(unit) ? { unit } : {};
  // Among percentages, a true number could be on either scale.
  return { unit, largest: unit === '%' ? 0 : undefined };
}

export function inferColumn(request: ColumnRequest): Quantity | Categories {
  const { name, entries, type, isTarget, isMissingQuantity: isMissing, conventions, place, warn } = request;
  const { unit, largest } = type === 'date' ? ({} as Scale) : scaleOf(request);
  const takesBooleans = !!request.trained;
  const read = (as: Quantity['type']) =>
    readQuantity(as, entries, {
      given: conventions[as],
      isMissing,
      ...(as === 'numeric' && { unit, largest, takesBooleans }),
    });
  if (type) return accept(request, read(type as Quantity['type']));

  const asText = () => toCategories(entries, { mayOnlyCount: !isTarget });
  let best = mayHold('numeric', entries, unit) ? read('numeric') : undefined;
  if ((!best || best.bad > best.good) && mayHold('date', entries)) {
    const dates = read('date');
    if (dates.good > (best?.good ?? -1)) best = dates;
  }
  if (!best) return asText();
  const { good, bad, badEntries } = best;
  // Cells in another convention or unit, and infinities, are meant as quantities however many there are.
  const onlySlips = badEntries.every((e) => {
    const text = String(entries.cell(e));
    return (best.type === 'date' ? fitsEither(readDate(text)) : isAmount(text, unit)) || isInfinite(text);
  });
  const fewBad = bad <= Math.max(good > 1 ? 1 : 0, 0.1 * (good + bad));
  // Labels such as "2 stars" come back as typed, and "1 year" beside "6 months" or "never" is a category.
  const mayBeNames = isTarget || (bad > 0 && (!onlySlips || servesAsName(best.unit)));
  const worded = mayBeNames && best.unit && !unitOf(best.unit) ? asText() : undefined;
  const repeats =
    worded && worded.distinct <= Math.min(isTarget ? MOST_NUMBERED_CLASSES : FEW_LEVELS, (good + bad) / 3);
  if (!repeats && (good > 0 ? fewBad || onlySlips : bad > 0 && onlySlips)) return accept(request, best);

  if (good > 0 && bad > 0 && 3 * good >= bad) {
    const remedy =
      best.type === 'numeric' && !onlySlips ? `use ${asOption('numeric', name)}` : 'mend the cells';
    warn(
      `Column ${showValue(name)} is read as categories: ${place(best.firstBad)}, ${whyBad(best)}. If it is a quantity, ${remedy}.`,
    );
  }
  return worded ?? asText();
}
