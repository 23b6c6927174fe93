import { bare } from './table.js';

export const DECIMAL_MARKS = ['point', 'comma'] as const;
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

const PLAIN = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
/** A number that reads a thousand times larger under the other decimal mark. */
const EITHER = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;
/** No number in thousands begins with a zero, so 0.135 and 0,135 are fractions under either mark. */
const GROUPED_BY_COMMAS = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;
const GROUPED_BY_POINTS = /^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$/;
/** As bit sizes are written: 8 1/2 or 12-1/4". */
const FRACTION = /^(\d+)[ -](\d{1,2})\/(2|4|8|16|32)"?$/;
const NO_VALUE = /^(|-+|—|\/|nan|na|n\/a|#n\/a|none|null|\(null\)|-?1\.#(ind|qnan)\d*)$/i;
const LONGEST_NUMBER = 64;
/** A double holds this many digits exactly, so one division rounds them rightly. */
const EXACT_DIGITS = 15;
const POWERS_OF_TEN = Array.from({ length: EXACT_DIGITS }, (_, power) => Number(`1e${power}`));
const [ZERO, POINT, COMMA, MINUS] = ['0', '.', ',', '-'].map((character) => character.charCodeAt(0));

/** The cell with typographic digits and signs made plain, and spaces between thousands gone. */
function tidy(cell: string): string {
  return bare(cell)
    .slice(0, LONGEST_NUMBER + 1)
    .normalize('NFKC')
    .replace(/[−–]/g, '-')
    .replace(/^\(([\d.,' ]+)\)$|^([\d.,' ]+)-$/, '-$1$2')
    .replace(/(?<=\d)[ '’](?=\d{3}(?!\d))/g, '');
}

/** The cell's number, or NaN. `mark` decides only what could be read both ways, such as 1,234. */
export function parseNumber(cell: string, mark: DecimalMark): number {
  if (cell === '') return Number.NaN;
  const value = parseDigits(cell, mark === 'point' ? POINT : COMMA);
  if (!Number.isNaN(value)) return value;
  return mark === 'point' && PLAIN.test(cell) && Number.isFinite(+cell) ? +cell : parseTyped(tidy(cell), mark);
}

/** Reads nearly every cell of a log, several times as fast as Number() and to the same bit. NaN for any other form. */
function parseDigits(cell: string, markCode: number): number {
  const start = cell.charCodeAt(0) === MINUS ? 1 : 0;
  if (cell.length - start > EXACT_DIGITS) return Number.NaN;
  let digits = 0;
  let markAt = -1;
  for (let at = start; at < cell.length; at++) {
    const code = cell.charCodeAt(at);
    if (code >= ZERO && code <= ZERO + 9) digits = digits * 10 + (code - ZERO);
    else if (code === markCode && markAt < 0) markAt = at;
    else return Number.NaN;
  }
  if (cell.length - start === (markAt < 0 ? 0 : 1)) return Number.NaN;
  const size = markAt < 0 ? digits : digits / POWERS_OF_TEN[cell.length - 1 - markAt];
  return start === 1 ? -size : size;
}

function parseTyped(text: string, mark: DecimalMark): number {
  const fraction = FRACTION.exec(text);
  if (fraction) return Number(fraction[1]) + Number(fraction[2]) / Number(fraction[3]);
  const plain =
    (markOf(text) ?? mark) === 'comma' ? ungroup(text, GROUPED_BY_POINTS, '.') : ungroup(text, GROUPED_BY_COMMAS, ',');
  const value = Number(plain);
  return text.length <= LONGEST_NUMBER && PLAIN.test(plain) && Number.isFinite(value) ? value : Number.NaN;
}

function ungroup(text: string, grouped: RegExp, groupMark: string): string {
  return (grouped.test(text) ? text.replaceAll(groupMark, '') : text).replace(',', '.');
}

/** The decimal mark that a number proves, if it proves one. */
function markOf(text: string): DecimalMark | undefined {
  if (EITHER.test(text)) return undefined;
  if (GROUPED_BY_COMMAS.test(text)) return 'point';
  if (GROUPED_BY_POINTS.test(text)) return 'comma';
  if (text.includes(',')) return PLAIN.test(text.replace(',', '.')) ? 'comma' : undefined;
  return text.includes('.') && PLAIN.test(text) ? 'point' : undefined;
}

/** The decimal mark that most of these cells prove, if any does. */
export function provenMark(cells: readonly string[]): DecimalMark | undefined {
  if (!cells.some((cell) => cell.includes(',')))
    return cells.some((cell) => markOf(tidy(cell)) === 'point') ? 'point' : undefined;
  const marks = cells.map((cell) => markOf(tidy(cell))).filter((mark) => mark !== undefined);
  if (marks.length === 0) return undefined;
  return marks.filter((mark) => mark === 'comma').length > marks.length / 2 ? 'comma' : 'point';
}

/** Whether the cell has a comma that could be either a decimal mark or between thousands. */
export function hasDoubtfulComma(cell: string): boolean {
  return cell.includes(',') && EITHER.test(tidy(cell));
}

/** Whether the cell is a way of writing "no value". */
export function isBlank(cell: string): boolean {
  return cell === '' || NO_VALUE.test(bare(cell));
}
