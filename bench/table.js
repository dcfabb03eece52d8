// Plain-text tables.

/** @param {string | number | undefined} value Numbers get three significant digits. */
function cell(value = "") {
  if (typeof value === "string") return value.replace(/\p{Cc}/gu, "?");
  return value >= 99.95 ? value.toFixed(0) : value.toPrecision(3);
}

/**
 * Columns with numbers in them are aligned to the right.
 * @param {string[]} headings
 * @param {(string | number | undefined)[][]} rows
 */
export function table(headings, rows) {
  const columns = headings.map((heading, column) => {
    const cells = [heading, ...rows.map((row) => cell(row[column]))];
    const width = Math.max(...cells.map((text) => text.length));
    const isNumeric = rows.some((row) => typeof row[column] === "number");
    return cells.map((text) => (isNumeric ? text.padStart(width) : text.padEnd(width)));
  });
  const line = (/** @type {number} */ row) => columns.map((cells) => cells[row]).join("  ");
  return [headings, ...rows].map((_, row) => line(row).trimEnd()).join("\n");
}
