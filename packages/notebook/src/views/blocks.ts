/** What a view is made of, and its two forms. All text is escaped here, so no view can forget to. */
import { aligned, plain } from '@svmlab/core/wording';

interface TableBlock {
  readonly kind: 'table';
  readonly head?: readonly string[];
  readonly rows: readonly (readonly string[])[];
  /** How many columns, from the first, are set to the left. Default 1. */
  readonly left?: number;
  /** The row to set in bold. */
  readonly marked?: number;
}

export type Block = TableBlock | { readonly kind: 'title' | 'note' | 'warning'; readonly text: string };

export const title = (text: string): Block => ({ kind: 'title', text });
export const note = (text: string): Block => ({ kind: 'note', text });

const MOST_WARNINGS = 12;

export const warnings = (texts: readonly string[] = []): Block[] => [
  ...texts.slice(0, MOST_WARNINGS).map((text): Block => ({ kind: 'warning', text: `Warning: ${text}` })),
  ...(texts.length > MOST_WARNINGS ? [note(`Showing ${MOST_WARNINGS} of ${texts.length} warnings.`)] : []),
];

export const table = (
  head: readonly string[],
  rows: TableBlock['rows'],
  style?: Pick<TableBlock, 'left' | 'marked'>,
): Block => ({ kind: 'table', head, rows, ...style });

/** Names beside their values, leaving out those with none. */
export const facts = (values: Readonly<Record<string, string | false | null | undefined>>): Block => ({
  kind: 'table',
  rows: Object.entries(values).flatMap(([name, value]) => (value ? [[name, value]] : [])),
  left: 2,
});

/** Jupyter cannot save a notebook that holds half of a surrogate pair. */
const visible = (text: string, most: number) =>
  plain(text.length > most ? `${text.slice(0, most)}…` : text).replace(/\p{Cs}/gu, '\ufffd');

const cellText = (text: string) => visible(text, 200);
const lineText = (text: string) => visible(text, 1000);

/** Jupyter typesets whatever lies between two dollars, or after a backslash and a bracket, unless a tag divides it. */
export const escape = (text: string) =>
  text
    .replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`)
    .replace(/[$\\]/g, '<code style="all:unset">$&</code>');

function tableHtml({ head, rows, left = 1, marked }: TableBlock): string {
  const line = (cells: readonly string[], tag: string, style = '') => {
    // JupyterLab would cut a long cell short. Among numbers, one that wrapped would be squeezed to a word a line.
    const align = (j: number) =>
      `text-align:${j < left ? 'left' : 'right'};max-width:none${j < left ? '' : ';white-space:nowrap'}`;
    return `<tr${style}>${cells.map((cell, j) => `<${tag} style="${align(j)}">${escape(cellText(cell))}</${tag}>`).join('')}</tr>`;
  };
  const body = rows.map((cells, i) => line(cells, 'td', i === marked ? ' style="font-weight:bold"' : ''));
  return `<table style="margin:0 0 8px;table-layout:auto">${head ? `<thead>${line(head, 'th')}</thead>` : ''}<tbody>${body.join('')}</tbody></table>`;
}

function tableText({ head, rows, left = 1 }: TableBlock): string {
  const lines = (head ? [head, ...rows] : rows).map((cells) => cells.map(cellText));
  return aligned(lines, left).join('\n');
}

const styles = {
  title: 'font-weight:bold',
  note: 'opacity:0.8',
  warning: 'border-left:3px solid #e69f00;padding-left:6px',
};

export function toBundle(view: readonly Block[]): Record<string, string> {
  // The parts of a split carry the same warnings, which are shown once, at the end.
  const repeated = ({ text }: { text: string }, k: number) =>
    view.some((later, place) => place > k && later.kind === 'warning' && later.text === text);
  const blocks = view.filter((block, k) =>
    block.kind === 'table' ? block.rows.length > 0 : !repeated(block, k),
  );
  const html = blocks.map((block) =>
    block.kind === 'table'
      ? tableHtml(block)
      : `<div style="margin:4px 0;${styles[block.kind]}">${escape(lineText(block.text))}</div>`,
  );
  const text = blocks.map((block) =>
    block.kind === 'table' ? `${tableText(block)}\n` : lineText(block.text),
  );
  return { 'text/html': `<div>${html.join('')}</div>`, 'text/plain': text.join('\n').trimEnd() };
}
