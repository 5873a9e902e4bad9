/** A row of delimited text or of a workbook, as text. */
export interface SheetRow {
  readonly cells: string[];
  readonly line: number;
  /** The line after its last. */
  readonly end: number;
  /** A quote in it is never closed, or is closed in the middle of a cell. */
  readonly misquoted?: boolean;
  /** Its first cell is in quotes. */
  readonly quoted?: boolean;
}

export const isBlank = (cell: string) => cell.trim() === '';

/** The number of cells up to the last that is filled. */
export const filledWidth = (cells: readonly string[]) => cells.findLastIndex((cell) => !isBlank(cell)) + 1;

/** "#ff0000" and "#N/A" begin rows, so a line that could be one is a comment only if a space follows the mark. */
export const isComment = (cells: readonly string[], couldBeRow: boolean) =>
  cells[0].startsWith('#') && (!couldBeRow || /^#+\s/.test(cells[0]));
