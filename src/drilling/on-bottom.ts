import { BIT_DEPTH, BLOCK, type Gauges, orNull, WOB } from './gauges.js';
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
/** A depth that lags the weight can report this much hole after the bit has been lifted. */
export const LATE_HOLE_M = 0.1;
/**
 * A string that goes down this many times a gain, and this much more, has outrun the depth: surely, or perhaps. A block
 * in feet that is read as metres goes 3.3 times as far, and must not be enough to be sure.
 */
const OUTRAN = { surely: { times: 4, m: 0.2 }, perhaps: { times: 1.8, m: 0.05 } };
/** A loaded bit may stand this long. Beyond that, a rig makes at least this ROP: with weight on the bit, and with little. */
const LONGEST_STALL_S = 300;
const SLOWEST_ROP_M_H = { loaded: 0.3, light: 1 };
/** As multiples of `min_wob_kn`: the weight whose loss shows that the bit was lifted, and the least that shows work. */
const WEIGHT = { heavy: 3, working: 0.3 };

/**
 * The time since the hole last grew, and whether the bit spent it drilling. Each sensor is judged against what it
 * read while hole was being made, so one that is offset or dead cannot deny that the rig drills.
 */
export interface OnBottom {
  waitS: number;
  /** The wait before this one, and as much of it as the one before that bears out. */
  lastWaitS: number;
  tickS: number;
  /** How long the bit has looked off bottom without a break. */
  offS: number;
  /** The bit has left bottom during this wait. */
  left: boolean;
  /** It was seen to: the bit or the block rose, or the pumps stopped. */
  seenToLeave: boolean;
  /** The pumps, the rotary or some weight have shown work throughout this wait. */
  working: boolean;
  /** There has been weight on the bit throughout this wait. */
  pushing: boolean;
  /** Part of this wait was not seen. */
  blind: boolean;
  /** But only for moments, in which the clock may well have run true. */
  glimpsed: boolean;
  /** For how long, by the clock. */
  unseenS: number;
  /** The wait began at a depth that was set, or was reached unseen. */
  fromStep: boolean;
  /** The depth reading has been above the bottom during this wait. */
  receded: boolean;
  /** At the last growth: how far the logged bit trailed the hole, the block's height, the pumps and the weight. */
  trailM: number;
  block: number | null;
  pumpsOn: boolean;
  loaded: boolean;
  heavy: boolean;
  /** The hole that has been reported since the weight was heavy, or since the bit came back to bottom without it. */
  unloadedM: number;
}

export function newOnBottom(): OnBottom {
  return {
    waitS: 0,
    lastWaitS: 0,
    tickS: 0,
    offS: 0,
    left: false,
    seenToLeave: false,
    working: false,
    pushing: false,
    blind: true,
    glimpsed: false,
    unseenS: 0,
    fromStep: false,
    receded: false,
    trailM: 0,
    block: null,
    pumpsOn: false,
    loaded: false,
    heavy: false,
    unloadedM: 0,
  };
}

function stallS(bottom: OnBottom, limits: Thresholds): number {
  return Math.max(limits.stall_s, STALL_TICKS * bottom.tickS);
}

/** The longest that a loaded bit can take over this much hole. */
export function longestDrillingS(lengthM: number): number {
  return Math.max(LONGEST_STALL_S, (3600 * lengthM) / SLOWEST_ROP_M_H.loaded);
}

/**
 * Whether the whole wait was drilling time. A slow log's step between readings, `stepS`, is never a stall. A depth that
 * moves in steps of `resolutionM` stands still for as long as the slowest drilling takes to make one.
 */
export function stayedOnBottom(bottom: OnBottom, stepS: number, resolutionM: number, limits: Thresholds): boolean {
  const { left, waitS, pushing, working } = bottom;
  if (left) return false;
  if (waitS <= Math.max(stepS, stallS(bottom, limits))) return true;
  if (pushing) return waitS <= longestDrillingS(resolutionM);
  return working && waitS <= (3600 * resolutionM) / SLOWEST_ROP_M_H.light;
}

/**
 * Judges a long wait on bottom by the string's own travel. A recorder whose depth has been set back shows no new hole
 * until it has caught up, while the string goes on down: such a wait was not spent on the `gain` that ends it. With
 * neither a bit depth nor a block, a stall cannot be told from that.
 */
export function judgeStall(
  bottom: OnBottom,
  holeDepth: number,
  gain: number,
  gauges: Gauges,
): 'drilling' | 'unsure' | 'outran' {
  if (bottom.waitS <= HEAVE_PERIOD_S) return 'drilling';
  const travel = Number.isNaN(gauges[BLOCK])
    ? gain + bottom.trailM - Math.max(0, holeDepth - gauges[BIT_DEPTH])
    : (bottom.block ?? Number.NaN) - gauges[BLOCK];
  const outran = ({ times, m }: typeof OUTRAN.surely): boolean => travel > Math.max(times * gain, gain + m);
  if (outran(OUTRAN.surely)) return 'outran';
  const unseen = Number.isNaN(travel) && bottom.waitS >= STALL_TICKS * bottom.tickS;
  return unseen || outran(OUTRAN.perhaps) ? 'unsure' : 'drilling';
}

