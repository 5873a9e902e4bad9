/** Figures as SVG files and pages. Plotly is loaded when it is first needed. */
import { checkOptions, rules, SvmlabError } from '@svmlab/core';
import { showValue } from '@svmlab/core/checks';
import { asJson, isFigure } from './bundle.js';
import { insist } from './checks.js';
import type { Figure } from './figure.js';

export interface PageOptions {
  /** The page's heading. */
  readonly title?: string;
  /** Plain text for above the figures, with its lines and spaces kept. */
  readonly text?: string;
}

const pageRules = { title: rules.text, text: rules.text };

async function toFigure(owner: string, given: Figure | Promise<Figure>): Promise<Figure> {
  const figure = await given;
  insist(
    owner,
    figure,
    (Array.isArray(figure?.data) && figure.layout) || isFigure(figure),
    'a figure, as a plot function gives it',
  );
  return asJson(figure);
}

/** The figure as the text of an SVG file. It needs Node, and takes a second or two to load plotly the first time. */
export async function toSvg(figure: Figure | Promise<Figure>): Promise<string> {
  const checked = await toFigure('toSvg', figure);
  return (await import('#platform')).render(checked);
}

/** One page that needs no other file and no network. The figures are interactive, or pictures where scripts are off. */
export async function toHtml(
  figures: Figure | Promise<Figure> | readonly (Figure | Promise<Figure>)[],
  options: PageOptions = {},
): Promise<string> {
  const checked = await Promise.all([figures].flat().map((figure) => toFigure('toHtml', figure)));
  const given = checkOptions('toHtml', options, pageRules);
  return (await import('#platform')).toPage(checked, given);
}

/** Writes a figure to a file that ends in `.svg`, or any number to one that ends in `.html`. It is replaced atomically. */
export async function saveFigure(
  figures: Figure | Promise<Figure> | readonly (Figure | Promise<Figure>)[],
  file: string | URL,
  options: PageOptions = {},
): Promise<void> {
  const all = await Promise.all([figures].flat().map((figure) => toFigure('saveFigure', figure)));
  const page = checkOptions('saveFigure', options, pageRules);
  const refuse = (message: string) => new SvmlabError('invalid-option', `saveFigure: ${message}`);
  const ending = /\.(svg|html?)$/i.exec(String(file))?.[1].toLowerCase();
  if (!ending) throw refuse(`the file is ${showValue(file)}. Give a name that ends in .svg or .html.`);
  if (ending === 'svg' && (all.length !== 1 || Object.keys(page).length > 0))
    throw refuse('an SVG file holds one figure and no other text. Give a name that ends in .html.');
  const text = await (ending === 'svg' ? toSvg(all[0]) : toHtml(all, page));
  await (await import('#platform')).writeText(file, text);
}
