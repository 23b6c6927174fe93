import type { NumericChannel } from '../drilling/channels.js';
import type { DepthRow } from '../drilling/depth-row.js';

export interface Well {
  name: string;
  rows: DepthRow[];
  /** Rows down to this depth only warm the features: they give no example and no score. */
  warmToM?: number;
  /** For a well whose ROP is made up: what each target counts for. It is no evidence for the constraints. */
  madeUpWeights?: number[];
}

export function rowCount(wells: readonly Well[]): number {
  return wells.reduce((sum, { rows }) => sum + rows.length, 0);
}

/** A channel's values in the rows that have it. */
export function valuesOf(rows: readonly DepthRow[], channel: NumericChannel): number[] {
  return rows.flatMap((row) => (channel === 'rop' ? row.rop : (row.readings[channel] ?? [])));
}

export function depthRange({ rows }: { rows: readonly Pick<DepthRow, 'depth'>[] }): [top: number, bottom: number] {
  let [top, bottom] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const { depth } of rows) [top, bottom] = [Math.min(top, depth - 1), Math.max(bottom, depth)];
  return [top, bottom];
}
