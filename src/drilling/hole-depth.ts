import { HEAVE_PERIOD_S, type OnBottom } from './on-bottom.js';
import type { Thresholds } from './thresholds.js';

/** Noise and rounding in a depth reading. */
export const DEPTH_NOISE_M = 0.05;
/** Smaller steps are not worth an event: some recorders give depth in whole feet. */
export const SMALLEST_CORRECTION_M = 0.35;
/** Slower than this is never suspect. Faster is drilling only if the other signs agree. */
export const BRISK_ROP_M_H = 100;
/** A brisk gain is suspect when it is this many times the recent ROP, and this much more than that would make. */
const SUDDEN = { timesRecent: 3, excessM: 0.2 };
/** A correction that a recorder spreads over several samples is over within this length. */
const LONGEST_RAMP_M = 3;
/** A step the size of a new well is believed once hole is made from it, or after this long. */
const LARGE_STEP_WAIT_S = 600;

/** The bottom of the hole, kept apart from readings that jump. */
export interface HoleDepth {
  depth: number | null;
  /** Recent on-bottom seconds per metre. */
  paceSPerM: number | null;
  /** The same before the latest stretch, which may have ended off bottom. */
  earlierPaceSPerM: number | null;
  /** The last reading that disagreed with `depth`, until it is believed or withdrawn. */
  doubted: number | null;
  doubtedForS: number;
  /** Seconds since the last reading. */
  silentS: number;
}

/**
 * `drilled`: new hole down to the reading. `stepped`: the depth is now the reading, though no one saw it drilled.
 * `doubted`: wait for more readings.
 */
type DepthVerdict = 'still' | 'drilled' | 'stepped' | 'doubted';

export function newHoleDepth(): HoleDepth {
  return { depth: null, paceSPerM: null, earlierPaceSPerM: null, doubted: null, doubtedForS: 0, silentS: 0 };
}

export interface DepthReading {
  depth: number;
  /** How far it lies below the bottom. */
  gain: number;
  /** It is the bit's depth, which rises off bottom, standing in for the hole's. */
  fromBit: boolean;
  /** The time in which any new hole must have been made. */
  withinS: number;
  /** The block's height, or NaN. */
  block: number;
}

export function judgeDepth(hole: HoleDepth, reading: DepthReading, bottom: OnBottom, limits: Thresholds): DepthVerdict {
  const verdict = judge(hole, reading, bottom, limits);
  hole.doubtedForS = verdict === 'doubted' && hole.doubted !== null ? hole.doubtedForS + hole.silentS : 0;
  hole.doubted = verdict === 'doubted' ? reading.depth : null;
  hole.silentS = 0;
  return verdict;
}

function judge(hole: HoleDepth, reading: DepthReading, bottom: OnBottom, limits: Thresholds): DepthVerdict {
  const { gain } = reading;
  if (gain <= 0 && (reading.fromBit || gain >= -SMALLEST_CORRECTION_M)) return 'still';

  const sinceDoubted = reading.depth - (hole.doubted ?? Number.NaN);
  if (!(Math.abs(sinceDoubted) < Math.abs(gain))) {
    return gain > 0 && isDrillable(hole, gain, reading.withinS, limits) ? 'drilled' : 'doubted';
  }

  const settled = sinceDoubted > -DEPTH_NOISE_M && isDrillable(hole, sinceDoubted, hole.silentS, limits);
  if (gain > 0 && !bottom.blind && !isTooFast(gain, reading.withinS, limits)) {
    // A sudden gain is a drilling break if the block came down with it, or if it carries on.
    const blockTravel = (bottom.block ?? Number.NaN) - reading.block;
    const carriesOn = !settled && sinceDoubted > 0 && (Number.isNaN(blockTravel) || gain > LONGEST_RAMP_M);
    if (blockTravel > 0.7 * gain || carriesOn) return 'drilled';
  }

  const waitedS = hole.doubtedForS + hole.silentS;
  // Heave carries a reading too deep for under half a wave, and too shallow for nearly a whole one.
  if (waitedS < (gain > 0 ? HEAVE_PERIOD_S / 2 : HEAVE_PERIOD_S)) return 'doubted';
  if (Math.abs(gain) <= limits.new_run_m) return settled ? 'stepped' : 'doubted';
  return settled && (sinceDoubted > 0 || waitedS > LARGE_STEP_WAIT_S) ? 'stepped' : 'doubted';
}

export function isTooFast(gain: number, seconds: number, limits: Thresholds): boolean {
  return gain > (limits.max_rop_m_h * seconds) / 3600 + DEPTH_NOISE_M;
}

function isDrillable(hole: HoleDepth, gain: number, seconds: number, limits: Thresholds): boolean {
  if (isTooFast(gain, seconds, limits)) return false;
  if (hole.paceSPerM === null) return true;
  const usual = seconds / hole.paceSPerM;
  return gain <= Math.max((BRISK_ROP_M_H * seconds) / 3600, SUDDEN.timesRecent * usual, usual + SUDDEN.excessM);
}
