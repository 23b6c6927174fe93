import type { DepthRow } from '../drilling/depth-row.js';

/** How far ahead each forecast looks. */
export const HORIZONS_M = [1, 5, 10, 30] as const;

/** A model's targets are the horizons and then expected ROP, at this index. */
export const EXPECTED = HORIZONS_M.length;
export const TARGET_COUNT = EXPECTED + 1;

/** With more of a stretch missing from the log than this allows, its ROP is unknown. */
const LEAST_LOGGED_SHARE = 0.8;

export type RowRate = Pick<DepthRow, 'run' | 'depth' | 'rop'>;

/** ROP over the `length` metres below `rows[index]`, as length over time. NaN where too little of it is logged. */
export function ropAhead(rows: readonly RowRate[], index: number, length: number): number {
  const { run, depth } = rows[index];
  let metres = 0;
  let hours = 0;
  for (let i = index + 1; i < rows.length && rows[i].run === run && rows[i].depth <= depth + length; i++) {
    metres++;
    hours += 1 / rows[i].rop;
  }
  return metres >= LEAST_LOGGED_SHARE * length ? metres / hours : Number.NaN;
}
