// Figures, times and small tables as every part of the well report writes them.
import type { DisplayUnits, Quantity } from '../drilling/display-units.js';
import { figure, isKnown, sum } from '../drilling/figures.js';
import { addingUp } from '../web/adding-up.js';
import type { Block, Cell } from '../web/document.js';
import { wallMinute, type Zone } from '../web/wall-clock.js';
import type { Footage } from './run-summary.js';

/** A longer list would bury the rest of a printed report. */
const MAX_LISTED = { longest: 10, first: 40 };

/** Whom a report is written for. */
export interface Reader {
  units: DisplayUnits;
  zone: Zone;
  /** Such as `UTC` or `America/Chicago`. */
  zoneName: string;
}

/** A figure in the report's units, or "not known". */
export function cell(units: DisplayUnits, quantity: Quantity, value: number | null | undefined, digits?: number): Cell {
  return isKnown(value) ? units.figure(quantity, value, digits) : null;
}

export function minuteCell(time: string | number | null, { zone }: Reader): string | null {
  return time === null ? null : wallMinute(time, zone);
}

export function text(words: string): Block {
  return { kind: 'text', text: words };
}

export function note(words: string): Block {
  return { kind: 'note', text: words };
}

export function heading(words: string): Block {
  return { kind: 'heading', text: words };
}

export function listed(columns: string[], rows: Cell[][], order: keyof typeof MAX_LISTED): Block[] {
  const most = MAX_LISTED[order];
  const cut = rows.length > most ? [text(`These are the ${order} ${most} of ${figure(rows.length, 0)}.`)] : [];
  return rows.length > 0 ? [{ kind: 'table', columns, rows: rows.slice(0, most) }, ...cut] : [];
}

export function footageColumns(units: DisplayUnits): string[] {
  return [`Footage, ${units.name('hole_depth')}`, 'On bottom, h', `ROP, ${units.name('rop')}`];
}

/** Those columns for each part of some hole, and then for all of it, which another table may already have `written`. */
export function footageCells(parts: readonly Footage[], units: DisplayUnits, written: string[] = []): string[][] {
  const [metres, hours] = [parts.map(({ footage_m }) => footage_m), parts.map(({ on_bottom_h }) => on_bottom_h)];
  const lengths = metres.map((each) => Number(units.value('hole_depth', each)));
  const rops = [...parts.map(({ rop_m_h }) => rop_m_h), sum(metres) / sum(hours)];
  const [footage, onBottom] = [addingUp(lengths, 0, written[0]), addingUp(hours, 1, written[1])];
  return rops.map((rop, at) => [footage[at], onBottom[at], units.figure('rop', rop)]);
}
