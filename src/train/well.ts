import type { DepthRow } from '../drilling/depth-row.js';

export interface Well {
  name: string;
  rows: DepthRow[];
  /** Rows down to this depth only warm the features: they give no example and no score. */
  warmToM?: number;
}

export function depthRange({ rows }: Well): [top: number, bottom: number] {
  let [top, bottom] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const { depth } of rows) [top, bottom] = [Math.min(top, depth - 1), Math.max(bottom, depth)];
  return [top, bottom];
}
