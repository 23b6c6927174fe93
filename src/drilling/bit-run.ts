import type { Report } from './event.js';

/** Less than the 1/8 in between catalogue sizes, and more than rounding between inches and millimetres. */
const SAME_BIT_MM = 2;

/** One bit in one wellbore. */
export interface BitRun {
  number: number;
  /** Where the run began to make hole. */
  top: number | null;
  /** The bottom of the run's last row. */
  lastRow: number | null;
  bitSize: number | null;
  bitType: string;
}

export function firstRun(): BitRun {
  return { number: 1, top: null, lastRow: null, bitSize: null, bitType: '' };
}

/** Returns whether the number rose. A run that gave no row keeps it, so a trip with a change of bit counts once. */
export function startRun(run: BitRun): boolean {
  const gaveRows = run.lastRow !== null;
  if (gaveRows) run.number++;
  run.top = run.lastRow = null;
  return gaveRows;
}

export function announceRun(run: BitRun, reason: string, because: string, report: Report): void {
  if (startRun(run)) report('new_run', `Run ${run.number} begins: ${because}.`, { run: run.number, reason });
}

/** Notes the bit in use, and returns whether it is another than before. A missing size is NaN. */
export function bitChanged(run: BitRun, size: number, type: string | undefined): boolean {
  const resized = run.bitSize !== null && Math.abs(size - run.bitSize) > SAME_BIT_MM;
  const retyped = !!type && run.bitType !== '' && type !== run.bitType;
  if (size > 0) run.bitSize = size;
  if (type) run.bitType = type;
  return resized || retyped;
}

/** Notes a finished row, and returns the run's footage at its bottom. */
export function countRow(run: BitRun, depth: number): number {
  run.lastRow = depth;
  run.top ??= depth - 1;
  return Math.max(0, depth - run.top);
}
