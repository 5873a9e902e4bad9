/** Words and numbers as a figure shows them. */
import { sum } from '@svmlab/core/numerics';
import { whole } from '@svmlab/core/wording';

const entities: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  $: '&#36;',
  '%{': '&#37;{',
};

/** Control characters and broken surrogates cannot be in an SVG file at all. */
const printable = (text: string) =>
  text.replace(/\s/g, ' ').replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, '\ufffd');

/** Long names tend to differ at their ends, so the middle goes. */
export function shorten(text: string, most: number): string {
  const characters = [...text];
  if (characters.length <= most) return text;
  const tail = Math.floor(most / 3);
  return `${characters.slice(0, most - tail - 1).join('')}…${characters.slice(-tail).join('')}`;
}

/** A user's words in a form that plotly shows as they are: it would read tags as markup, $…$ as TeX and %{…} as a field. */
export function plainText(value: unknown, most = 80): string {
  return printable(shorten(String(value), most)).replace(/[&<>$]|%\{/g, (found) => entities[found]);
}

/** A name with nothing left out, unless it is beyond reading. `makeFigure` shortens those in a legend. */
export const wholeText = (value: unknown) => plainText(value, 1000);

/** Keeps the ends of a name, and the stretch where it parts from the one most like it. */
function shortenApart(name: string, others: readonly string[], most: number): string {
  const characters = [...name];
  const partings = others
    .map((other) => [...other])
    .map((other) => characters.findIndex((mark, k) => mark !== other[k]));
  const end = Math.floor(most / 4);
  const from = Math.max(end, Math.max(...partings) - Math.floor(end / 2));
  const to = from + most - 2 * end - 2;
  const part = (start: number, stop?: number) => characters.slice(start, stop).join('');
  const tail = to >= characters.length - end ? part(to) : `…${part(-end)}`;
  return `${part(0, end)}${from > end ? '…' : ''}${part(from, to)}${tail}`;
}

/** `plainText` for names that stand together. Those that differ are still different when they are short. */
export function shortTexts(values: readonly unknown[], most: number): string[] {
  const names = [...new Set(values.map(String))];
  const cut = names.map((name) => shorten(name, most));
  const apart = names.map((name, k) => {
    const alike = names.filter((_, other) => other !== k && cut[other] === cut[k]);
    return alike.length > 0 && cut[k] !== name ? shortenApart(name, alike, most) : cut[k];
  });
  const numbered = apart.map((text, k) =>
    apart.indexOf(text) === apart.lastIndexOf(text) ? text : `${text} (${k + 1})`,
  );
  return values.map((value) => wholeText(numbered[names.indexOf(String(value))]));
}

/** In ems, of a sans-serif face, erring on the wide side. */
export function characterWidth(character: string): number {
  if (character >= '\u2e80' || /[mwMW%@…]/.test(character)) return 0.95;
  return /[ .,:;'|!()ijlftI]/.test(character) ? 0.33 : /[A-Z]/.test(character) ? 0.72 : 0.58;
}

/** In pixels, at the size of a figure's small text. */
export const textWidth = (text: string) => 11 * sum([...text.slice(0, 1000)].map(characterWidth));

/** `shortTexts`, to a width in pixels: a Chinese character takes twice the room of a Latin one. */
export function fitted(names: readonly string[], pixels: number): string[] {
  const wide = names.filter((name) => textWidth(name) > pixels);
  const most = Math.min(...wide.map((name) => (pixels * [...name.slice(0, 1000)].length) / textWidth(name)));
  const short = shortTexts(wide, Math.max(6, Math.floor(most)));
  return names.map((name) => short[wide.indexOf(name)] ?? wholeText(name));
}

/** A class in a sentence. */
export const quoted = (label: unknown) =>
  typeof label === 'string' ? `“${shorten(label, 32)}”` : String(label);

/** What a reader sees of plotly's text. */
export function originalText(text: string): string {
  return Object.entries(entities).reduceRight(
    (words, [original, entity]) => words.replaceAll(entity, () => original),
    text.replace(/<br>/g, ' ').replace(/<[^>]*>/g, ''),
  );
}

export const rounded = (value: number, digits = 4) => Number(value.toPrecision(digits));

export const percent = (share: number) => `${rounded(100 * share, share > 0.999 ? 5 : 3)}%`;

export function numberText(value: number, digits = 3): string {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e7))
    return rounded(value, digits).toExponential().replace('+', '');
  return size >= 10 ** digits ? whole(Math.round(value)) : String(rounded(value, digits));
}

const superscript = (power: number) =>
  String(power).replace(/./g, (mark) => '⁰¹²³⁴⁵⁶⁷⁸⁹'[Number(mark)] ?? '⁻');

/** Numbers that stand side by side, all in one form, and with the digits that tell them apart. */
export function numberTexts(values: readonly number[]): string[] {
  const powers = values.map(Math.log2);
  if (powers.every(Number.isInteger) && powers.some((power) => power < -3 || power > 10))
    return powers.map((power) => `2${superscript(power)}`);
  const spelled = values.every((value) => value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) <= 1e6));
  for (let digits = 3; ; digits++) {
    const texts = values.map((value) =>
      spelled
        ? value.toLocaleString('en', {
            maximumSignificantDigits: digits,
            roundingPriority: 'morePrecision',
            maximumFractionDigits: 0,
          })
        : rounded(value, digits).toExponential().replace('+', ''),
    );
    if (digits === 8 || new Set(texts).size === texts.length) return texts;
  }
}

export const sampleNote = (shown: number, rows: number) =>
  shown < rows && `${whole(shown)} of ${whole(rows)} rows are drawn.`;

/** Drops the digits that no screen could show of values in this range, which halves the size of a saved figure. */
export function rounderFor([low, high]: readonly [number, number]): (value: number) => number {
  const digits = 4 - Math.floor(Math.log10(high - low));
  return (value) => (digits <= 100 ? Number(value.toFixed(Math.max(digits, 0))) : value);
}
