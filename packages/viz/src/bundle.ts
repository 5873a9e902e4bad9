/** A figure as a notebook cell's output. */
import { extent } from '@svmlab/core/tallies';
import type { Figure, Trace } from './plotly-figure.js';
import { originalText } from './text.js';

/** Left to itself, plotly offers a button that uploads the figure's data. */
export const CONFIG = { displaylogo: false, showSendToCloud: false };

const LEAST_PACKED = 32;

const FIGURE_KEYS = ['data', 'layout', 'config', 'frames'];
const SERIES_KEYS = ['x', 'y', 'z', 'r', 'a', 'values', 'labels', 'lat', 'locations', 'dimensions'];
const TRACES_WITH_NO_SERIES = ['indicator', 'sankey', 'table'];

/** Traces that need WebGL, a canvas or a map from the network, and so a browser. */
const NEEDS_BROWSER =
  /gl$|3d$|map(box)?$|geo$|^(surface|cone|streamtube|volume|isosurface|splom|parcoords|choropleth|image)$/;
const needsBrowser = ({ type = 'scatter' }: Trace) =>
  !/^(heat|tree)map$/.test(String(type)) && NEEDS_BROWSER.test(String(type));

const isSeries = (value: unknown) =>
  Array.isArray(value) || ArrayBuffer.isView(value) || !!Object(value).bdata;

const isTrace = (trace: Trace) =>
  SERIES_KEYS.some((key) => isSeries(trace?.[key])) || TRACES_WITH_NO_SERIES.includes(trace?.type as string);

/** Whether a value is a plotly figure, whoever made it. Its layout may be absent. */
export function isFigure(value: unknown): value is Figure {
  const { data } = Object(value) as Figure;
  return (
    Array.isArray(data) &&
    data.some(isTrace) &&
    Object.keys(value as object).every((key) => FIGURE_KEYS.includes(key))
  );
}

/** With a layout, and with plain lists for typed arrays, which JSON would write as objects. */
export function asJson(figure: Figure): Figure {
  const listed = (_: string, value: unknown) =>
    ArrayBuffer.isView(value)
      ? Array.from(value as Float64Array, Number)
      : typeof value === 'bigint'
        ? Number(value)
        : value;
  const { layout = {}, config, ...rest } = JSON.parse(JSON.stringify(figure, listed)) as Figure;
  return { ...rest, layout, config: { ...CONFIG, ...config } };
}

/** A notebook file gives each number of a list an indented line. Plotly's base64 form takes a quarter of that. */
function pack(list: unknown): unknown {
  if (!Array.isArray(list)) return list;
  if (list.some((row) => row?.length !== list[0]?.length)) return list;
  const cells = list.flat();
  if (cells.length < LEAST_PACKED || !cells.every((cell) => cell === null || typeof cell === 'number'))
    return list;
  const values = Float64Array.from(cells, (cell) => cell ?? NaN);
  const [low, high] = extent(values);
  const fits = (value: number) =>
    !(Math.abs(Math.fround(value) - value) > 1e-6 * Math.min(high - low, Math.abs(value)));
  const packed = values.every(fits) ? Float32Array.from(values) : values;
  return {
    dtype: `f${packed.BYTES_PER_ELEMENT}`,
    bdata: Buffer.from(packed.buffer).toString('base64'),
    ...(Array.isArray(list[0]) && { shape: `${list.length},${list[0].length}` }),
  };
}

const packTrace = (trace: Trace): Trace =>
  Object.fromEntries(
    Object.entries(trace).map(([key, value]) => [key, /^[xyz]$/.test(key) ? pack(value) : value]),
  );

/** The title and the notes under it. */
export function describe(figure: Figure): string {
  const { title } = figure.layout as { title?: string | { text?: string } };
  const text = typeof title === 'string' ? title : title?.text;
  return originalText(String(text ?? 'untitled').replace('</span><br>', '. '));
}

/** Each viewer picks the richest of three forms that it can draw. */
export async function toBundle(given: Figure): Promise<Record<string, unknown>> {
  const figure = asJson(given);
  const live = { 'application/vnd.plotly.v1+json': { ...figure, data: figure.data.map(packTrace) } };
  const text = `Figure: ${describe(figure)}`;
  const withNoPicture = (why: string) => ({
    ...live,
    'text/plain': `${text}. It has no still picture. ${why}`,
  });
  if (figure.data.some(needsBrowser)) return withNoPicture('Use a viewer that has plotly.');
  const { render } = await import('#platform');
  return render(figure).then(
    (picture) => ({ ...live, 'image/svg+xml': picture, 'text/plain': text }),
    (error: Error) => withNoPicture(error.message),
  );
}
