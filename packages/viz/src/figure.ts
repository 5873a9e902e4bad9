/** A plotly figure, as plain JSON. In a page, `Plotly.newPlot(element, figure)` draws it. */
export interface Figure {
  data: Record<string, unknown>[];
  layout: Record<string, unknown>;
}

/** Okabe and Ito's colours, which stay apart under every common colour blindness. */
const colours = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#d55e00', '#56b4e9', '#f0e442', '#000000'];
const symbols = ['circle', 'triangle-up', 'square', 'diamond', 'cross', 'triangle-down', 'x'];

/** The two counts have no common factor, so this many series each get a marker of their own. */
export const MOST_SERIES = colours.length * symbols.length;

export function seriesStyle(index: number): { color: string; symbol: string } {
  return { color: colours[index % colours.length], symbol: symbols[index % symbols.length] };
}

const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', $: '&#36;' };

/**
 * A user's words in a form that plotly shows as they are: it would read tags as markup and $…$ as TeX.
 * Control characters and broken surrogates cannot be in an SVG file at all.
 */
export function plainText(value: unknown): string {
  return String(value)
    .replace(/[&<>$]/g, (character) => entities[character])
    .replace(/\s/g, ' ')
    .replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, '\ufffd');
}

/** The words that `plainText` was given. */
export function originalText(text: string): string {
  return Object.entries(entities).reduceRight(
    (words, [character, entity]) => words.replaceAll(entity, () => character),
    text,
  );
}

export function axis(title: string, range: readonly [number, number]): Record<string, unknown> {
  return {
    title: { text: plainText(title) },
    range,
    showgrid: false,
    zeroline: false,
    showline: true,
    mirror: true,
    ticks: 'outside',
    linecolor: '#444444',
  };
}
