/** The cells that this kernel has run. It keeps nothing of earlier sessions. */

export interface HistoryRequest {
  readonly hist_access_type: 'range' | 'tail' | 'search';
  readonly output?: boolean;
  /** 0 is the present one. */
  readonly session?: number;
  readonly start?: number;
  readonly stop?: number | null;
  readonly n?: number | null;
  /** With * and ? as wildcards. */
  readonly pattern?: string;
  readonly unique?: boolean;
}

export interface Entry {
  readonly line: number;
  readonly code: string;
  /** The text of the cell's last value. */
  result: string | null;
}

const SESSION = 1;

function search(entries: readonly Entry[], { pattern = '*', unique }: HistoryRequest): Entry[] {
  const wildcards: Record<string, string> = { '*': '.*', '?': '.' };
  const glob = new RegExp(`^${pattern.replace(/\W/g, (mark) => wildcards[mark] ?? `\\${mark}`)}$`, 's');
  const found = entries.filter(({ code }) => glob.test(code));
  const latest = new Map(found.map((entry) => [entry.code, entry]));
  return unique ? found.filter((entry) => latest.get(entry.code) === entry) : found;
}

function select(entries: readonly Entry[], request: HistoryRequest): readonly Entry[] {
  const { hist_access_type: access, session, start = 0, stop, n } = request;
  if (access === 'range')
    return session && session !== SESSION
      ? []
      : entries.filter(({ line }) => line >= start && line < (stop ?? Infinity));
  const found = access === 'search' ? search(entries, request) : entries;
  return found.slice(Math.max(0, found.length - (n ?? Infinity)));
}

export const historyReply = (entries: readonly Entry[], request: HistoryRequest) => ({
  history: select(entries, request).map(({ line, code, result }) => [
    SESSION,
    line,
    request.output ? [code, result] : code,
  ]),
});
