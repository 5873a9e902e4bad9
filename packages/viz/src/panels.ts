/** Small panels in rows, laid out in pixels so that each has room for its own labels. */

/** The room round a panel's plotting area. */
interface Room {
  readonly left: number;
  readonly above: number;
  /** Of panel k. */
  below(k: number): number;
}

const WIDTH = 780;
const RIGHT = 16;

/** An annotation over the panel whose axes have this suffix, of text that is already safe. */
export const panelHeading = (id: string | number, text: string) => ({
  text,
  xref: `x${id} domain`,
  yref: `y${id} domain`,
  x: 0.5,
  y: 1,
  yanchor: 'bottom',
  showarrow: false,
});

export function panelGrid(count: number, tall: number, room: Room) {
  const across = count === 4 ? 2 : Math.min(count, 3);
  const wide = (WIDTH - RIGHT) / across;
  const tops = [0];
  for (let first = 0; first < count; first += across) {
    const under = Array.from({ length: Math.min(across, count - first) }, (_, k) => room.below(first + k));
    tops.push(tops.at(-1)! + room.above + tall + Math.max(...under));
  }
  const height = tops.at(-1)!;
  const panels = Array.from({ length: count }, (_, k) => {
    const id = k === 0 ? '' : k + 1;
    const along = k % across;
    const top = tops[Math.floor(k / across)] + room.above;
    return {
      id,
      /** For its traces. */
      on: { xaxis: `x${id}`, yaxis: `y${id}` },
      x: {
        domain: [(along * wide + room.left) / WIDTH, ((along + 1) * wide) / WIDTH],
        anchor: `y${id}`,
        automargin: false,
      },
      y: { domain: [1 - (top + tall) / height, 1 - top / height], anchor: `x${id}`, automargin: false },
      heading: (text: string) => panelHeading(id, text),
    };
  });
  return { panels, width: WIDTH, height, inner: wide - room.left, margin: { l: 0, r: 0, b: 0 } };
}
