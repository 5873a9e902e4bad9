import { checkOptions, rules, type Label } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { some } from '@svmlab/core/wording';
import { filled, insist, invalid } from '../checks.js';
import { makeFigure, type Figure, type PlotOptions } from '../figure.js';
import { panelGrid } from '../panels.js';
import { axis, colours } from '../style.js';
import { fitted, originalText, rounded, textWidth, wholeText } from '../text.js';

type Words = readonly { readonly word: string; readonly weight: number }[];

interface WordList {
  readonly column: string;
  readonly label?: Label;
  readonly against?: Label;
  readonly highest: Words;
  readonly lowest: Words;
}

/** What `explain` gives for a model of text, or its `words`. */
export type WordsPlotInput = readonly WordList[] | { readonly words?: readonly WordList[] };

export interface WordsPlotOptions extends PlotOptions {
  /** The classes to draw, up to 12. Default: the first 12. */
  readonly classes?: readonly Label[];
  /** How many words to draw for each, up to 25. Default 10. */
  readonly top?: number;
}

const OWNER = 'plotWords';
const MOST_PANELS = 12;
/** In pixels. */
const LINE = 16;
const LONGEST_WORD = 110;

/** A panel for each side that has a name. What lowers one class against all the rest speaks for no class. */
function sidesOf({ column, label, against, highest, lowest }: WordList, isPair: boolean) {
  if (label === undefined)
    return [
      { column, name: 'raise the prediction', words: highest },
      { column, name: 'lower the prediction', words: lowest },
    ];
  const side = (own: Label, other: Label | undefined, words: Words) => ({
    column,
    label: own,
    name: isPair ? `${own} against ${other}` : String(own),
    words,
  });
  return [side(label, against, highest), ...(against === undefined ? [] : [side(against, label, lowest)])];
}

/** The words that speak most for each class of a linear model. */
export function plotWords(explained: WordsPlotInput, options: WordsPlotOptions = {}): Figure {
  const given = checkOptions(OWNER, options, {
    title: rules.text,
    classes: [
      (list) => filled(list) && (list as Label[]).length <= MOST_PANELS,
      `a list of 1 to ${MOST_PANELS} classes`,
    ],
    top: rules.whole(1, 25),
  });
  const lists: readonly WordList[] = Object(explained).words ?? explained;
  insist(
    OWNER,
    explained,
    filled(lists) && lists[0].highest,
    'the result of explain, for a linear model of text',
  );
  const columns = new Set(lists.map(({ column }) => column));
  const arePairs = lists.length > columns.size && lists[0].against !== undefined;
  const all: { column: string; label?: Label; name: string; words: Words }[] = lists.flatMap((list) =>
    sidesOf(list, arePairs),
  );
  const chosen =
    given.classes?.flatMap((wanted) => {
      const found = all.filter(({ label }) => String(label) === String(wanted));
      if (found.length > 0) return found;
      const known = [...new Set(all.flatMap(({ label }) => (label === undefined ? [] : showValue(label))))];
      throw invalid(
        OWNER,
        `there is no class ${showValue(wanted)}. The classes are ${some(known, 6) || 'none'}.`,
      );
    }) ?? all;
  const shown = chosen
    .slice(0, MOST_PANELS)
    .map((side) => ({ ...side, words: side.words.slice(0, given.top ?? 10) }));
  const everyWord = shown.flatMap(({ words }) => words);
  const lines = Math.max(1, ...shown.map(({ words }) => words.length));
  const left = 16 + Math.min(LONGEST_WORD, Math.max(0, ...everyWord.map(({ word }) => textWidth(word))));
  const { panels, inner, width, height, margin } = panelGrid(shown.length, LINE * lines, {
    left,
    above: 24,
    below: () => 30,
  });
  const largest = Math.max(...everyWord.map(({ weight }) => Math.abs(weight)), 1e-9);
  const names = fitted(
    shown.map(({ column, name }) => (columns.size > 1 ? `${name}, in ${column}` : name)),
    0.9 * (inner + left) - 12,
  );
  const axes = shown.flatMap(({ words }, k) => [
    [
      `xaxis${panels[k].id}`,
      axis('', { range: [0, 1.05 * largest], nticks: 4, tickangle: 0, exponentformat: 'SI', ...panels[k].x }),
    ],
    [
      `yaxis${panels[k].id}`,
      axis('', {
        range: [lines - 0.4, -0.6],
        tickvals: [...words.keys()],
        ticktext: fitted(
          words.map(({ word }) => word),
          LONGEST_WORD,
        ),
        tickfont: { size: 11 },
        ticklen: 3,
        showgrid: false,
        ...panels[k].y,
      }),
    ],
  ]);
  return makeFigure({
    title: given.title ?? 'The strongest words',
    notes: [
      'A bar is how far the word, as the whole of a text, moves the score.',
      shown.length < chosen.length && `The first ${shown.length} of ${chosen.length} are drawn.`,
    ],
    data: shown.map(({ words, name }, k) => ({
      type: 'bar',
      orientation: 'h',
      ...panels[k].on,
      x: words.map(({ weight }) => rounded(Math.abs(weight))),
      y: [...words.keys()],
      marker: { color: colours[0] },
      customdata: words.map(({ word }) => wholeText(word)),
      hovertemplate: `%{customdata}: %{x}<extra>${wholeText(name)}</extra>`,
    })),
    width,
    height,
    layout: {
      ...Object.fromEntries(axes),
      margin,
      showlegend: false,
      annotations: names.map((name, k) => {
        // A long name reaches over the words.
        const wide = textWidth(originalText(name)) > 0.9 * inner;
        return { ...panels[k].heading(name), ...(wide && { x: 1, xanchor: 'right' }) };
      }),
    },
  });
}
