// Text for a terminal. Names from a model or a user pass through `printable`.

/** Escapes what a terminal would obey, or would use to reorder text. JSON stays JSON. */
export function printable(text: string): string {
  const escaped = (letter: string) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, escaped);
}

/** Lines with aligned columns. */
export function table(rows: readonly string[][], indent = ""): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = cells[0]?.map((_, column) =>
    cells.reduce((most, row) => Math.max(most, row[column].length), 0),
  );
  return cells.map((row) =>
    `${indent}${row.map((cell, column) => cell.padEnd(widths[column])).join("  ")}`.trimEnd(),
  );
}

export function section(title: string, rows: readonly string[][]): string[] {
  return rows.length > 0 ? ["", title, ...table(rows, "  ")] : [];
}

export function size(bytes: number): string {
  if (bytes < 1e3) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function duration(milliseconds: number): string {
  return `${milliseconds < 100 ? milliseconds.toPrecision(3) : milliseconds.toFixed(0)} ms`;
}

/** Replaces the status line, if standard error is a terminal. No text clears it. */
export function status(text = ""): void {
  const { stderr } = process;
  if (stderr.isTTY) stderr.write(`\r${printable(text).slice(0, (stderr.columns || 80) - 1)}\x1b[K`);
}
