import { BIT_DEPTH, BLOCK, type Gauges, orNull } from './gauges.js';
import type { RigActivity } from './rig-activity.js';
import type { Thresholds } from './thresholds.js';

/** Longer than an ocean swell, so a bit that heave lifts is back within it. */
export const HEAVE_PERIOD_S = 20;
/** Further than heave lifts a bit. */
const PICKED_UP_M = 1.5;
/** Depth rounded to 0.1 ft moves in ticks, and in hard rock they are far apart. A stall is this many ticks long. */
const STALL_TICKS = 3;
/** How far the logged bit may fall behind in one tick, beyond the hole that the tick made. */
const TRAIL_GROWTH_M = 0.1;

/**
 * The time since the hole last grew, and whether the bit spent it drilling. Each sensor is judged against what it
 * read while hole was being made, so one that is offset or dead cannot deny that the rig drills.
 */
export interface OnBottom {
  waitS: number;
  /** The wait before this one. */
  tickS: number;
  /** How long the bit has looked off bottom without a break. */
  offS: number;
  /** The bit has left bottom during this wait. */
  left: boolean;
  /** There has been weight on the bit throughout this wait. */
  pushing: boolean;
  /** Part of this wait was not seen. */
  blind: boolean;
  /** At the last growth: how far the logged bit trailed the hole, the block's height, the pumps and the weight. */
  trailM: number;
  block: number | null;
  pumpsOn: boolean;
  loaded: boolean;
}

export function newOnBottom(): OnBottom {
  return {
    waitS: 0,
    tickS: 0,
    offS: 0,
    left: false,
    pushing: false,
    blind: true,
    trailM: 0,
    block: null,
    pumpsOn: false,
    loaded: false,
  };
}

/** Whether the whole wait was drilling time. */
export function stayedOnBottom(bottom: OnBottom, limits: Thresholds): boolean {
  return !bottom.left && (bottom.pushing || bottom.waitS <= Math.max(limits.stall_s, STALL_TICKS * bottom.tickS));
}

/** Starts a new wait at a sample that deepened the hole by `length`. */
export function holeGrew(bottom: OnBottom, length: number, holeDepth: number, gauges: Gauges, rig: RigActivity): void {
  const lift = holeDepth - gauges[BIT_DEPTH];
  if (!Number.isNaN(lift)) bottom.trailM = Math.max(0, Math.min(lift, bottom.trailM + length + TRAIL_GROWTH_M));
  bottom.tickS = bottom.left ? bottom.tickS : bottom.waitS;
  bottom.waitS = bottom.offS = 0;
  bottom.blind = false;
  bottom.left = lift - bottom.trailM > PICKED_UP_M;
  bottom.block = orNull(gauges[BLOCK]);
  bottom.pumpsOn = rig.pumpsOn;
  bottom.pushing = bottom.loaded = rig.loaded;
}

/** Notes a sample that made no hole. `lift` is how far the bit is above the bottom, or NaN. */
export function holeWaited(
  bottom: OnBottom,
  seconds: number,
  lift: number,
  rig: RigActivity,
  limits: Thresholds,
): void {
  const lifted = lift - bottom.trailM;
  const pumpsStopped = bottom.pumpsOn && rig.pumpsOff;
  const weightOff = bottom.loaded && rig.unloaded;
  bottom.offS = lifted > limits.on_bottom_m || pumpsStopped || weightOff ? bottom.offS + seconds : 0;
  if (bottom.offS > HEAVE_PERIOD_S || lifted > PICKED_UP_M || (pumpsStopped && !rig.loaded)) bottom.left = true;
  if (!rig.loaded) bottom.pushing = false;
}