/** Whether there is weight enough to show work, though it may be too little to call the bit loaded. */
export function hasSomeWeight(gauges: Gauges, limits: Thresholds): boolean {
  return gauges[WOB] > WEIGHT.working * limits.min_wob_kn;
}

/** Whether a wait that was not counted could as well have been slow drilling as a stop. */
export function mayHaveDrilled({ seenToLeave, waitS }: OnBottom, resolutionM: number): boolean {
  return !seenToLeave && waitS <= (3600 * resolutionM) / SLOWEST_ROP_M_H.light;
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
  const lightM = bottom.seenToLeave ? 0 : bottom.unloadedM;
  if (!Number.isNaN(lift)) bottom.trailM = Math.max(0, Math.min(lift, bottom.trailM + length + TRAIL_GROWTH_M));
  restartWait(
    bottom,
    lift - bottom.trailM > PICKED_UP_M,
    (3600 * length) / SLOWEST_ROP_M_H.light / STALL_TICKS,
    gauges,
    limits,
  );
  bottom.pumpsOn = rig.pumpsOn;
  // Weight that has only just come off was taken off after this hole was made.
  const heavy = gauges[WOB] > WEIGHT.heavy * limits.min_wob_kn;
  const justOff = bottom.heavy && !heavy && lightM < LATE_HOLE_M;
  bottom.heavy = heavy || justOff;
  bottom.unloadedM = justOff ? lightM + length : 0;
  bottom.pushing = bottom.loaded = rig.loaded;
  bottom.working = true;
}

/** Starts a new wait at a depth that was set, not drilled. */
export function holeStepped(bottom: OnBottom, gauges: Gauges, limits: Thresholds): void {
  restartWait(bottom, false, 0, gauges, limits);
  bottom.fromStep = true;
}

function restartWait(bottom: OnBottom, left: boolean, slowestTickS: number, gauges: Gauges, limits: Thresholds): void {
  if (!bottom.left) {
    const waitS = Math.min(bottom.waitS, Math.max(stallS(bottom, limits), slowestTickS));
    [bottom.tickS, bottom.lastWaitS] = [Math.min(waitS, STALL_TICKS * bottom.lastWaitS), waitS];
  }
  bottom.waitS = bottom.offS = bottom.unseenS = 0;
  bottom.blind = bottom.glimpsed = bottom.fromStep = bottom.receded = false;
  bottom.left = bottom.seenToLeave = left;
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
  const blockRise = gauges[BLOCK] - (bottom.block ?? Number.NaN);
  const lift = Number.isNaN(gauges[BIT_DEPTH]) ? blockRise : holeDepth - gauges[BIT_DEPTH] - bottom.trailM;
  const pickedUp = lift > PICKED_UP_M || blockRise > PICKED_UP_M;
  const pumpsStopped = bottom.pumpsOn && rig.pumpsOff;
  const weightOff = bottom.heavy && rig.unloaded;
  bottom.offS = lift > limits.on_bottom_m || pumpsStopped || weightOff ? bottom.offS + seconds : 0;
  if (pickedUp || bottom.offS > HEAVE_PERIOD_S || (pumpsStopped && !rig.loaded)) bottom.left = true;
  if (pickedUp || pumpsStopped || lift > limits.on_bottom_m) bottom.seenToLeave = true;
  const working = rig.pumpsOn || rig.rotating || hasSomeWeight(gauges, limits);
  if (!working || bottom.offS > 0) bottom.working = false;
  if (!rig.loaded || lift > limits.on_bottom_m) bottom.pushing = false;
  // This wait began at no tick of the depth, so its length says nothing of the pace.
  if (bottom.fromStep) loseSight(bottom, 0, false);
}

/** Notes that `seconds` of this wait were not seen. A `brief` loss is a dropout, and no gap. */
export function loseSight(bottom: OnBottom, seconds: number, brief: boolean): void {
  bottom.glimpsed = brief && (bottom.glimpsed || !bottom.blind);
  bottom.blind = true;
  bottom.unseenS += seconds;
}

/** Whether a sample that shows new hole also shows that the bit has since been lifted. */
export function hasJustLeft(bottom: OnBottom, holeDepth: number, gauges: Gauges, limits: Thresholds): boolean {
  return (
    holeDepth - gauges[BIT_DEPTH] - bottom.trailM > PICKED_UP_M / 2 ||
    (bottom.heavy && gauges[WOB] <= limits.min_wob_kn)
  );
}
