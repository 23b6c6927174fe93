import { buffer } from 'node:stream/consumers';
import { unzipSync, zipSync } from 'fflate';
import readWorkbook from 'read-excel-file/node';
import { InputError, messageOf } from '../../../errors.js';
import type { Input } from '../input.js';
import { LIMITS } from '../limits.js';
import { type Batch, printable, type Table } from '../table.js';
import { findLayout, gridTable, noHeader } from './grid.js';

const BATCH_ROWS = 1000;
/** A spreadsheet keeps a time of day as a time on its day zero, which is at the end of 1899 or the start of 1904. */
const DAY_ZERO = /^(1899-12-3[01]|1904-01-01)T/;

const FILLED_CELL = /[<:]c [^>]{0,80}?r="([A-Z]+)(\d+)"[^>/]{0,80}>/g;

function cellText(cell: unknown): string {
  if (!(cell instanceof Date)) return String(cell ?? '');
  if (Number.isNaN(cell.getTime())) return '';
  // Times are stored as fractions of a day, and come back up to a few ms out. They have no zone.
  const rounded = new Date(Math.round(cell.getTime() / 10) * 10);
  return rounded.toISOString().slice(0, -1).replace(DAY_ZERO, '');
}

function batchOf(data: unknown[][], start: number, count: number): Batch {
  const rows = data.slice(start, start + count).map((row) => row.map(cellText));
  return { rows, lines: rows.map((_, at) => start + at + 1) };
}

function checkSize(bytes: number, file: string): void {
  if (bytes <= LIMITS.workbookBytes) return;
  throw new InputError(
    `${file} unzips to over ${LIMITS.workbookBytes / 2 ** 20} MiB, the limit for a workbook. Save it as CSV.`,
  );
}

async function* boundedBytes(input: Input): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of input.bytes()) {
    size += chunk.length;
    checkSize(size, input.name);
    yield chunk;
  }
}

/** The library fills the whole rectangle up to a sheet's last value, so one stray cell far out would exhaust memory. */
function checkExtent(sheetXml: Uint8Array, file: string): void {
  let [column, row] = ['', 0];
  for (const [, letters, digits] of Buffer.from(sheetXml).toString('latin1').matchAll(FILLED_CELL)) {
    if (letters.length > column.length || (letters.length === column.length && letters > column)) column = letters;
    row = Math.max(row, Number(digits));
  }
  const columns = [...column].reduce((count, letter) => 26 * count + Number.parseInt(letter, 36) - 9, 0);
  if (columns * row <= LIMITS.sheetCells) return;
  throw new InputError(
    `${file} has a sheet that reaches to cell ${column}${row}, over the limit of ${LIMITS.sheetCells} cells. Clear any stray cells, or save it as CSV.`,
  );
}

async function loadSheets(input: Input): ReturnType<typeof readWorkbook<number>> {
  const zip = await buffer(boundedBytes(input));
  try {
    let unzipped = 0;
    const parts = unzipSync(zip, {
      filter({ name, originalSize }) {
        if (!/\.(xml|rels)$/i.test(name)) return false;
        unzipped += originalSize;
        checkSize(unzipped, input.name);
        return true;
      },
    });
    for (const part of Object.values(parts)) checkExtent(part, input.name);
    // Packed again from what was measured, so that a zip that understates its sizes gains nothing.
    return await readWorkbook(Buffer.from(zipSync(parts, { level: 0 }).buffer));
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      `${input.name} is damaged, or is a zip archive and not an xlsx workbook (${printable(messageOf(error))}).`,
    );
  }
}

export async function readXlsx(input: Input): Promise<Table[]> {
  const tables = (await loadSheets(input)).flatMap(({ sheet, data }) => {
    const layout = findLayout(batchOf(data, 0, LIMITS.titleRows + 10), input.name);
    async function* batches(): AsyncGenerator<Batch> {
      for (let start = 0; start < data.length; start += BATCH_ROWS) yield batchOf(data, start, BATCH_ROWS);
    }
    return layout ? [{ ...gridTable(layout, batches), name: printable(sheet) }] : [];
  });
  if (tables.length === 0) throw noHeader(input.name);
  return tables;
}
