/** What a log file may hold. Each is well above what recorders write; docs/files.md lists them. */
export const LIMITS = {
  /** After unzipping. A year of 100 channels at 1 s is about 25 GB. */
  fileBytes: 32 * 2 ** 30,
  /** A workbook is read whole, so this bounds memory. It is about 400,000 rows of 15 columns. */
  workbookBytes: 256 * 2 ** 20,
  /** Rows times columns, up to the last cell with a value. */
  sheetCells: 30_000_000,
  columns: 4096,
  /** Also the longest quoted CSV cell, XML text or XML tag. */
  lineCharacters: 2 ** 20,
  /** Longer column names are cut, which keeps matching them quick. */
  nameCharacters: 200,
  /** Titles and export details above a table's header. */
  titleRows: 200,
  /** LAS data sections, or WITSML logs, in one file. */
  tables: 1000,
  xmlNesting: 32,
  /** A log that is not in ascending order is sorted in memory. */
  sortedRows: 2_000_000,
} as const;
