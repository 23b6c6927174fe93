import { type BitRun, countRow, placeOf } from './bit-run.js';
import type { WellRow } from './depth-row.js';
import { closeReadings, type RowReadings } from './row-readings.js';
import type { Stretch } from './stretch.js';

/** `lastRop` is measured over this much of the row's end. */
const TAIL_M = 0.2;
/** Less timed drilling than this is too little to give the ROP of a metre, or of its end. */
const SHORTEST_M = { row: 0.4, tail: 0.1 };
/** A metre with more hole than this that may have been drilled slowly, or may have held a stop, has no known ROP. */
const MOST_DOUBTFUL_M = 0.1;
/** Nor has one in which the depth stepped over more than this, since that part may have been drilled at any pace. */
const MOST_SKIPPED_M = 0.3;
/** A stretch that took this much longer than the pace before it had the bit off bottom for part of its time. */
const SLOWER = 1.1;

/** A smaller error in a row's ROP is lost in the rock's own variation. */
const NEGLIGIBLE = 0.02;

/** The metre being drilled, in a time log. */
export interface OpenRow {
  /** The deepest point timed or stepped to in this run. Hole above it is never timed twice. */
  reached: number;
  /** The row's bottom. */
  depth: number;
  /** The hole whose time is known, and that time. */
  lengthM: number;
  seconds: number;
  tailM: number;
  tailS: number;
  doubtfulM: number;
  /** The most by which any of its stretches' ends may be out. */
  errorM: number;
  withRpmM: number;
  slidM: number;
  connectionS: number;
  /** The latest timed stretch's share of this row and of its tail, and its pace, if the bit may have left bottom during it. */
  latestM: number;
  latestTailM: number;
  latestPaceSPerM: number;
}

export function newOpenRow(): OpenRow {
  return {
    reached: 0,
    depth: 0,
    lengthM: 0,
    seconds: 0,
    tailM: 0,
    tailS: 0,
    doubtfulM: 0,
    errorM: 0,
    withRpmM: 0,
    slidM: 0,
    connectionS: 0,
    latestM: 0,
    latestTailM: 0,
    latestPaceSPerM: 0,
  };
}

function count(row: OpenRow, lengthM: number, tailM: number, paceSPerM: number): void {
  row.lengthM += lengthM;
  row.seconds += lengthM * paceSPerM;
  row.tailM += tailM;
  row.tailS += tailM * paceSPerM;
}

function skip(row: OpenRow, lengthM: number): void {
  if (lengthM > MOST_SKIPPED_M) row.doubtfulM += lengthM;
}

/** Adds the part of the stretch that lies in this row. Returns whether the stretch reaches the row's bottom. */
export function drillInto(row: OpenRow, stretch: Stretch): boolean {
  const from = Math.max(stretch.from, row.reached);
  const to = Math.min(stretch.to, row.depth);
  skip(row, from - row.reached);
  if (to > from) {
    const { paceSPerM, paceBeforeSPerM } = stretch;
    const [lengthM, tailM] = [to - from, Math.max(0, to - Math.max(from, row.depth - TAIL_M))];
    if (paceSPerM !== null) {
      count(row, lengthM, tailM, paceSPerM);
      const slowed = paceBeforeSPerM !== null && paceSPerM > SLOWER * paceBeforeSPerM;
      [row.latestM, row.latestTailM, row.latestPaceSPerM] = slowed ? [lengthM, tailM, paceSPerM] : [0, 0, 0];
    }
    row.doubtfulM += (stretch.doubtfulM * lengthM) / (stretch.to - stretch.from);
    row.errorM = Math.max(row.errorM, stretch.errorM);
    if (stretch.hasRpm) row.withRpmM += lengthM;
    if (stretch.slide) row.slidM += lengthM;
    row.reached = to;
  }
  return stretch.to >= row.depth;
}

/** The bit left bottom at some moment in the latest timed stretch, so if that was slow, its time is not known. */
export function uncountLatest(row: OpenRow): void {
  count(row, -row.latestM, -row.latestTailM, row.latestPaceSPerM);
  row.latestM = row.latestTailM = 0;
}

/** The row's ROP, or null if its time is not known well enough. */
export function ropOf(row: OpenRow): number | null {
  return row.lengthM < SHORTEST_M.row || row.doubtfulM > MOST_DOUBTFUL_M ? null : (3600 * row.lengthM) / row.seconds;
}

/** Only as much of the end's difference from the whole row counts as rounding cannot explain. */
function lastRopOf({ tailM, tailS, errorM }: OpenRow, rop: number): number {
  if (tailM < SHORTEST_M.tail) return rop;
  const change = Math.log((3600 * tailM) / tailS / rop);
  return rop * Math.exp(Math.sign(change) * Math.max(0, Math.abs(change) - errorM / tailM));
}

/** Closes the row at its bottom. */
export function closeRow(
  row: OpenRow,
  rop: number,
  stretch: Stretch,
  run: BitRun,
  readings: RowReadings,
  maxRop: number,
): WellRow {
  const pastBottomM = stretch.to - Math.max(row.depth, stretch.from);
  const closed: WellRow = {
    ...placeOf(run),
    depth: row.depth,
    time: Math.round(stretch.endTime - 1000 * pastBottomM * (stretch.paceSPerM ?? 3600 / rop)),
    rop,
    lastRop: Math.min(maxRop, lastRopOf(row, rop)),
    slideShare: row.withRpmM > 0 ? row.slidM / row.withRpmM : null,
    connectionS: row.connectionS,
    readings: closeReadings(readings, countRow(run, row.depth)),
  };
  const ropError = Math.round((100 * row.errorM) / row.lengthM) / 100;
  if (ropError > NEGLIGIBLE) closed.ropError = ropError;
  row.connectionS = 0;
  return closed;
}

/** Starts on the metre that holds `depth`. Connection time waits for the next row that is given. */
export function openRowAt(row: OpenRow, depth: number): void {
  const { connectionS } = row;
  Object.assign(row, newOpenRow(), { reached: depth, depth: Math.floor(depth) + 1, connectionS });
  skip(row, depth - Math.floor(depth));
}
