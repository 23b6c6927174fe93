/** Topics and text come from the network, and must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, '?');
}

/** The lines of a table, each column as wide as its widest cell. */
export function alignedLines(rows: readonly string[][]): string[] {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => printable(row[column]).length)));
  return rows.map((row) =>
    row
      .map((cell, column) => printable(cell).padEnd(widths[column]))
      .join('  ')
      .trimEnd(),
  );
}
