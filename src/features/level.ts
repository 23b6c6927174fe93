import type { Slowing } from './connections.js';
import { type History, ROP_RATES } from './history.js';
import { tailMedian } from './trail.js';

/** For each horizon: the shares of the last reading and of the three-row median. A running mean takes the rest. */
const MIXES: readonly { last: number; median: number; rate: (typeof ROP_RATES)[number] }[] = [
  { last: 1, median: 0, rate: 0.3 },
  { last: 0.5, median: 0.2, rate: 0.2 },
  { last: 0.35, median: 0.2, rate: 0.1 },
  { last: 0.2, median: 0.1, rate: 0.07 },
];

/** A robust trailing level of ROP for each horizon, in m/h: the further ahead, the longer its memory. */
export function trailingLevels(history: History): number[] {
  const threeRows = Math.exp(tailMedian(history.logRop, 3));
  return MIXES.map(
    ({ last, median, rate }) =>
      last * history.row.lastRop + median * threeRows + (1 - last - median) * history.meanRop[ROP_RATES.indexOf(rate)],
  );
}

/**
 * The levels for every target, less what coming connections will cost. Every learner forecasts the log of ROP over
 * these, which carries from one well to another where ROP itself does not.
 */
export function slowedLevels(levels: number[], slowing: Slowing[]): number[] {
  const slowed = levels.map((level, i) =>
    // A dip can seldom be placed to the metre, so the shortest horizon leaves it to the learners.
    i === 0 ? level : level * Math.exp(-(slowing[i].mean + slowing[i].median) / 2),
  );
  return [...slowed, slowed[0]];
}
