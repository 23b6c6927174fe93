import type { DepthRow } from '../../src/drilling/depth-row.js';
import { Random } from '../../src/learn/random.js';

/** Rows of a depth log from 1,001 m on, with the given ROP at each metre. */
export function rowsOf(count: number, ropAt: (metre: number) => number): DepthRow[] {
  return Array.from({ length: count }, (_, i) => {
    const rop = ropAt(i);
    return {
      run: 1,
      depth: 1001 + i,
      time: null,
      rop,
      lastRop: rop,
      slideShare: null,
      connectionS: null,
      readings: {},
    };
  });
}

/** ROP that wanders about 25 m/h, with noise on each metre. */
export function wanderingRows(count: number, seed: number, noise = 0.15) {
  const random = new Random(seed);
  let level = 0;
  return rowsOf(count, () => {
    level = 0.97 * level + 0.06 * random.normal();
    return 25 * Math.exp(level + noise * random.normal());
  });
}
