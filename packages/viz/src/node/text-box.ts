/** jsdom lays nothing out, so the box of a text is estimated: plotly needs it to place legends, ticks and titles. */
import { characterWidth } from '../text.js';

/** The arguments of one step of an element's transform. */
function stepOf(element: Element, name: string): number[] {
  const found = new RegExp(`${name}\\(([^)]*)`).exec(element.getAttribute('transform') ?? '');
  return (found?.[1] ?? '0').split(/[ ,]+/).map(Number);
}

function cornersOf(text: SVGTextElement): number[][] {
  if (!text.textContent) return [];
  const size = parseFloat(text.style.fontSize || '12');
  const spans = [...text.querySelectorAll('tspan.line')];
  const lines = (spans.length > 0 ? spans : [text]).map(({ textContent }) => [...(textContent ?? '')]);
  const width =
    size * Math.max(...lines.map((line) => line.reduce((sum, each) => sum + characterWidth(each), 0)));
  const height = size * (1.3 * lines.length - 0.15);
  const before = { middle: 0.5, end: 1 }[text.getAttribute('text-anchor') ?? ''] ?? 0;
  const [shiftX, shiftY = 0] = stepOf(text, 'translate');
  const [degrees, pivotX = 0, pivotY = 0] = stepOf(text, 'rotate');
  const [cos, sin] = [Math.cos, Math.sin].map((f) => f((degrees * Math.PI) / 180));
  const left = Number(text.getAttribute('x')) - before * width - pivotX;
  const top = Number(text.getAttribute('y')) - 0.9 * size - pivotY;
  return [left, left + width].flatMap((u) =>
    [top, top + height].map((v) => [
      shiftX + pivotX + u * cos - v * sin,
      shiftY + pivotY + u * sin + v * cos,
    ]),
  );
}

/** The box round all the text in an element. */
export function textBox(element: Element) {
  const own = element.closest('text');
  const corners = (own ? [own] : [...element.querySelectorAll('text')]).flatMap(cornersOf);
  const [left, right, top, bottom] = [0, 1].flatMap((d) => {
    const values = corners.length > 0 ? corners.map((corner) => corner[d]) : [0];
    return [Math.min(...values), Math.max(...values)];
  });
  return { x: left, y: top, left, top, right, bottom, width: right - left, height: bottom - top };
}
