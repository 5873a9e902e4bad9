import { CONFIG, toBundle } from './bundle.js';
import type { Figure, Trace } from './plotly-figure.js';
import { INK } from './style.js';
import { originalText, plainText, shorten, shortTexts } from './text.js';

export type { Figure, Trace };

/** What every plot takes. */
export interface PlotOptions {
  readonly title?: string;
}

interface Parts {
  readonly title: string;
  /** Sentences for under the title. Those that are `false` or empty are left out. */
  readonly notes?: readonly (string | false | undefined)[];
  readonly data: Trace[];
  readonly layout: Record<string, unknown>;
  readonly width?: number;
  /** Of all that is under the title and the notes. */
  readonly height?: number;
}

/** The methods by which svmlab's kernel and Deno's ask a value to show itself. */
const SHOWN_BY = [Symbol.for('svmlab.bundle'), Symbol.for('Jupyter.display')];

const LONGEST_NAME = 40;
const NOTE_CHARACTER_WIDTH = 6;
const LINE_HEIGHT = 17;
const LONGEST_NOTE = 240;

function wrap(text: string, most: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ').filter(Boolean)) {
    if (lines.length > 0 && lines.at(-1)!.length + word.length < most) lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** A legend has the traces' names shortened, and hovering gives them whole. */
function withShortNames(traces: readonly Trace[]): Trace[] {
  const names = shortTexts(
    traces.map(({ name = '' }) => originalText(String(name))),
    LONGEST_NAME,
  );
  return traces.map((trace, k) => {
    const { name, hoverinfo, hovertemplate = '(%{x}, %{y})' } = trace;
    if (!name || !names[k].includes('…')) return trace;
    const hover = String(hovertemplate).replace('%{fullData.name}', () => String(name));
    const whole = hover.includes('<extra>') ? hover : `${hover}<extra>${name}</extra>`;
    return { ...trace, name: names[k], ...(hoverinfo !== 'skip' && { hovertemplate: whole }) };
  });
}

export function makeFigure({ title, notes = [], data, layout, width = 700, height = 400 }: Parts): Figure {
  const sentences = notes.flatMap((note) => (note ? shorten(note, LONGEST_NOTE) : []));
  const lines = wrap(sentences.join(' '), (width - 30) / NOTE_CHARACTER_WIDTH);
  const margin = { l: 70, r: 24, t: 0, b: 56, ...(layout.margin as object) };
  const top = 46 + LINE_HEIGHT * lines.length;
  // Plotly spaces a title's lines by its font, so the font is the notes' and the heading is enlarged.
  const heading = `<span style="font-size:17px;color:${INK}">${plainText(title, Math.floor(width / 8.5))}</span>`;
  const text = [heading, ...lines.map((line) => plainText(line, 200))].join('<br>');
  const figure = {
    data: withShortNames(data),
    layout: {
      title: {
        text,
        font: { size: 12.5, color: '#555555' },
        x: 16 / width,
        xanchor: 'left',
        y: 1 - 26 / (top + height),
        yanchor: 'bottom',
      },
      font: { family: 'Helvetica, Arial, sans-serif', size: 12, color: INK },
      width,
      height: top + height,
      hovermode: 'closest',
      hoverlabel: { namelength: -1 },
      ...layout,
      margin: { ...margin, t: top + margin.t },
    },
    config: { ...CONFIG },
  };
  for (const key of SHOWN_BY) Object.defineProperty(figure, key, { value: () => toBundle(figure) });
  return figure;
}
