/** Figures as one HTML file. */
import { gzipSync } from 'node:zlib';
import { describe } from '../bundle.js';
import type { Figure } from '../figure.js';
import type { PageOptions } from '../output.js';
import { plotlySource, render } from './headless-plotly.js';

const escape = (text: string) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Inside a script element, nothing but a `<` can end it or begin a comment. */
const scriptJson = (value: unknown) => JSON.stringify(value).replaceAll('<', '\\u003c');

/** The browser itself sees to it that nothing is fetched or sent. */
const POLICY =
  "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; form-action 'none'";

const STYLE = `
body { margin: 24px; font-family: Helvetica, Arial, sans-serif; color: #222; background: #fff }
h1 { font-size: 24px; font-weight: normal; overflow-wrap: anywhere }
pre { padding: 16px; background: #f6f6f6; line-height: 1.4; overflow-x: auto }
pre > span { display: block; white-space: pre-wrap; overflow-wrap: anywhere; padding-left: var(--hang); text-indent: calc(-1 * var(--hang)) }
pre > .columns { white-space: pre }
@media (max-width: 600px) { body { margin: 8px } pre { padding: 8px; font-size: 11px } pre > span { --hang: 2ch !important } }
main { display: flex; flex-wrap: wrap; gap: 24px; align-items: flex-start }
figure { margin: 0; max-width: 100%; overflow: hidden; break-inside: avoid }
figure > img { display: block; max-width: 100% }
figure > div { width: max-content; transform-origin: 0 0 }`;

/** Unpacks plotly, and puts a live figure in the place of each picture, scaled down if the page is narrower. */
const SCRIPT = `
const bytes = Uint8Array.from(atob(document.getElementById('plotly').textContent), (c) => c.charCodeAt(0));
const script = document.createElement('script');
script.textContent = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).text();
document.head.append(script);
for (const figure of document.querySelectorAll('figure')) {
  const plot = document.createElement('div');
  figure.querySelector('img').replaceWith(plot);
  const drawn = JSON.parse(figure.querySelector('script').textContent);
  drawn.layout = { width: 700, height: 450, ...drawn.layout };
  const { width, height } = drawn.layout;
  await Plotly.newPlot(plot, drawn);
  new ResizeObserver(() => {
    const scale = Math.min(1, figure.clientWidth / width);
    plot.style.transform = scale < 1 ? 'scale(' + scale + ')' : '';
    plot.style.marginBottom = (scale - 1) * height + 'px';
  }).observe(figure.parentElement);
}`;

/** A sentence wraps under its own start. A table's line does not, since its columns would be lost. */
function lineHtml(line: string): string {
  const inColumns = /\S {2,}\S.* {2,}\S/.test(line);
  const hang = Math.min(16, /^(\S.*? {2,}| *)/.exec(line)![0].length);
  return `<span ${inColumns ? 'class="columns"' : `style="--hang:${hang}ch"`}>${escape(line)}\n</span>`;
}

let packedPlotly: string | undefined;

export async function toPage(figures: readonly Figure[], { title, text }: PageOptions): Promise<string> {
  const parts = [];
  for (const figure of figures) {
    const picture = Buffer.from(await render(figure)).toString('base64');
    const json = scriptJson(figure);
    parts.push(
      `<figure><img alt="${escape(describe(figure))}" src="data:image/svg+xml;base64,${picture}">` +
        `<script type="application/json">${json}</script></figure>`,
    );
  }
  packedPlotly ??= gzipSync(plotlySource).toString('base64');
  return [
    '<!doctype html>',
    '<html lang="en">',
    '<meta charset="utf-8">',
    '<meta name="viewport" content="width=device-width">',
    `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`,
    `<title>${escape(title ?? (figures.length === 1 ? describe(figures[0]) : 'Figures'))}</title>`,
    `<style>${STYLE}</style>`,
    ...(title === undefined ? [] : [`<h1>${escape(title)}</h1>`]),
    ...(text === undefined ? [] : [`<pre>${text.split('\n').map(lineHtml).join('')}</pre>`]),
    '<main>',
    ...parts,
    '</main>',
    '<!-- plotly.js, gzipped. Copyright Plotly, Inc., under the MIT licence. -->',
    `<script id="plotly" type="application/gzip">${packedPlotly}</script>`,
    `<script type="module">${SCRIPT}</script>`,
    '</html>\n',
  ].join('\n');
}
