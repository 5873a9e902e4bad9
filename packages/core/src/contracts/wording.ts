/** Counts, lists and tables as every message, report and figure writes them. */

/** With commas between the thousands. `toLocaleString` would cost a short command 20 ms to load its tables. */
export const whole = (value: number) =>
  String(Number(value.toFixed(2))).replace(/\B(?=(\d{3})+(\.|$))/g, ',');

export const counted = (count: number, noun: string, plural = `${noun}s`) =>
  `${whole(count)} ${count === 1 ? noun : plural}`;

export function some(items: readonly unknown[], most = 10): string {
  const rest = items.length > most ? ` and ${whole(items.length - most)} more` : '';
  return items.slice(0, most).join(', ') + rest;
}

/** A matrix's columns are named by their numbers, which alone would read as values. */
export const columnName = (name: string) => (/^\d+$/.test(name) ? `feature ${name}` : name);

/** What a terminal obeys: control characters, and the marks that turn the rest of a line around. */
const COMMANDS = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

const hex = (character: string, digits: number) => character.charCodeAt(0).toString(16).padStart(digits, '0');

/** A file's text must not reach a terminal as a command to it. */
export const plain = (text: string) =>
  text.replace(COMMANDS, (command) => (command > '\xff' ? `\\u${hex(command, 4)}` : `\\x${hex(command, 2)}`));

/** JSON of one line that means the same, and is as safe. `JSON.stringify` leaves the commands above U+001F as they are. */
export const plainJson = (json: string) => json.replace(COMMANDS, (command) => `\\u${hex(command, 4)}`);

/** A line for each row. The first `left` columns are set to the left, and the others to the right. */
export function aligned(rows: readonly (readonly unknown[])[], left = 1): string[] {
  const cells = rows.map((row) => row.map((cell) => plain(String(cell))));
  const widths = cells[0].map((_, j) => cells.reduce((most, row) => Math.max(most, row[j].length), 0));
  const pad = (cell: string, j: number) => (j < left ? cell.padEnd(widths[j]) : cell.padStart(widths[j]));
  return cells.map((row) => row.map(pad).join('  ').trimEnd());
}

/** Whether a metric is shown in per cent. */
export const isShare = (metric: string) =>
  ['accuracy', 'balanced-accuracy', 'precision', 'recall', 'f1', 'micro-f1', 'macro-f1'].includes(metric);

/** Whether a metric is one of those that are better the lower they are. */
export const isLoss = (metric: string) => ['rmse', 'mae', 'log-loss'].includes(metric);
