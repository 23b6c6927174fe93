import type { RigActivity } from './rig-activity.js';
import type { Thresholds } from './thresholds.js';

/** Steady progress that is new hole rather than a tight spot: with weight on the bit, and with no WOB sensor. */
const LOADED_M = 3;
const UNWEIGHED_M = 10;
/** Running in and washing down are faster than this. */
const FASTEST_M_PER_H = 120;
/** The bit may rise this far, with heave, and still be making progress. */
const SETBACK_M = 1.2;

/** With no hole depth, a sidetrack or a new well shows only as a bit that drills far above the known bottom. */
export interface KickOff {
  from: number | null;
  deepest: number;
  seconds: number;
  waitS: number;
}

export function newKickOff(): KickOff {
  return { from: null, deepest: 0, seconds: 0, waitS: 0 };
}

/** Follows a bit that is far off bottom, and returns whether it has proved to be making hole. */
export function hasKickedOff(
  kick: KickOff,
  bitDepth: number,
  seconds: number,
  rig: RigActivity,
  limits: Thresholds,
): boolean {
  kick.seconds += seconds;
  kick.waitS = bitDepth > kick.deepest ? 0 : kick.waitS + seconds;
  kick.deepest = Math.max(kick.deepest, bitDepth);
  const length = kick.deepest - (kick.from ?? Number.NaN);
  const steady =
    !(rig.unloaded || rig.pumpsOff) &&
    (rig.loaded || kick.waitS <= limits.stall_s) &&
    kick.deepest - bitDepth < SETBACK_M &&
    length < SETBACK_M + (FASTEST_M_PER_H * kick.seconds) / 3600;
  if (!steady) {
    kick.from = kick.deepest = bitDepth;
    kick.seconds = kick.waitS = 0;
  }
  return steady && length >= (rig.loaded ? LOADED_M : UNWEIGHED_M);
}
