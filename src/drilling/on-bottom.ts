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
  /** For how long, by the clock. */
  unseenS: number;
  /** The wait began at a depth that was set, not drilled. */
  fromStep: boolean;
  /** The depth reading has been above the bottom during this wait. */
  receded: boolean;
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
    unseenS: 0,
    fromStep: false,
    receded: false,
    trailM: 0,
    block: null,
    pumpsOn: false,
    loaded: false,
  };
}

function stallS(bottom: OnBottom, limits: Thresholds): number {
  return Math.max(limits.stall_s, STALL_TICKS * bottom.tickS);
}

/** Whether the whole wait was drilling time. A slow log's step between readings, `stepS`, is never a stall. */
export function stayedOnBottom(bottom: OnBottom, stepS: number, limits: Thresholds): boolean {
  return !bottom.left && (bottom.pushing || bottom.waitS <= Math.max(stepS, stallS(bottom, limits)));
}

/** Starts a new wait at a sample that deepened the hole by `length`. */
export function holeGrew(
  bottom: OnBottom,
  length: number,
  holeDepth: number,
  gauges: Gauges,
  rig: RigActivity,
  limits: Thresholds,
): void {
  const lift = holeDepth - gauges[BIT_DEPTH];
  if (!Number.isNaN(lift)) bottom.trailM = Math.max(0, Math.min(lift, bottom.trailM + length + TRAIL_GROWTH_M));
  restartWait(bottom, lift - bottom.trailM > PICKED_UP_M, gauges, limits);
  bottom.pumpsOn = rig.pumpsOn;
  bottom.pushing = bottom.loaded = rig.loaded;
}

/** Starts a new wait at a depth that was set, not drilled. */
export function holeStepped(bottom: OnBottom, gauges: Gauges, limits: Thresholds): void {
  restartWait(bottom, false, gauges, limits);
  bottom.fromStep = true;
}

function restartWait(bottom: OnBottom, left: boolean, gauges: Gauges, limits: Thresholds): void {
  if (!bottom.left) bottom.tickS = Math.min(bottom.waitS, stallS(bottom, limits));
  bottom.waitS = bottom.offS = bottom.unseenS = 0;
  bottom.blind = bottom.fromStep = bottom.receded = false;
  bottom.left = left;
  bottom.block = orNull(gauges[BLOCK]);
}

/** Notes a sample that made no hole. */
export function holeWaited(
  bottom: OnBottom,
  seconds: number,
  holeDepth: number,
  gauges: Gauges,
  rig: RigActivity,
  limits: Thresholds,
): void {
  const lift = holeDepth - gauges[BIT_DEPTH] - bottom.trailM;
  const pickedUp = lift > PICKED_UP_M || gauges[BLOCK] - (bottom.block ?? Number.NaN) > PICKED_UP_M;
  const pumpsStopped = bottom.pumpsOn && rig.pumpsOff;
  const weightOff = bottom.loaded && rig.unloaded;
  bottom.offS = lift > limits.on_bottom_m || pumpsStopped || weightOff ? bottom.offS + seconds : 0;
  if (pickedUp || bottom.offS > HEAVE_PERIOD_S || (pumpsStopped && !rig.loaded)) bottom.left = true;
  if (!rig.loaded) bottom.pushing = false;
  // This wait began at no tick of the depth, so its length says nothing of the pace.
  if (bottom.fromStep) bottom.blind = true;
}
