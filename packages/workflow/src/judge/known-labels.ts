/** Test labels that a model has never seen: a slip of spelling would otherwise pass for a useless model. */
import { toTargets, type AnyModel, type Dataset, type Label } from '@svmlab/core';
import { invalidData, named, showValue } from '@svmlab/core/checks';
import { areLabelSets, toMemberships } from '@svmlab/core/label-sets';
import { partsOf } from '@svmlab/model';
import { showList } from '../data.js';
import { isSvmModel } from '../inner-model.js';
import { classesOf } from './label-scores.js';
import { ONE_CLASS_LABELS } from './outputs.js';

/** How a label that is not the model's may be one of the model's all the same, with the remedy. */
function slip(label: Label, known: Label): string | undefined {
  const text = String(label);
  const own = String(known);
  if (
    text === own ||
    (typeof label !== typeof known && text !== '' && own !== '' && Number(label) === Number(known))
  )
    return `it is a ${typeof label} and the model's is a ${typeof known}. Convert the labels, or read the file with { like: model }`;
  if (text.trim() === own.trim()) return 'they differ in the spaces around them. Trim the labels';
  if (text.toLowerCase() === own.toLowerCase()) return 'they differ in letter case. Spell them alike';
  const suffix = text.startsWith(own) ? text.slice(own.length) : '';
  if (!/^[.,;:!]$/.test(suffix)) return undefined;
  const name = suffix === '.' ? 'a dot' : showValue(suffix);
  return `it ends in ${name}. Take that off with ${named('labelSuffix', suffix)} when the file is read`;
}

function refuseSlips(strange: readonly Label[], known: readonly Label[]): void {
  for (const label of strange) {
    for (const own of known) {
      const cause = slip(label, own);
      if (cause)
        throw invalidData(`The label ${showValue(label)} is not the model's ${showValue(own)}: ${cause}.`);
    }
  }
}

function labelSetWarnings({ classes }: AnyModel, y: ArrayLike<unknown>): string[] {
  const { labels, members } = toMemberships(y);
  const known = new Set(classes);
  const strange = labels.filter((label) => !known.has(label));
  if (strange.length === 0) return [];
  const rows = new Set(members.filter((_, c) => !known.has(labels[c])).flat()).size;
  const found = `${rows} of ${y.length} rows have a label that the model never saw: ${showList(strange)}.`;
  // Tags are typed freely, so one that is nearly another is a slip only if none is right.
  if (strange.length < labels.length)
    return [`${found} Each counts as missed. Check that the labels are spelled the same way.`];
  refuseSlips(strange, classes);
  throw invalidData(
    `${found} Its labels are ${showList(classes)}. Check that this is the same target, coded the same way.`,
  );
}

/** The classes to score over, and a warning if some are new. Throws if the labels cannot be meant for this model. */
export function checkLabels(
  model: AnyModel,
  { y, weights }: Omit<Dataset, 'x'>,
): { classes: readonly Label[]; warnings: string[] } {
  if (!y) throw invalidData('The data has no y. A model is judged against the right answer for each row.');
  if (model.task === 'multilabel') return { classes: [], warnings: labelSetWarnings(model, y) };
  if (areLabelSets(y))
    throw invalidData(
      'Each row has a list of labels, and this model gives one answer. Train it on lists too.',
    );
  if (model.task === 'regression') return (toTargets({ x: null, y }), { classes: [], warnings: [] });
  const known = model.task === 'one-class' ? ONE_CLASS_LABELS : model.classes;
  const strange = classesOf(y).filter((label) => !known.includes(label));
  if (strange.length === 0) return { classes: known, warnings: [] };
  refuseSlips(strange, known);
  const isStrange = new Set(strange);
  let count = 0;
  let total = 0;
  for (let i = 0; i < y.length; i++) {
    if (weights?.[i] === 0) continue;
    total++;
    if (isStrange.has(y[i])) count++;
  }
  const found = `${count} of ${total} rows have a label that the model never saw: ${showList(strange)}. Its classes are ${showList(known)}.`;
  // A model that abstains is rightly tried on rows of no class.
  const abstains = isSvmModel(model) && partsOf(model).rule?.abstain;
  if ((count === total && !abstains) || typeof strange[0] !== typeof known[0])
    throw invalidData(`${found} Check that this is the same target, coded the same way.`);
  const outcome = abstains
    ? 'Those rows are taken as out of scope. In the other scores they count as errors, answered or not.'
    : 'Those rows count as errors. Check that the labels are coded the same way.';
  return { classes: classesOf(known, strange), warnings: count > 0 ? [`${found} ${outcome}`] : [] };
}
