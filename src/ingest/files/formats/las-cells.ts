import Papa from 'papaparse';

const WORD = /"[^"]*"|'[^']*'|\S+/g;
/** Anything but plain numbers with spaces between them. */
const NEEDS_CARE = /[^\d\s.-]|\d-|\.\d*\./;
const RUN_ON = /^(-?\d*\.\d*){2,}$/;
const LONGEST_RUN_ON = 200;

/**
 * Numbers that overflowed their fixed width and ran together. A minus sign shows where one starts. Without one,
 * as in 7.020101130.188, nothing does, and both are left unreadable.
 */
function separate(word: string): string[] {
  if (/^(["']).*\1$/.test(word)) return [word.slice(1, -1)];
  if (/^-?\d+,\d+$/.test(word)) return [word.replace(',', '.')];
  const runOn = word.length <= LONGEST_RUN_ON && /^[\d.-]+$/.test(word) && !/^\d\d\.\d\d\.\d{4}$/.test(word);
  if (!runOn || !word.includes('.') || !RUN_ON.test(word.replace(/\d+/g, ''))) return [word];
  return word.split(/(?=-)/).flatMap((part) => {
    const points = part.split('.').length - 1;
    return points > 1 ? Array<string>(points).fill(part) : [part];
  });
}

function splitAtSpaces(line: string): string[] {
  return NEEDS_CARE.test(line) ? (line.match(WORD) ?? []).flatMap(separate) : line.trim().split(/\s+/);
}

/** Fortran fills a field that overflows with asterisks, and neighbours that both overflow look like one. */
export function withOverflows(cells: string[], width: number): string[] {
  const stars = cells.flatMap((cell, at) => (/^\*+$/.test(cell) ? [at] : []));
  return stars.length === 1 ? cells.toSpliced(stars[0], 0, ...Array<string>(width - cells.length).fill('*')) : cells;
}

/** What cuts a line of LAS data into cells, under the file's DLM. */
export function cellSplitter(dlm: string): (line: string) => string[] {
  const delimiter = dlm === 'COMMA' ? ',' : dlm === 'TAB' ? '\t' : undefined;
  if (!delimiter) return splitAtSpaces;
  const parser = new Papa.Parser({ delimiter, newline: '\n' });
  return (line) => (parser.parse(line, 0, false).data[0] as string[]).map((cell) => cell.trim());
}
